"""Exact top-k Jaccard search.

Each code has a bitmap over the profiles, which are sorted by size. Adding a query's bitmaps with carry-save
adders counts its overlap with 64 profiles a word. Sizes are visited from the best possible score down, and
the k-th score so far sets the least overlap that is still worth a look.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy import sparse

from graphpheno.parallel import blocks, run_each

RARE = 512  # a code held by under 1 profile in RARE keeps a list, which bounds the bitmaps' memory
SPAN = 256  # words counted at a time, so that the counters stay in the fastest cache
ONE, NONE, ALL = np.uint64(1), np.uint64(0), ~np.uint64(0)


class _Index(NamedTuple):
    """Profiles laid out as bits, each size starting on a new word."""

    sizes: np.ndarray  # the distinct sizes, ascending
    first_word: np.ndarray  # of each size, and the end
    first_profile: np.ndarray  # of each size
    bitmaps: np.ndarray  # a row for each common code
    bitmap_of: np.ndarray  # by code; -1 for a rare one
    list_start: np.ndarray  # by code, into `list_bits`
    list_bits: np.ndarray


def nearest_sets(profiles: sparse.csr_array, queries: sparse.csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the positions and scores of its `k` most similar profiles, best first.

    `profiles` must be sorted by size. Ties go to the size that could score highest, then to the earlier
    profile. Places that no overlapping profile fills hold position -1 and score 0.

    >>> sets = sparse.csr_array([[1, 0, 0], [1, 1, 0], [1, 1, 1]])
    >>> nearest_sets(sets, sets[[1]], k=2)
    (array([[1, 2]], dtype=int32), array([[1.        , 0.66666667]]))
    """
    index = _build_index(profiles)

    def search(block: slice) -> tuple[np.ndarray, np.ndarray]:
        starts = queries.indptr[block.start : block.stop + 1].astype(np.int64)
        positions = np.full((len(starts) - 1, k), -1, dtype=np.int32)
        scores = np.zeros(positions.shape)
        _search(index, starts, queries.indices.astype(np.int32, copy=False), positions, scores)
        return positions, scores

    positions, scores = zip(*run_each(search, blocks(queries.shape[0], 2048)), strict=True)
    return np.concatenate(positions), np.concatenate(scores)


def _build_index(profiles: sparse.csr_array) -> _Index:
    sizes, first_profile, members = np.unique(
        np.diff(profiles.indptr).astype(np.int64), return_index=True, return_counts=True
    )
    first_word = np.concatenate([[0], np.cumsum(-(-members // 64))])
    bit_of = np.arange(profiles.shape[0]) + np.repeat(64 * first_word[:-1] - first_profile, members)
    by_code = profiles.tocsc()
    bits, holders = bit_of[by_code.indices], np.diff(by_code.indptr).astype(np.int64)
    is_common = holders * RARE >= profiles.shape[0]
    bitmap_of = np.where(is_common, np.cumsum(is_common) - 1, -1)
    bitmaps = np.zeros((is_common.sum(), first_word[-1]), dtype=np.uint64)
    rows = np.repeat(bitmap_of, holders)
    cells = (rows * 64 * first_word[-1] + bits)[rows >= 0]
    np.add.at(bitmaps.reshape(-1), cells >> 6, ONE << (cells & 63).astype(np.uint64))
    return _Index(sizes, first_word, first_profile, bitmaps, bitmap_of, by_code.indptr.astype(np.int64), bits)


@njit(cache=True, nogil=True)
def _search(index: _Index, starts: np.ndarray, codes: np.ndarray, positions: np.ndarray, scores: np.ndarray) -> None:
    sizes, first_word, first_profile, bitmaps, bitmap_of, list_start, list_bits = index
    most_codes = 0
    for query in range(len(positions)):
        most_codes = max(most_codes, starts[query + 1] - starts[query])
    spare = np.zeros((most_codes + 1, bitmaps.shape[1]), dtype=np.uint64)  # rare codes; row 0 stays empty
    rows = np.zeros(most_codes + 8, dtype=np.int64)  # above 0: a bitmap, plus 1; otherwise a spare row
    digits = np.zeros(SPAN * 34, dtype=np.uint64)

    for query in range(len(positions)):
        own = codes[starts[query] : starts[query + 1]]
        size = len(own)
        places = 4  # binary digits that an overlap can have
        while size >> places:
            places += 1
        for i in range(size + 8):
            rows[i] = 0 if i >= size else bitmap_of[own[i]] + 1 if bitmap_of[own[i]] >= 0 else -1 - i
        _flip_rare_codes(own, rows, list_start, list_bits, spare)

        above = 0
        while above < len(sizes) and sizes[above] < size:
            above += 1
        below = above - 1
        while size and (below >= 0 or above < len(sizes)):
            if below < 0 or (above < len(sizes) and size * size >= sizes[above] * sizes[below]):
                group, above = above, above + 1
            else:
                group, below = below, below - 1
            total, most = size + sizes[group], min(size, sizes[group])
            least = _least_overlap(scores[query, -1], total)
            if least > most:
                break
            for first in range(first_word[group], first_word[group + 1], SPAN):
                words = min(SPAN, first_word[group + 1] - first)
                _count_overlaps(bitmaps, spare, rows, size, first, words, places, least, digits)
                for word in range(words):
                    found = digits[np.uint64(word)]
                    while found:
                        bit = np.uint64(trailing_zeros(found))
                        found &= found - ONE
                        overlap = 0
                        for place in range(places):
                            overlap |= np.int64(digits[(2 + place) * SPAN + word] >> bit & ONE) << place
                        if overlap >= least:
                            profile = first_profile[group] + 64 * (first + word - first_word[group])
                            score = overlap / (total - overlap)
                            _insert(positions, scores, query, profile + np.int64(bit), score)
                            least = _least_overlap(scores[query, -1], total)
                        if found and overlap < least:
                            found &= _at_least(digits, word, places, least)
                if least > most:
                    break
        _flip_rare_codes(own, rows, list_start, list_bits, spare)


@njit(_nrt=False)  # counting references to each row would take longer than adding a short one
def _count_overlaps(
    bitmaps: np.ndarray,
    spare: np.ndarray,
    rows: np.ndarray,
    size: int,
    first: int,
    words: int,
    places: int,
    least: int,
    digits: np.ndarray,
) -> None:
    """Add up the query's bitmaps. `digits` gets spans of: overlap >= `least`, a carry, each binary digit."""
    span = np.uint64(SPAN)
    for place in range(4, places):
        for w in range(words):
            digits[np.uint64((2 + place) * SPAN + w)] = NONE
    need1, need2 = _mask(least & 1), _mask(least & 2)
    need4, need8 = _mask(least & 4), _mask(least & 8)
    for i in range(0, size, 8):
        a, b = _row(bitmaps, spare, rows[i], first), _row(bitmaps, spare, rows[i + 1], first)
        c, d = _row(bitmaps, spare, rows[i + 2], first), _row(bitmaps, spare, rows[i + 3], first)
        e, f = _row(bitmaps, spare, rows[i + 4], first), _row(bitmaps, spare, rows[i + 5], first)
        g, h = _row(bitmaps, spare, rows[i + 6], first), _row(bitmaps, spare, rows[i + 7], first)
        kept = _mask(i)
        for w in range(np.uint64(words)):
            at1, at2 = w + np.uint64(2 * SPAN), w + np.uint64(3 * SPAN)
            at4, at8 = w + np.uint64(4 * SPAN), w + np.uint64(5 * SPAN)
            ones, two_a = _add(digits[at1] & kept, a[w], b[w])
            ones, two_b = _add(ones, c[w], d[w])
            twos, four_a = _add(digits[at2] & kept, two_a, two_b)
            ones, two_a = _add(ones, e[w], f[w])
            ones, two_b = _add(ones, g[w], h[w])
            twos, four_b = _add(twos, two_a, two_b)
            fours, eight = _add(digits[at4] & kept, four_a, four_b)
            eights, digits[w + span] = _add(digits[at8] & kept, eight, NONE)
            digits[at1], digits[at2], digits[at4], digits[at8] = ones, twos, fours, eights
            enough = _compare(_compare(ALL, ones, need1), twos, need2)
            digits[w] = _compare(_compare(enough, fours, need4), eights, need8)
        for place in range(4, places):
            at, need = np.uint64((2 + place) * SPAN), _mask(least >> place & 1)
            for w in range(np.uint64(words)):
                digits[w + at], digits[w + span] = _add(digits[w + at], digits[w + span], NONE)
                digits[w] = _compare(digits[w], digits[w + at], need)


@njit
def _at_least(digits: np.ndarray, word: int, places: int, least: int) -> np.uint64:
    enough = _mask(least >> places == 0)
    for place in range(places):
        enough = _compare(enough, digits[(2 + place) * SPAN + word], _mask(least >> place & 1))
    return enough


@njit(inline="always")
def _row(bitmaps: np.ndarray, spare: np.ndarray, row: int, first: int) -> np.ndarray:
    return bitmaps[row - 1, first:] if row > 0 else spare[-row, first:]


@njit
def _mask(condition: int) -> np.uint64:
    return ALL if condition else NONE


@njit
def _add(a: np.uint64, b: np.uint64, c: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Sum and carry of three bits, 64 times over."""
    return a ^ b ^ c, (a & b) | (c & (a ^ b))


@njit
def _compare(enough: np.uint64, digit: np.uint64, need: np.uint64) -> np.uint64:
    """Extend "count >= least" from the lower binary digits to this one."""
    return (digit & ~need) | (enough & (digit | ~need))


@njit
def _least_overlap(score: float, total: int) -> int:
    """The least overlap that beats `score`, between two sets whose sizes add up to `total`."""
    return int(score * total / (1 + score) + 1e-9) + 1


@njit
def _insert(positions: np.ndarray, scores: np.ndarray, query: int, profile: int, score: float) -> None:
    at = scores.shape[1] - 1
    while at and scores[query, at - 1] < score:
        positions[query, at], scores[query, at] = positions[query, at - 1], scores[query, at - 1]
        at -= 1
    positions[query, at], scores[query, at] = profile, score


@njit
def _flip_rare_codes(
    own: np.ndarray, rows: np.ndarray, list_start: np.ndarray, list_bits: np.ndarray, spare: np.ndarray
) -> None:
    """Draw the lists of the query's rare codes as bitmaps. Doing it again wipes them."""
    for i in range(len(own)):
        if rows[i] < 0:
            for bit in list_bits[list_start[own[i]] : list_start[own[i] + 1]]:
                spare[-rows[i], bit >> 6] ^= ONE << np.uint64(bit & 63)
