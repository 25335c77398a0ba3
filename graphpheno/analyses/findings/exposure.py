"""The patients in whom a phenotype may be related to an outcome, with no leak from the outcome to the phenotype."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from graphpheno.analyses.findings.columns import features_of
from graphpheno.analyses.leakage import check_features, check_view, sees_window_end
from graphpheno.analyses.outcome import Outcome, OutcomeSettings
from graphpheno.errors import InputError
from graphpheno.views import View, reread
from graphpheno.views.sql import holds


def followed(view: View, outcome: Outcome | str, others: Sequence[str], at_risk: str | None) -> pd.DataFrame:
    """By id, for those at risk whose outcome is known: value, weight. Text names a column of flags or numbers.

    `others` are the further columns that the analysis uses.
    """
    cohort = view.cohort
    if isinstance(outcome, Outcome):
        name, settings = outcome.name, outcome.settings
        table = outcome.known.query("weight > 0").rename(columns={"event": "value"})[["value", "weight"]]
    else:
        name, settings, values = outcome, OutcomeSettings(column=outcome), cohort.column(outcome).dropna()
        if values.dtype.kind not in "bif":
            raise InputError(f"The outcome {name!r} must be a flag or a number. Define it in [outcomes] or [derived].")
        table = pd.DataFrame({"value": values.astype(bool if values.dtype.kind == "b" else float), "weight": 1.0})

    check = partial(check_features, cohort, name, settings.columns, table["value"], used_in=cohort)
    check("`adjust_for` and `admission`", others)
    for column in others:
        if cohort.column(column).isna().all():
            raise InputError(f"Nobody in the cohort has a value for {column!r}.")
    if settings.excluded:
        without, named = cohort.without(settings.excluded), list(others)
        if reread(view, without).fingerprint != view.fingerprint or not features_of(without, named).equals(
            features_of(cohort, named)
        ):
            raise InputError(f"{view.name!r} or a covariate holds codes that {name!r} excludes. Choose another `view`.")
    is_kept = np.ones(len(cohort.ids), dtype=bool)
    for part in view.parts:
        check(repr(part.name), part.inputs)
        if isinstance(outcome, Outcome) and settings.time:
            check_view(outcome, part)
        elif part.daily and "days" not in part.definition and not at_risk:
            raise InputError(
                f"The view {part.name!r} covers whole stays, whose length gives outcomes away. Give it `days`, or "
                "say in `at_risk` who reached a landmark, such as being alive and in care at 36 weeks."
            )
        is_kept &= sees_window_end(part, outcome if isinstance(outcome, Outcome) else None)
    if at_risk:
        is_kept &= holds(at_risk, cohort.patients).to_numpy(bool, na_value=False)
    return table[table.index.isin(cohort.ids[is_kept])]
