"""Numbers and lists as a reader expects them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

GAP = "–"


def percent(value: Any) -> str:
    """
    >>> percent(0.5), percent(0.034), percent(0.0004), percent(0.997)
    ('50%', '3.4%', '0.04%', '99.7%')
    """
    if pd.isna(value):
        return GAP
    if 0.9994 < value < 1:
        return ">99.9%"
    if 0 < abs(value) < 0.001:
        return f"{number(100 * value, 1)}%"
    return f"{value:.1%}" if 0 < abs(value) < 0.0995 or 0.99 < value < 1 else f"{value:.0%}"


def points(value: Any) -> str:
    return GAP if pd.isna(value) else f"{round(100 * value, 1) + 0:+g}".replace("-", "−").removesuffix("+0") or "0"


def fixed(value: Any, decimals: int = 2) -> str:
    return GAP if pd.isna(value) else f"{round(value, decimals) + 0:.{decimals}f}".replace("-", "−")


def number(value: Any, digits: int = 3) -> str:
    """
    >>> number(3232.4), number(0.012345), number(70.0)
    ('3232', '0.0123', '70')
    """
    if pd.isna(value):
        return GAP
    short = np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")
    whole = f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"  # a year has no comma
    return (whole if abs(value) >= 100 else short).replace("-", "−")


def p_value(value: Any) -> str:
    return "<0.001" if pd.notna(value) and value < 0.001 else number(value, 2)


def listed(names: Iterable[object], most: int = 5) -> str:
    """
    >>> listed("abc"), listed("abcd", 2)
    ('a, b and c', 'a, b and 2 more')
    """
    words = list(map(str, names))
    words = [*words[:most], f"{len(words) - most} more"] if len(words) > most + 1 else words
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def plural(count: int, one: str) -> str:
    return f"{count:,} {one if count == 1 else one + 's'}"
