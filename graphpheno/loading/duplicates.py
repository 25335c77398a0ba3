"""From several rows with the same key to one. The order of the rows plays no part."""

import pandas as pd

from graphpheno.loading.audit import Audit
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Keyed, Mapped

WAYS_OUT = {
    "refuse": 'Keep one row for each patient, set `duplicates = "drop"` if the rows are the same, or name the column '
    "that orders them as `episodes`.",
    "drop": 'Correct them, name the column that orders them as `episodes`, or set `duplicates = "merge"` to keep '
    "only what they agree on.",
}


def unite(
    rows: pd.DataFrame, keys: pd.Series, source: Keyed, table: TextTable, section: str, audit: Audit
) -> pd.Series:
    """Give the first row of each key, in place, what all its rows come to. Returns those rows' keys, by line."""
    is_shared = keys.duplicated(keep=False) & keys.notna()
    if not is_shared.any() and not source.episodes:
        return keys
    own, own_keys = rows[is_shared], keys[is_shared]
    is_first = ~own_keys.duplicated()
    if source.episodes:
        united, what = _last_values(own, own_keys, table.column(source.episodes), table), "further episodes"
    else:
        united, what = _agreed(own, own_keys, source, table, section, audit), "further rows"
    audit.count(section, f"{what} of the same {'patients' if section == 'patients' else 'keys'}", (~is_first).sum())
    if not united.empty:
        rows.loc[own.index[is_first], :] = united.loc[own_keys[is_first]].set_axis(own.index[is_first])
    return keys.drop(own.index[~is_first])


def _agreed(
    rows: pd.DataFrame, keys: pd.Series, source: Keyed, table: TextTable, section: str, audit: Audit
) -> pd.DataFrame:
    """By key. Only `merge` has anything to say: the other rules leave rows as they are, or refuse them."""
    if source.duplicates == "merge":
        differs = rows.groupby(keys).nunique() > 1
        for name, count in differs.sum().items():
            audit.count(section, f"values of {name} left empty, as the rows of one key differ", count)
        return rows.groupby(keys).first().mask(differs)
    is_repeat = pd.concat([rows, keys], axis=1, ignore_index=True).duplicated()
    distinct = keys[~is_repeat] if source.duplicates == "drop" else keys
    if len(again := distinct[distinct.duplicated()]):
        first, second = distinct.index[distinct == again.iloc[0]][:2]
        differing = rows.loc[[first, second]].nunique(dropna=False).loc[lambda counts: counts > 1].index
        how = f", with another {differing[0]!r}" if len(differing) else ""
        what = "id" if section == "patients" else "key"
        way_out = "Correct the source." if isinstance(source.file, Mapped) else WAYS_OUT[source.duplicates]
        table.refuse(again, f"is a duplicate {what}, also on {table.place(first)}{how}. {way_out}")
    return pd.DataFrame()


def _last_values(episodes: pd.DataFrame, keys: pd.Series, cells: pd.Series, table: TextTable) -> pd.DataFrame:
    """For each key and column, the last value that is not missing."""
    order = episodes.get(cells.name, keys)
    if order.dtype.kind == "O":
        table.refuse(cells, "cannot order episodes. Name a column of numbers or dates as `episodes`.")
    if (is_unclear := order.isna() | pd.concat([keys, order], axis=1).duplicated()).any():
        table.refuse(cells[keys.index[is_unclear]], "does not tell which of this patient's episodes is the later.")
    return episodes.loc[order.sort_values().index].groupby(keys).last()
