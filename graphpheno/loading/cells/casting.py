"""Give a column of text its type. Every rule looks at the distinct spellings, each with its first line."""

from collections.abc import Callable, Collection
from typing import Literal

import numpy as np
import pandas as pd

from graphpheno.loading.cells.dates import is_date, parse_dates, without_time
from graphpheno.loading.cells.numbers import is_number, parse_numbers
from graphpheno.loading.reading.limits import check_keys
from graphpheno.loading.reading.table import TextTable

MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?", "."})
FLAGS = dict.fromkeys(("y", "yes", "true", "t", "1"), True) | dict.fromkeys(("n", "no", "false", "f", "0"), False)
CODE_LIKE = r"0\d+|\d{19,}"  # as numbers these would lose digits
ROUNDED = r"\d([.,]\d+)?[eE]\+\d\d"
TOTALS = (
    r"(?i)((grand |sub ?)?totals?( .*)?|all|overall|sum|mean|median|average|count):?|\(\d+ rows?( affected)?\)"
    r"|(source|notes?|printed|generated|extracted)[: ].*"
)

Kind = Literal["flag", "number", "date", "category"]


def infer_kind(cells: pd.Series) -> Kind:
    """What most of the filled cells are."""
    counts = cells.value_counts(sort=False)
    counts = counts[~is_missing(counts.index.to_series())]
    spellings, half = counts.index.to_series(), counts.sum() / 2
    if counts.empty:
        return "number"
    if (words := spellings.str.lower()).isin(FLAGS).all() and set(words) != {"f"}:  # F alone is a sex
        return "flag"
    if counts[is_number(spellings)].sum() > half:
        return "category" if spellings.str.fullmatch(CODE_LIKE).any() else "number"
    return "date" if counts[is_date(spellings)].sum() > half else "category"


def cast(cells: pd.Series, kind: Kind, table: TextTable, missing: Collection[str] = ("",)) -> pd.Series:
    """Only `missing` marks a gap in a category, where NA or None may be an answer."""
    if kind == "category":
        return by_spelling(cells, lambda text: _one_spelling_each(text[~text.isin(missing)], cells.value_counts()))
    if kind == "date":  # with its time, nearly every cell would be a spelling of its own
        cells = without_time(cells)
    parse = {"flag": _parse_flags, "number": _parse_numbers, "date": parse_dates}[kind]
    return by_spelling(cells, lambda text: parse(text[~is_missing(text)], table))


def by_spelling(cells: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Convert each distinct spelling once. Those that `convert` leaves out become missing."""
    spelling_of, _ = cells.factorize(use_na_sentinel=False)
    first = np.flatnonzero(np.diff(np.maximum.accumulate(spelling_of), prepend=-1))
    spellings = cells.iloc[first]
    converted = convert(spellings).reindex(spellings.index).array
    return pd.Series(converted.take(spelling_of), cells.index, converted.dtype, cells.name, copy=False)


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING_WORDS)


def as_labels(cells: pd.Series) -> pd.Series:
    """Text as typed, except that a spreadsheet's 12.0 is 12."""
    return cells.str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)


def read_ids(table: TextTable, name: str) -> pd.Series:
    ids = table.column(name)
    if (is_empty := ids == "").any():
        table.refuse(ids[is_empty], "is no id. Fill it in, or remove the row.")
    if (is_total := ids.str.fullmatch(TOTALS)).any():
        table.refuse(ids[is_total], "looks like a row of totals, or a footer. Remove it.")
    if (is_header := ids == ids.name).any():
        table.refuse(ids[is_header], "repeats the header. Remove that row.")
    if (is_rounded := ids.str.fullmatch(ROUNDED)).any():
        table.refuse(ids[is_rounded], "is a long id that a spreadsheet has rounded. Export the ids again, as text.")
    check_keys(ids, table)
    return as_labels(ids)


def _parse_flags(cells: pd.Series, table: TextTable) -> pd.Series:
    flags = as_labels(cells).str.lower().map(FLAGS)
    if flags.isna().any():
        table.refuse(cells[flags.isna()], "is neither yes nor no.")
    return flags.astype("boolean")


def _parse_numbers(cells: pd.Series, table: TextTable) -> pd.Series:
    values = parse_numbers(cells, table)
    return values.astype("Int64") if values.dtype.kind == "i" else values


def _one_spelling_each(spellings: pd.Series, counts: pd.Series) -> pd.Series:
    """`Male`, `male` and `male.` become whichever is commoner."""
    labels = as_labels(spellings)
    ranked = counts[spellings].groupby(labels.array).sum().sort_values(ascending=False, kind="stable").index.to_series()
    alike = ranked.str.normalize("NFKC").str.lower().str.removesuffix(".")
    return labels.map(ranked.groupby(alike.to_numpy()).transform("first")).astype("str")
