"""A graph's tables with the nodes numbered from 0, as file formats want them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from graphpheno.graph.ids import positions
from graphpheno.graph.schema import KEY, Kind, Node


def numbered(tables: Iterator[tuple[Kind, pa.Table]]) -> Iterator[tuple[Kind, list[np.ndarray], pa.Table]]:
    """Each kind, the numbers of its nodes or of its two ends, and its properties. Nodes must come first."""
    keys: dict[Node, pa.ChunkedArray] = {}
    first: dict[Node, int] = {}
    for kind, table in tables:
        if isinstance(kind, Node):
            first[kind], keys[kind] = sum(map(len, keys.values())), table[KEY]
            yield kind, [first[kind] + np.arange(len(table))], table
        else:
            ends = {"source": kind.source, "target": kind.target}
            numbers = [first[node] + positions(table[end], keys[node]) for end, node in ends.items()]
            yield kind, numbers, table.drop_columns(list(ends))
