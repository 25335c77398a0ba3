"""What targeting is asked to do, and which patients train, validate and test it. Mistakes show here, before any fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from graphpheno.analyses.compare import LEAST_EVENTS
from graphpheno.analyses.leakage import at_risk, check_expression, check_view
from graphpheno.analyses.outcome import Outcome
from graphpheno.errors import InputError, suggest
from graphpheno.outcomes.folds import leading_values, single_split
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.targeting.models import MODELS, TARGET, RiskModel, Share
from graphpheno.settings import Settings, Specs
from graphpheno.views import Cohort, View
from graphpheno.views.population import mentions
from graphpheno.views.sql import evaluate, holds

TRAINING, VALIDATION, TEST, LEFT_OUT, NOT_DRAWN = range(5)
PARTS = ("training", "validation", "test", "left out", "not drawn")
BASELINE = "baseline"
MOST_CLASSES = 10
Part = Annotated[float, Field(ge=0.05, le=0.5)]


class TargetingSettings(Settings):
    models: Specs = [{"name": name} for name in MODELS]
    baseline: str | None = None
    budgets: list[Share] = Field(default=[0.05, 0.1], min_length=1)
    groups: dict[str, str] = {}
    test: Part | str = 0.2
    time: str | None = None
    site: str | None = None
    validation: Part = 0.2
    most_per_class: PositiveInt = Field(default=250_000, ge=100)
    constant: float = Field(default=0.999, ge=0.5, le=1)
    correlated: Share = 0.95
    resamples: int = Field(default=1000, ge=100)

    @model_validator(mode="after")
    def _is_one_design(self) -> Self:
        if sum(map(bool, (self.time, self.site, isinstance(self.test, str)))) > 1:
            raise InputError("Hold patients out in one way: by `time`, by `site`, or by a predicate as `test`.")
        self.made_models()
        return self

    def made_models(self) -> dict[str, RiskModel]:
        """By label, which is the model's name unless it is given."""
        models: dict[str, RiskModel] = {}
        for keys in map(dict[str, Any], self.models):
            if (name := str(keys.pop("name", ""))) not in MODELS:
                raise InputError(f"There is no model {name!r}. {suggest(name, MODELS)}")
            if (label := str(keys.pop("label", name))) in (*models, BASELINE):
                raise InputError(f"There cannot be another model called {label!r}. Give it its own `label`.")
            models[label] = MODELS[name](**keys)
        return models


@dataclass(frozen=True, eq=False)
class Design:
    outcome: Outcome
    target: Target  # everyone who is at risk
    part: np.ndarray  # for each of them
    classes: pd.Categorical
    baseline: np.ndarray  # for the test rows
    groups: pd.DataFrame

    @classmethod
    def of(cls, outcome: Outcome, views: Sequence[View], settings: TargetingSettings, seed: int) -> Design:
        if not views:
            raise InputError("Targeting needs a view of patients to take its features from.")
        for view in views:
            check_view(outcome, view)
        target, rng = at_risk(outcome, views), np.random.default_rng(seed)
        _check_events(outcome, target, "patients")
        part = _parts(outcome.cohort, target, settings, rng)
        for own in (TRAINING, VALIDATION, TEST):
            _check_events(outcome, target.part(part == own), f"{PARTS[own]} patients")
        classes = _classes(outcome, target, part == TRAINING)
        for code in range(len(classes.categories)):
            rows = np.flatnonzero((part == TRAINING) & (classes.codes == code))
            part[rng.permutation(rows)[settings.most_per_class :]] = NOT_DRAWN
        patients, rules = outcome.cohort.without(outcome.settings.excluded).patients, settings.groups
        used = [name for name in patients if mentions(" ".join([settings.baseline or "", *rules.values()]), name)]
        tested = patients[used].iloc[target.rows[part == TEST]]  # only those, as a nation's columns take gigabytes
        groups = pd.DataFrame({name: holds(rule, tested) for name, rule in rules.items()})
        return cls(outcome, target, part, classes, _baseline(outcome, settings.baseline, tested), groups)

    def rows(self, part: int) -> Target:
        return self.target.part(self.part == part)

    @property
    def counts(self) -> pd.DataFrame:
        """part, class, n."""
        parts = pd.Categorical.from_codes(self.part, PARTS)
        return (
            pd.DataFrame({"part": parts, "class": self.classes}).groupby(["part", "class"]).size().reset_index(name="n")
        )


def _parts(cohort: Cohort, target: Target, settings: TargetingSettings, rng: np.random.Generator) -> np.ndarray:
    is_tested = _tested(cohort, target, settings, rng)
    part = np.where(is_tested.to_numpy(bool, na_value=False), TEST, TRAINING).astype(np.int8)
    # What a person's other stays teach would flatter the test.
    is_unusable = is_tested.isna() | np.isin(target.persons, target.persons[part == TEST]) | (target.weights == 0)
    part[(part == TRAINING) & is_unusable] = LEFT_OUT
    if len(rest := np.flatnonzero(part == TRAINING)):
        part[rest[single_split(target.events[rest], target.persons[rest], settings.validation, rng) == 0]] = VALIDATION
    return part


def _tested(cohort: Cohort, target: Target, settings: TargetingSettings, rng: np.random.Generator) -> pd.Series:
    """Missing where the time, the site or the predicate's value is."""
    if isinstance(settings.test, str):
        return holds(settings.test, cohort.patients).iloc[target.rows]
    if not (column := settings.time or settings.site):
        return pd.Series(single_split(target.events, target.persons, settings.test, rng) == 0)
    values = cohort.column(column).iloc[target.rows]
    if settings.time and values.dtype.kind not in "ifM":
        raise InputError(f"`time` needs dates or numbers, and {column!r} holds neither.")
    codes, distinct = values.factorize(sort=True)
    if len(distinct) < 2:
        raise InputError(f"{column!r} is the same for everyone, so nobody can be held out by it.")
    order = np.arange(len(distinct))[::-1] if settings.time else rng.permutation(len(distinct))
    is_tested = pd.Series(index=range(len(codes)), dtype="boolean")
    is_tested[codes >= 0] = leading_values(order[codes[codes >= 0]], settings.test)
    return is_tested


def _check_events(outcome: Outcome, target: Target, who: str) -> None:
    counts = target.persons_on_each_side()
    if min(counts) < LEAST_EVENTS:
        unknown = len(outcome.cohort.ids) - len(outcome.known)
        raise InputError(
            f"Of the {who}, {counts[0]:,} have the outcome {outcome.name!r} and {counts[1]:,} do not. Targeting needs "
            f"{LEAST_EVENTS} of each in its training, validation and test patients."
            + f" It is unknown for {unknown:,} more."
            * bool(unknown)
        )


def _classes(outcome: Outcome, target: Target, is_training: np.ndarray) -> pd.Categorical:
    """The commonest other class, the target, then the rest. Those that are rare in training count as the commonest."""
    settings = outcome.settings
    if settings.column and settings.equals is not None:
        values = outcome.cohort.column(settings.column).iloc[target.rows]
        counts = (
            values[is_training & ~target.events].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        )
        if 1 < len(others := counts.index[counts >= LEAST_EVENTS]) < MOST_CLASSES:
            names = others.insert(TARGET, values[target.events].iloc[0])
            return pd.Categorical.from_codes(names.get_indexer(values).clip(0), names.astype("str"))
    return pd.Categorical.from_codes(target.events.astype(np.int8), ["no event", "event"])


def _baseline(outcome: Outcome, expression: str | None, patients: pd.DataFrame) -> np.ndarray:
    """With no expression everyone ties, which is chance. Those for whom it has no value come last."""
    if expression is None:
        return np.zeros(len(patients))
    check_expression(outcome, "the baseline", expression)
    if (values := evaluate(expression, patients)).dtype.kind not in "biuf":
        raise InputError(f"The baseline {expression!r} must be a number that is higher for a higher risk.")
    return values.to_numpy(float, na_value=-np.inf)
