"""Patient columns as plain numbers, for describing and comparing groups."""

from collections.abc import Sequence

import pandas as pd

from graphpheno.views import Cohort, read_view

MOST_LEVELS = 10


def usual_columns(cohort: Cohort) -> list[str]:
    """Numbers, flags, and categories with few values."""
    return [
        str(name)
        for name, values in cohort.patients.items()
        if values.dtype.kind in "bif" or (values.dtype.kind == "O" and values.nunique() <= MOST_LEVELS)
    ]


def features_of(cohort: Cohort, columns: Sequence[str]) -> pd.DataFrame:
    """By id, in their own units, with gaps left open. A flag, and each value of a category, is 0 or 1."""
    if not columns:
        return pd.DataFrame(index=cohort.ids)
    view = read_view(cohort, "columns", columns=list(columns))
    return pd.DataFrame(view.values, view.ids, view.features["name"].tolist()).reindex(cohort.ids)


def is_flag(values: pd.Series) -> bool:
    return bool(values.dropna().isin((0, 1)).all())


def unusual(features: pd.DataFrame, groups: object) -> pd.DataFrame:
    """By group: how many lack a column's commonest value. If they are few, its mean tells of them."""
    return (features.ne(features.mode().reindex([0]).iloc[0]) & features.notna()).groupby(groups).sum()
