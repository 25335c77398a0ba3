"""Numbers as people write them: decimal commas, grouped thousands and bounds such as <5."""

import pandas as pd
import pyarrow as pa

from graphpheno.loading.reading.table import TextTable

PLAIN = r"-?[0-9]+(?:\.[0-9]+)?"  # as most are, which need no tidying
BOUND = r"^(?:[<>]=?|[≤≥])\s*"
UNIT = r"^[$€£] ?| ?[$€£]$| [A-Za-zµμ°][^ ]*$"  # dropped only if every cell has the same
_FORM = r"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
_FORM = _FORM.replace(r"\d", "[0-9]")  # and not the digits of other scripts
WITH_MARK = {".": _FORM.format(mark=".", group=","), ",": _FORM.format(mark=",", group=".")}


def is_number(cells: pd.Series) -> pd.Series:
    if (is_plain := cells.str.fullmatch(PLAIN)).all():
        return is_plain
    return _bare(cells).str.replace(UNIT, "", regex=True).str.fullmatch("|".join(WITH_MARK.values()))


def parse_numbers(cells: pd.Series, table: TextTable) -> pd.Series:
    """The values of filled cells. One that is no number, or could be two, is refused."""
    is_plain = table.source.decimal != "," and table.separator != ";" and cells.str.fullmatch(PLAIN).all()
    text = cells if is_plain else _tidied(cells, table)
    is_whole = text.str.fullmatch(r"-?[0-9]{1,18}").all()  # long ones would lose digits as floats
    values = pa.array(text).cast(pa.int64() if is_whole else pa.float64()).to_numpy()
    if (is_huge := abs(values) > 1e300).any():
        table.refuse(cells[is_huge], "is too large for a number. If it is a code, list the column under `categories`.")
    return pd.Series(values, cells.index)


def _tidied(cells: pd.Series, table: TextTable) -> pd.Series:
    """With a decimal point, and without bounds, units and marks between thousands."""
    bare = _bare(cells)
    if (
        not table.numeric.empty
        and (is_percent := cells.str.endswith("%")).any()
        and len(table.stored_as_numbers(str(cells.name)))
    ):
        table.refuse(
            cells[is_percent], "is text among numbers, which a spreadsheet keeps as 0.45 for 45%. Write all alike."
        )
    if bare.str.contains(UNIT).all() and bare.str.extract(f"({UNIT})")[0].nunique() == 1:
        bare = bare.str.replace(UNIT, "", regex=True)
    mark = table.source.decimal or _decimal_mark(bare, table)
    if not (fits := bare.str.fullmatch(WITH_MARK[mark])).all():
        table.refuse(
            cells[~fits],
            "is not a number like the rest of the column. Correct it, list it under `missing`, "
            "or list the column under `categories`.",
        )
    return bare.str.replace(rf"[^\deE{mark}-]", "", regex=True).str.replace(",", ".")


def _bare(cells: pd.Series) -> pd.Series:
    cells = cells.str.replace(f"{BOUND}|\\s*%$", "", regex=True)
    return cells.str.replace("−", "-").str.replace("[\u00a0\u202f]", " ", regex=True)


def _decimal_mark(bare: pd.Series, table: TextTable) -> str:
    point, comma = (bare.str.fullmatch(WITH_MARK[mark]) for mark in ".,")
    if (point != comma).any():
        return "." if (point & ~comma).sum() >= (comma & ~point).sum() else ","
    # Files with semicolons come from places where 1.234 can be a thousand and more.
    unclear = bare[point & bare.str.contains("[.,]" if table.separator == ";" else ",")]
    if len(unclear):
        table.refuse(unclear, 'could hold a decimal mark or a thousands mark. Set `decimal` to "." or ",".')
    return "."
