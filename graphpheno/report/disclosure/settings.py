"""What the page may say of how a run was made. Users' SQL is the danger, as it can name a patient."""

import re
from typing import Any

import pandas as pd

from graphpheno.analyses import Outcome, Run
from graphpheno.analyses.findings import Ages
from graphpheno.analyses.saving import versions
from graphpheno.graph.columns import plain_name
from graphpheno.report.disclosure.rules import DIGITS
from graphpheno.views.population import mentions

WITHHELD = "a rule that is withheld, as it could name a patient"
MOST_VALUES = 100
COMPARED = r'"?\s*(<(?!>)|>|between\b|is (not )?null|[-+*/])'
MATCHING, LONG_NUMBER, OPAQUE = r"(?<![<>])=|<>|\b(in|like|ilike|distinct)\b", r"\d{5}", r"--|/\*|#\d|columns\s*\("


def described(run: Run, threshold: int) -> dict[str, Any]:
    population, targeting = run.cohort.population, run.targeting

    def safe(expression: Any) -> Any:
        return _safe(expression, population.columns, threshold) if isinstance(expression, str) else expression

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
        "views": {name: {"unit": view.unit, "definition": view.definition} for name, view in run.views_used.items()},
        "methods": {
            each.method: {"name": each.estimator.name, **each.estimator.get_params()} for each in run.phenotypings
        },
        "outcomes": {each.name: _definition(each, threshold) for each in run.outcomes},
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


def _definition(outcome: Outcome, threshold: int) -> dict[str, Any]:
    """Its cut may be a quartile of the data."""
    keys = outcome.settings.given()
    if "above" in keys:
        keys["above"] = f"{keys['above']:.{DIGITS}g}" if len(outcome.known) >= threshold else "withheld"
    return keys


def _safe(expression: str, patients: pd.DataFrame, threshold: int) -> str:
    """It is withheld if it has a comment, the id, or what may be one patient's value.

    >>> patients = pd.DataFrame({"age": [70, 80, 81, 70], "mrn": ["a", "b", "c", "d"]})
    >>> _safe("age >= 65", patients, 10), _safe("mrn <> 'c'", patients, 10) == WITHHELD
    ('age >= 65', True)
    """
    text = plain_name(expression)
    used = [values for name, values in patients.items() if mentions(text, str(name))]
    if mentions(text, "id") or re.search(OPAQUE, text) or any(_singles_out(text, each, threshold) for each in used):
        return WITHHELD
    return " ".join(expression.split())


def _singles_out(text: str, values: pd.Series, threshold: int) -> bool:
    counts = values.value_counts()
    name = re.escape(plain_name(str(values.name)))
    is_matched = bool(re.search(rf"(?<!\w){name}(?!\w|{COMPARED})", text) and re.search(MATCHING, text))
    if len(counts) > min(MOST_VALUES, len(values) / 3):  # it tells patients apart
        return values.dtype.kind == "O" or is_matched or bool(re.search(LONG_NUMBER, text))
    return is_matched and any(mentions(text, value) for value in counts.index[counts < threshold].astype("str"))
