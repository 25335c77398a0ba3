"""Between the driver's values and a Python user's: records as DataFrames, and parameters."""

from collections.abc import Iterable, Sequence
from datetime import time

import pandas as pd
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time

from graphpheno.graph.schema import KEY

PLAIN = {type(None), str, int, float, bool}


def as_frame(records: Sequence[tuple], names: Sequence[str]) -> pd.DataFrame:
    """Nodes and relationships become dicts of their properties."""
    columns = zip(*map(tuple.__iter__, records), strict=True) if records else [()] * len(names)
    return pd.DataFrame({name: _column(values) for name, values in zip(names, columns, strict=True)}, copy=False)


def joined(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One frame, with the types that it would have had if it had come in one piece."""
    first, *others = frames
    if all(frame.dtypes.equals(first.dtypes) for frame in others):
        return pd.concat([first, *others], ignore_index=True) if others else first
    whole = pd.concat([frame.astype(object) for frame in (first, *others)], ignore_index=True)
    return pd.DataFrame({name: _column(values.where(values.notna(), None).tolist()) for name, values in whole.items()})


def as_parameter(value: object) -> object:
    """pandas holds a date as a time, which in Cypher never equals, precedes or follows a date."""
    if isinstance(value, pd.Timestamp) and value.tz is None and value.time() == time():
        return value.date()
    if isinstance(value, list | tuple | set | pd.Index | pd.Series):
        return list(map(as_parameter, value))
    return {name: as_parameter(item) for name, item in value.items()} if isinstance(value, dict) else value


def _column(values: Sequence) -> pd.Series:
    types = set(map(type, values))
    if types == {int, type(None)}:  # a null would turn whole numbers into floats, and spoil the long ones
        return pd.Series(values, dtype="Int64")
    return pd.Series(values if types <= PLAIN else list(map(_plain, values)), dtype=None if values else object)


def _plain(value: object) -> object:
    if type(value) in PLAIN:
        return value
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Node | Relationship | dict):
        return {name: _plain(item) for name, item in value.items() if name != KEY}
    if isinstance(value, Path):
        return [_plain(node) for node in value.nodes]
    if isinstance(value, Date | DateTime | Time):
        return value.to_native()
    return value.iso_format() if isinstance(value, Duration) else value
