"""Are there discrete groups, or would any clusters only be a split of a continuum?"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
lazy from diptest import diptest

from graphpheno.clustering.checks.nulls import Null, gaussian_copula, same_totals
from graphpheno.clustering.graphs.communities import louvain_on, modularity
from graphpheno.parallel import run_each
from graphpheno.similarity import Matrix, Profiles, similarity_network

MOST_ROWS, LEAST_ROWS = 5000, 50
MOST_PAIRS = 5_000_000  # of codes, within those rows
LEAST_PROFILES = 50  # with fewer, nearly all are each other's neighbours
NUMBER_NULLS, CODE_NULLS = 19, 39
LEVEL = 0.02  # for all the dip tests together
MARGIN = 0.03  # of modularity: real data is never exactly a copula, and a large cohort would show even that
CONTINUOUS = 12  # distinct values
AXES = 3

GROUPS, CONTINUUM, UNTESTED = "discrete groups", "a continuum", "not tested"
TOGETHER, CHANCE = "codes co-occur beyond chance", "codes co-occur as by chance"


class Verdict(NamedTuple):
    verdict: str
    reason: str


def judge(profiles: Profiles, names: Sequence[str], seed: int = 0) -> Verdict:
    """`names` are those of the columns."""
    if profiles.counts.sum() < LEAST_ROWS or len(profiles.counts) < 2:
        return Verdict(UNTESTED, f"It takes {LEAST_ROWS} patients, not all alike.")
    rng = np.random.default_rng(seed)
    drawn = rng.permutation(np.sort(profiles.of_row))[:MOST_ROWS]
    if not isinstance(profiles.rows, np.ndarray):
        pairs = np.cumsum(np.diff(profiles.rows.indptr)[drawn] ** 2.0 / 2)
        drawn = drawn[: max(LEAST_ROWS, np.searchsorted(pairs, MOST_PAIRS))]
    rows = profiles.rows[np.sort(drawn)]
    if sparse.issparse(rows):
        real, nulls = _against(rows, same_totals(rows), _co_occurrence, CODE_NULLS, seed)
        ratio = real / (nulls.mean() or 1)
        reason = f"Pairs of codes score {ratio:.2f} times what {CODE_NULLS} shuffles with the same totals do."
        return Verdict(
            TOGETHER if real > nulls.max() * (1 + 1e-9) else CHANCE, f"{reason} That says nothing of discrete groups."
        )
    varies = np.ptp(rows, axis=0) > 0
    rows, names = rows[:, varies], np.asarray(names)[varies].tolist()
    if gap := _gap(rows, names, rng):
        return Verdict(GROUPS, f"The values of {gap} have more than one peak.")
    is_flag = np.array([len(np.unique(column)) == 2 for column in rows.T])
    if is_flag.all() or len(np.unique(rows, axis=0)) < LEAST_PROFILES:
        return Verdict(
            UNTESTED, "Flags and categories alone, or so few different values, cannot tell groups from a continuum."
        )
    real, nulls = _against(rows, gaussian_copula(rows[:, ~is_flag], rows[:, is_flag]), _modularity, NUMBER_NULLS, seed)
    reason = (
        f"Modularity is {real:.2f}, against {nulls.mean():.2f} for one cloud with the same values and correlations."
    )
    if real > max(nulls.max(), nulls.mean() + MARGIN):
        return Verdict(GROUPS, reason)
    return Verdict(CONTINUUM, f"{reason} Phenotypes may be a useful split of it, but are not separate kinds.")


def _against(
    rows: Matrix, null: Null, measure: Callable[[Matrix], float], count: int, seed: int
) -> tuple[float, np.ndarray]:
    real, *nulls = run_each(lambda i: measure(null(np.random.default_rng([seed, i])) if i else rows), range(count + 1))
    return real, np.array(nulls)


def _modularity(rows: Matrix) -> float:
    graph = similarity_network(rows).adjacency
    return modularity(graph, louvain_on(graph)(0))


def _co_occurrence(sets: Matrix) -> float:
    """The sum over pairs of codes of their squared cosine. Pairs seen once count for nothing: they are mostly noise."""
    pairs, holders = sparse.triu(sets.T @ sets, k=1, format="coo"), sets.sum(axis=0)
    return float((pairs.data * (pairs.data - 1) / (holders[pairs.row] * holders[pairs.col])).sum())


def _gap(rows: np.ndarray, names: list[str], rng: np.random.Generator) -> str | None:
    """A continuous column, or a principal axis of them, that Hartigan's dip test finds to have several peaks."""
    columns = {name: column for name, column in zip(names, rows.T, strict=True) if len(np.unique(column)) >= CONTINUOUS}
    smooth = {name: _unrounded(column, rng) for name, column in columns.items()}
    is_kept = {name: _without_piles(column, rng) for name, column in columns.items()}
    tested = {name: smooth[name][is_kept[name]] for name in columns}
    if len(columns) > 1:
        table = np.column_stack(list(smooth.values()))
        axes = np.linalg.eigh(np.cov(table, rowvar=False)).eigenvectors[:, ::-1][:, :AXES]
        for axis in axes.T:
            leading = " with ".join(np.array(list(columns))[np.argsort(-abs(axis))[:2]])
            tested.setdefault(f"a blend of {leading}", table[np.all(list(is_kept.values()), axis=0)] @ axis)
    chances = {name: diptest(values)[1] for name, values in tested.items() if len(values) >= LEAST_ROWS // 2}
    return next(
        (name for name in sorted(chances, key=chances.__getitem__) if chances[name] < LEVEL / len(chances)), None
    )


def _steps(levels: np.ndarray) -> np.ndarray:
    """The edges of the span that each value stands for: halfway to the next on either side."""
    middles = (levels[1:] + levels[:-1]) / 2
    return np.concatenate([[2 * levels[0] - middles[0]], middles, [2 * levels[-1] - middles[-1]]])


def _unrounded(column: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread each value over its span, as rounding makes a peak of every step."""
    levels, level_of = np.unique(column, return_inverse=True)
    edges = _steps(levels)
    return rng.uniform(edges[level_of], edges[level_of + 1])


def _without_piles(column: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Thin a value that is much denser than its neighbours. A ceiling or a filled-in gap is no group."""
    levels, level_of, counts = np.unique(column, return_inverse=True, return_counts=True)
    widths = np.diff(_steps(levels))
    density = counts / widths
    usual = np.maximum(np.maximum(np.append(density[1:], 0), np.append(0, density[:-1])) * widths, 1)
    return rng.random(len(column)) < np.where(counts > usual + 2 * np.sqrt(usual), usual / counts, 1)[level_of]
