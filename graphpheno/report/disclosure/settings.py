"""What the page may say of how a run was made. Users' SQL is the danger, as it can name a patient."""

import re
from typing import Any

import pandas as pd

from graphpheno.analyses import Run
from graphpheno.analyses.findings import Ages
from graphpheno.analyses.saving import versions
from graphpheno.graph.columns import plain_name
from graphpheno.views.population import mentions

WITHHELD = "a rule that is withheld, as it could name a patient"
MOST_VALUES = 100
COMPARED = r'"?\s*(<(?!>)|>|between\b|is\b|[-+*/])'


def described(run: Run) -> dict[str, Any]:
    population, targeting = run.cohort.population, run.targeting

    def safe(expression: Any) -> Any:
        return _safe(expression, population.columns) if isinstance(expression, str) else expression

    views = {view.name: view for view in [*run.views, *(targeting.views if targeting else ())]}
    about = {
        "title": run.title or run.name,
        "seed": run.seed,
        "versions": versions(),
        "fingerprint": run.cohort.fingerprint,
        "where": safe(population.settings.where),
        "derived": {
            name: safe(rule) if isinstance(rule, str) else getattr(rule, "score", "a z-score by the LMS method")
            for name, rule in population.settings.derived.items()
        },
        "has_time_zero": population.has_time_zero,
        "has_stays": bool(run.cohort.persons.max() + 1 < len(run.cohort.ids)),
        "views": {name: {"unit": view.unit, "definition": view.definition} for name, view in views.items()},
        "methods": {
            each.method: {"name": each.estimator.name, **each.estimator.get_params()} for each in run.phenotypings
        },
        "outcomes": {each.name: each.settings.given() for each in run.outcomes},
        "baselines": {each.outcome.name: each.baseline for each in run.comparisons},
        "prediction": run.comparisons[0].settings.model_dump() if run.comparisons else None,
        "questions": {each.phenotyping.view.name: each.question for each in run.findings if isinstance(each, Ages)},
        "targeting": None,
    }
    if targeting:
        own: dict[str, Any] = targeting.parameters
        groups = {name: safe(rule) for name, rule in own["groups"].items()}
        about["targeting"] = own | {"groups": groups, "baseline": safe(own["baseline"]), "test": safe(own["test"])}
    return about


def _safe(expression: str, patients: pd.DataFrame) -> str:
    """It is withheld if it has a comment, the id, or a value to match in a column that tells patients apart.

    >>> patients = pd.DataFrame({"age": [70, 80, 81, 70], "mrn": ["a", "b", "c", "d"]})
    >>> _safe("age >= 65", patients), _safe("mrn <> 'c'", patients) == WITHHELD
    ('age >= 65', True)
    """
    text = plain_name(expression)
    if mentions(text, "id") or re.search(r"--|/\*|#\d|columns\s*\(", text):
        return WITHHELD
    for name, values in patients.items():
        if mentions(text, str(name)) and values.nunique() > min(MOST_VALUES, len(values) / 3):
            is_matched = re.search(rf"(?<!\w){re.escape(plain_name(str(name)))}(?!\w|{COMPARED})", text)
            if values.dtype.kind == "O" or (
                is_matched and re.search(r"(?<![<>])=|<>|\b(in|like|ilike|distinct)\b", text)
            ):
                return WITHHELD
    return " ".join(expression.split())
