"""The patients in whom a phenotype may be related to an outcome, with no leak from the outcome to the phenotype."""

import numpy as np
import pandas as pd

from graphpheno.analyses.leakage import check_columns, check_view
from graphpheno.analyses.outcome import Outcome
from graphpheno.errors import InputError
from graphpheno.views import View
from graphpheno.views.sql import holds


def followed(view: View, outcome: Outcome | str, adjust_for: list[str], at_risk: str | None) -> pd.DataFrame:
    """By id, for those at risk whose outcome is known: value, weight. Text names a column of flags or numbers."""
    cohort = view.cohort
    if isinstance(outcome, Outcome):
        name, columns, is_timed = outcome.name, outcome.settings.columns, bool(outcome.settings.time)
        table = outcome.known.query("weight > 0").rename(columns={"event": "value"})[["value", "weight"]]
    else:
        name, columns, is_timed, values = outcome, [outcome], False, cohort.column(outcome).dropna()
        if values.dtype.kind not in "bif":
            raise InputError(f"The outcome {name!r} must be a flag or a number. Define it in [outcomes] or [derived].")
        table = pd.DataFrame({"value": values.astype(bool if values.dtype.kind == "b" else float), "weight": 1.0})
    check_columns(cohort, name, columns, "`adjust_for`", adjust_for)
    is_kept = np.ones(len(cohort.ids), dtype=bool)
    for part in view.parts:
        check_columns(cohort, name, columns, repr(part.name), part.definition.get("columns", ()))
        if isinstance(outcome, Outcome) and is_timed:
            check_view(outcome, part)
        elif part.reaches_end is not None and "days" in part.definition:
            is_kept &= part.reaches_end
        elif part.daily and not at_risk:
            raise InputError(
                f"The view {part.name!r} covers whole stays, whose length gives outcomes away. Give it `days`, or "
                "say in `at_risk` who reached a landmark, such as being alive and in care at 36 weeks."
            )
    if at_risk:
        is_kept &= holds(at_risk, cohort.patients).to_numpy(bool, na_value=False)
    return table[table.index.isin(cohort.ids[is_kept])]
