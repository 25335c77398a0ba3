"""From keys to numbers, as matrices and file formats want them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphpheno.errors import GraphError
from graphpheno.graph.schema import KEY, Kind, Node

type Keys = pa.Array | pa.ChunkedArray | pd.Series | pd.Index


def positions(keys: Keys, among: Keys) -> np.ndarray:
    """Where each key stands in `among`; -1 if it does not, or is missing."""
    own, others = (
        pa.array(each, pa.large_string()) if isinstance(each, pd.Series | pd.Index) else each for each in (keys, among)
    )
    return np.asarray(pc.index_in(own, others.cast(own.type), skip_nulls=True).fill_null(-1))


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
            places = [positions(table[end], keys[node]) for end, node in ends.items()]
            if min(map(np.min, places)) < 0:
                raise GraphError(f"The graph has {kind.type} relationships without their nodes. Run its study anew.")
            numbers = [first[node] + own for node, own in zip(ends.values(), places, strict=True)]
            yield kind, numbers, table.drop_columns(list(ends))
