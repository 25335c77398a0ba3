"""Sizes beyond which a file is more likely damaged than meant. docs/inputs.md states them."""

import pandas as pd

from graphpheno.errors import InputError
from graphpheno.loading.reading.table import TextTable

COLUMNS = 5_000
CELL = 100_000  # characters
KEY = 1_000  # characters of an id, a code or a name that becomes a node's key, which Neo4j must index
DOCUMENT = 1 << 28  # bytes of one JSON document
TOO_LONG = f"a cell may hold {CELL:,} characters at most"


def check_width(columns: int, label: str) -> None:
    if columns > COLUMNS:
        raise InputError(f"{label} has {columns:,} columns, and the limit is {COLUMNS:,}. Keep those that you need.")


def check_keys(cells: pd.Series, table: TextTable) -> None:
    if (is_long := cells.str.len() > KEY).any():
        table.refuse(cells[is_long], f"is too long: an id, a code or a name may hold {KEY:,} characters at most.")
