"""Patient columns as comparable numbers. The same columns in another order or unit give the same matrix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphpheno.errors import InputError

MOST_CATEGORIES = 100
SKEWED = 1.0
FAR = 2  # standard deviations beyond the lowest or the highest value
DECIMALS = 6  # so that the rounding of a change of unit cannot reorder neighbours


@dataclass(frozen=True)
class Scale:
    """How one feature is made from one column."""

    column: str
    equals: str | bool | None  # the category or flag value that it stands for; None for a number
    fill: float
    knee: float | None  # a skewed number becomes asinh(x / knee): a logarithm that allows 0
    centre: float
    spread: float
    limits: tuple[float, float] = (0, 1)  # a value beyond them is unlike any that was seen

    def apply(self, values: pd.Series) -> np.ndarray:
        numbers = np.nan_to_num(as_numbers(values, self.equals), nan=self.fill)
        return np.round((_bend(numbers, self.knee) - self.centre) / self.spread, DECIMALS) + 0.0  # not -0.0

    def is_far(self, values: pd.Series) -> np.ndarray:
        numbers = as_numbers(values, self.equals)
        return (numbers < self.limits[0]) | (numbers > self.limits[1])

    def words(self) -> tuple[str, str]:
        """What to call a high and a low value."""
        if self.equals is None:
            return f"high {self.column}", f"low {self.column}"
        return (self.column, f"no {self.column}") if self.equals is True else (f"{self.column} {self.equals}", "")


def fit_scales(table: pd.DataFrame, may_bend: bool = True) -> list[Scale]:
    """Each column gets a variance of 1, which the features of a category share. Empty columns get none."""
    scales = []
    for name in sorted(table.columns):
        if len(values := table[name].dropna()):
            if values.dtype.kind == "M":
                raise InputError(f"{name!r} holds dates. Use a number made from it, such as an age.")
            scales += [_number_scale(values, may_bend)] if values.dtype.kind in "if" else _category_scales(values)
    return scales


def scaled(table: pd.DataFrame, scales: list[Scale]) -> np.ndarray:
    return np.column_stack([np.empty((len(table), 0)), *(scale.apply(table[scale.column]) for scale in scales)])


def unscaled(table: pd.DataFrame, scales: list[Scale]) -> np.ndarray:
    """The same features in their own units, with missing values left as NaN."""
    return np.column_stack(
        [np.empty((len(table), 0)), *(as_numbers(table[each.column], each.equals) for each in scales)]
    )


def _number_scale(values: pd.Series, may_bend: bool) -> Scale:
    numbers = np.sort(values.to_numpy(float))  # sorted, so that sums do not depend on the order of rows
    knee = None
    if may_bend and 0 <= numbers[0] < numbers[-1]:
        skew = np.mean(((numbers - numbers.mean()) / numbers.std()) ** 3)
        knee = float(np.quantile(numbers[numbers > 0], 0.05)) if round(skew, DECIMALS) > SKEWED else None
    bent = _bend(numbers, knee)
    spread = bent.std() if bent[0] < bent[-1] else 1.0
    floor, reach = 0 if numbers[0] >= 0 else -np.inf, FAR * numbers.std()
    limits = float(max(floor, numbers[0] - reach)), float(numbers[-1] + reach)
    return Scale(str(values.name), None, float(np.median(numbers)), knee, float(bent.mean()), float(spread), limits)


def _category_scales(values: pd.Series) -> list[Scale]:
    shares = values.value_counts(normalize=True).sort_index()
    if len(shares) > MOST_CATEGORIES:
        raise InputError(
            f"{values.name!r} is text with {len(shares):,} different values, such as {values.iloc[0]!r}; a view "
            f"takes {MOST_CATEGORIES}. If it holds numbers, list it under `numbers` in [patients]."
        )
    commonest = shares.idxmax()
    if values.dtype.kind == "b":
        shares = shares.reindex([True], fill_value=0.0)
    spread = float(np.sqrt((shares * (1 - shares)).sum())) or 1.0
    return [
        Scale(str(values.name), level, float(level == commonest), None, float(share), spread)
        for level, share in zip(shares.index.tolist(), shares, strict=True)
    ]


def as_numbers(values: pd.Series, equals: str | bool | None) -> np.ndarray:
    if equals is None:
        return values.to_numpy(float, na_value=np.nan)
    codes, distinct = values.factorize()
    is_equal = distinct.astype("str").str.lower() == equals.lower() if isinstance(equals, str) else distinct == equals
    return np.append(np.asarray(is_equal, float), np.nan)[codes]


def _bend(numbers: np.ndarray, knee: float | None) -> np.ndarray:
    return np.arcsinh(numbers / knee) if knee else numbers
