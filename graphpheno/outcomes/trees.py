"""The kernels that grow and read decision trees on binned features.

A tree is grown on the distinct rows that its bootstrap drew, each with its count, weight and weighted outcome.
For a yes-or-no outcome the variance that a split removes is Gini's impurity.
Each node keeps its sums under every flag. A split counts only its smaller side, which with rare codes is tiny.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

# A node's columns. LEFT is how far on that child is, or 0; the right follows it.
FEATURE, THRESHOLD, LEFT, COUNT = range(4)
NOWHERE = np.uint32(2**32 - 1)
ONE = np.uint64(1)


@njit(cache=True, nogil=True, error_model="numpy")
def grow(
    values: np.ndarray,
    list_start: np.ndarray,
    list_rows: np.ndarray,
    is_flag: np.ndarray,
    flag_start: np.ndarray,
    flags: np.ndarray,
    rows: np.ndarray,
    outcomes: np.ndarray,
    weights: np.ndarray,
    seeds: np.ndarray,
    tried: int,
    most_depth: int,
    least_leaf: int,
    least_split: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A tree for each seed: each one's number of nodes, the nodes, and each node's mean outcome."""
    features, distinct = values.shape
    most_nodes = 2 * min(distinct, len(rows) // least_leaf + 1)
    nodes, means = np.zeros((2 * most_nodes, 4), np.int32), np.zeros(2 * most_nodes)
    sizes, filled = np.zeros(len(seeds), np.int64), 0
    drawn, sums = np.zeros(len(rows), np.uint32), np.zeros((distinct, 3))
    order, place = np.zeros(distinct, np.uint32), np.zeros(distinct, np.uint32)
    histogram, occupied = np.zeros((256, 3)), np.zeros(4, np.uint64)
    shuffled = np.arange(features)
    spans, totals = np.zeros((most_nodes, 4), np.int64), np.zeros((most_nodes, 3))  # nodes that wait
    flagged = np.zeros((8, features if len(flags) else 0, 3))  # and their sums under each flag

    for tree, seed in enumerate(seeds):
        if filled + most_nodes > len(nodes):
            nodes, means = np.concatenate((nodes, np.zeros_like(nodes))), np.concatenate((means, means))
        state, size = _bootstrap(seed, rows, outcomes, weights, drawn, sums, order, place, totals)
        for feature in range(features):
            shuffled[feature] = feature
        root, filled, waiting = filled, filled + 1, 1
        spans[0, 0], spans[0, 1], spans[0, 2], spans[0, 3] = root, 0, size, 0
        _move_flags(flag_start, flags, order, sums, 0, size, flagged, 0, 1)
        while waiting:
            waiting -= 1
            node, low, high, depth = (spans[waiting, 0], spans[waiting, 1], spans[waiting, 2], spans[waiting, 3])
            count, weight, total = totals[waiting, 0], totals[waiting, 1], totals[waiting, 2]
            nodes[node, COUNT], means[node] = count, total / weight
            if count < max(least_split, 2 * least_leaf) or depth == most_depth or high - low < 2 or abs(total) < 1e-9:
                continue
            best_gain, best, cut = total * total / weight * (1 + 1e-12), -1, 0
            right_count = right_weight = right_total = 0.0
            any_varies = False
            for visit in range(features):
                if visit >= tried and any_varies:
                    break
                state, pick = _below(state, features - visit)
                feature = shuffled[visit + pick]
                shuffled[visit + pick], shuffled[visit] = shuffled[visit], feature
                if is_flag[feature]:
                    own_count = flagged[waiting, feature, 0]
                    any_varies |= 0 < own_count < count
                    if min(own_count, count - own_count) >= least_leaf:
                        own_weight, own_total = flagged[waiting, feature, 1], flagged[waiting, feature, 2]
                        gain = _gain(own_weight, own_total, weight, total)
                        if gain > best_gain:
                            best_gain, best, cut = gain, feature, 0
                            right_count, right_weight, right_total = own_count, own_weight, own_total
                    continue
                listed = list_rows[list_start[feature] : list_start[feature + 1]]
                _tally(values[feature], listed, order, place, sums, low, high, histogram, occupied)
                # Bins are taken from the top, so that the lowest, which is not tallied, is what remains.
                above_count = above_weight = above_total = 0.0
                last = 0
                for word in range(3, -2, -1):
                    bits = occupied[word] if word >= 0 else ONE
                    while bits:
                        level = 64 * word + 63 - np.int64(trailing_zeros(bits)) if word >= 0 else 0
                        bits &= bits - ONE
                        if last and above_count < count:
                            any_varies = True
                            if min(above_count, count - above_count) >= least_leaf:
                                gain = _gain(above_weight, above_total, weight, total)
                                if gain > best_gain:
                                    best_gain, best, cut = gain, feature, (level + last - 1) // 2
                                    right_count, right_weight, right_total = (above_count, above_weight, above_total)
                        above_count += histogram[level, 0]
                        above_weight += histogram[level, 1]
                        above_total += histogram[level, 2]
                        histogram[level, 0] = histogram[level, 1] = histogram[level, 2] = 0.0
                        last = level
            if best < 0:
                continue
            listed = list_rows[list_start[best] : list_start[best + 1]]
            middle = _partition(values[best], listed, cut, order, place, sums, low, high)
            nodes[node, FEATURE], nodes[node, THRESHOLD], nodes[node, LEFT] = best, cut, filled - node
            if waiting + 1 == len(flagged):
                flagged = np.concatenate((flagged, flagged))
            if depth + 1 < most_depth and high - middle <= middle - low:
                _move_flags(flag_start, flags, order, sums, middle, high, flagged, waiting + 1, waiting)
            elif depth + 1 < most_depth:
                for feature in range(flagged.shape[1]):
                    for part in range(3):
                        flagged[waiting + 1, feature, part] = flagged[waiting, feature, part]
                _move_flags(flag_start, flags, order, sums, low, middle, flagged, waiting, waiting + 1)
            for side in range(2):
                spans[waiting, 0], spans[waiting, 3] = filled, depth + 1
                spans[waiting, 1], spans[waiting, 2] = (middle, high) if side else (low, middle)
                totals[waiting, 0] = right_count if side else count - right_count
                totals[waiting, 1] = right_weight if side else weight - right_weight
                totals[waiting, 2] = right_total if side else total - right_total
                waiting, filled = waiting + 1, filled + 1
        sizes[tree] = filled - root
    return sizes, nodes[:filled].copy(), means[:filled].copy()


@njit(cache=True, nogil=True)
def add_predictions(
    values: np.ndarray,
    roots: np.ndarray,
    nodes: np.ndarray,
    means: np.ndarray,
    depths: np.ndarray,
    splits: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to `sums[row, split, depth]` each tree's mean if cut there. `values` is rows x features; `splits` descend."""
    path = np.zeros(len(nodes), np.uint32)
    for root in roots:
        for row in range(len(sums)):
            node, depth = np.uint32(root), 0
            path[0] = node
            for s in range(len(splits)):
                while nodes[node, LEFT] and nodes[node, COUNT] >= splits[s]:
                    goes_right = values[row, np.uint32(nodes[node, FEATURE])] > nodes[node, THRESHOLD]
                    node, depth = np.uint32(node + nodes[node, LEFT] + goes_right), depth + 1
                    path[np.uint64(depth)] = node
                for d in range(len(depths)):
                    sums[row, s, d] += means[path[np.uint64(min(depth, depths[d]))]]


@njit
def _below(state: np.uint64, bound: int) -> tuple[np.uint64, int]:
    """The next state of Knuth's linear generator, and from its high bits a whole number under `bound`."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64((state >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))


@njit(error_model="numpy")
def _gain(side_weight: float, side_total: float, weight: float, total: float) -> float:
    return side_total**2 / side_weight + (total - side_total) ** 2 / (weight - side_weight)


@njit
def _move_flags(
    flag_start: np.ndarray,
    flags: np.ndarray,
    order: np.ndarray,
    sums: np.ndarray,
    low: int,
    high: int,
    flagged: np.ndarray,
    own: int,
    other: int,
) -> None:
    """Give the node `own` the sums of those rows under each flag, and take them from the node `other`."""
    given, taken = flagged[own].reshape(-1), flagged[other].reshape(-1)
    for at in range(len(given)):
        given[at] = 0.0
    for at in range(np.uint64(low), np.uint64(high if len(flags) else low)):
        count, weight, total = sums[at, 0], sums[at, 1], sums[at, 2]
        for position in range(flag_start[order[at]], flag_start[order[at] + np.uint32(1)]):
            flagged[own, flags[position], 0] += count
            flagged[own, flags[position], 1] += weight
            flagged[own, flags[position], 2] += total
    for at in range(len(given)):
        taken[at] -= given[at]


@njit
def _bootstrap(
    state: np.uint64,
    rows: np.ndarray,
    outcomes: np.ndarray,
    weights: np.ndarray,
    drawn: np.ndarray,
    sums: np.ndarray,
    order: np.ndarray,
    place: np.ndarray,
    totals: np.ndarray,
) -> tuple[np.uint64, int]:
    """Draw rows with replacement, then collapse equal ones. As in scikit-learn, a row drawn twice counts once."""
    for _ in range(len(rows)):
        state, pick = _below(state, len(rows))
        drawn[np.uint64(pick)] += 1
    sums[:] = 0
    for i, row in enumerate(rows):
        weight = drawn[i] * weights[i]
        sums[row, 0] += drawn[i] > 0
        sums[row, 1] += weight
        sums[row, 2] += weight * outcomes[i]
        drawn[i] = 0
    size, count, weight, total = np.uint32(0), 0.0, 0.0, 0.0
    for row in range(len(order)):
        own = sums[row, 0], sums[row, 1], sums[row, 2]
        order[size], place[row] = row, size if own[0] else NOWHERE
        sums[size, 0], sums[size, 1], sums[size, 2] = own
        size, count, weight, total = (np.uint32(size + (own[0] > 0)), count + own[0], weight + own[1], total + own[2])
    totals[0, 0], totals[0, 1], totals[0, 2] = count, weight, total
    return state, np.int64(size)


@njit(inline="always")
def _tally(
    column: np.ndarray,
    listed: np.ndarray,
    order: np.ndarray,
    place: np.ndarray,
    sums: np.ndarray,
    low: int,
    high: int,
    histogram: np.ndarray,
    occupied: np.ndarray,
) -> None:
    """Add up a node's rows above the lowest bin, from the feature's list of them if that is the shorter way."""
    occupied[0] = occupied[1] = occupied[2] = occupied[3] = 0
    if 0 < len(listed) < high - low:
        for row in listed:
            if np.uint64(place[row]) - np.uint64(low) < np.uint64(high - low):
                _add(column[row], sums, np.uint64(place[row]), histogram, occupied)
    elif len(listed):
        for at in range(np.uint64(low), np.uint64(high)):
            if column[order[at]]:
                _add(column[order[at]], sums, at, histogram, occupied)
    else:  # few rows are in the lowest bin, and asking would cost more than adding them
        for at in range(np.uint64(low), np.uint64(high)):
            _add(column[order[at]], sums, at, histogram, occupied)
        histogram[0, 0] = histogram[0, 1] = histogram[0, 2] = 0.0
        occupied[0] &= ~(ONE << np.uint64(63))


@njit(inline="always")
def _add(level: np.uint8, sums: np.ndarray, at: np.uint64, histogram: np.ndarray, occupied: np.ndarray) -> None:
    count, weight, total = sums[at, 0], sums[at, 1], sums[at, 2]
    occupied[level >> 6] |= ONE << np.uint64(63 - (level & 63))
    histogram[level, 0] += count
    histogram[level, 1] += weight
    histogram[level, 2] += total


@njit(inline="always")
def _partition(
    column: np.ndarray,
    listed: np.ndarray,
    cut: int,
    order: np.ndarray,
    place: np.ndarray,
    sums: np.ndarray,
    low: int,
    high: int,
) -> int:
    """Move the rows above `cut` to the end of the node, and return where they start."""
    by_list = 0 < len(listed) < high - low
    end = np.uint64(high)
    for i in range(len(listed) if by_list else high - low):
        at = np.uint64(place[listed[i]] if by_list else high - 1 - i)
        if np.uint64(low) <= at < end and column[order[at]] > cut:
            end -= ONE
            order[at], order[end] = order[end], order[at]
            place[order[at]], place[order[end]] = at, end
            for part in range(3):
                sums[at, part], sums[end, part] = sums[end, part], sums[at, part]
    return np.int64(end)
