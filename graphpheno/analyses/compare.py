"""How well each method's phenotypes predict an outcome, beside the baseline, the neighbours and the raw features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from graphpheno.analyses import features
from graphpheno.analyses.leakage import at_risk, check_view, suspects, without_excluded
from graphpheno.analyses.outcome import Outcome
from graphpheno.analyses.rates import contrasts, risk_curves
from graphpheno.analyses.scoring import SCORES, Scoring
from graphpheno.charts import Drawn, Tables
from graphpheno.errors import InputError
from graphpheno.graph.columns import plain_name
from graphpheno.outcomes.binning import bin_features
from graphpheno.outcomes.folds import single_split, stratified_folds
from graphpheno.outcomes.forest import Forest
from graphpheno.outcomes.target import COMPARATORS, Learner, Target
from graphpheno.outcomes.tuning import Grid, tune
from graphpheno.outcomes.validation import Held, held_out
from graphpheno.parallel import run_one
from graphpheno.phenotypes import Phenotyping
from graphpheno.progress import step
from graphpheno.settings import Settings
from graphpheno.views import View, read_view

AUC_COLUMNS = [*SCORES[:3], "events", "n", *SCORES[3:], "note"]
BASELINE = ("age", "age_years", "sex", "gender")
LEAST_EVENTS = 10
LARGE_COHORT = 20_000  # from here on, how the folds fall no longer matters


class PredictionSettings(Settings):
    baseline: list[str] | None = None
    folds: int = Field(default=5, ge=2, le=LEAST_EVENTS)
    repeats: PositiveInt | None = None
    split: float | None = Field(default=None, ge=0.1, le=0.5)
    refits: PositiveInt = 1
    recluster: bool = False
    forest: Grid = Grid()

    @model_validator(mode="after")
    def _is_one_design(self) -> Self:
        if {"folds", "repeats"} & self.given().keys() if self.split else self.refits > 1:
            raise InputError("Give either `folds` and `repeats`, or `split` and `refits`.")
        return self


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Drawn):
    outcome: Outcome
    settings: PredictionSettings
    seed: int
    phenotypings: list[Phenotyping]  # as they were scored: without the outcome's excluded codes
    auc: pd.DataFrame  # by features: AUC_COLUMNS
    risks: pd.DataFrame  # by id, a column for each set of features: held-out probabilities
    differences: pd.DataFrame  # in AUC, between each two sets of features
    added: pd.DataFrame  # to the baseline's AUC, when the first method's phenotypes join it
    importance: pd.DataFrame  # the AUC that is lost when a view is shuffled among held-out patients
    calibration: pd.DataFrame
    giveaways: pd.DataFrame
    target: Target
    baseline: list[str]  # its columns

    def __repr__(self) -> str:
        return f"{self.outcome.name}\n{self.auc}"

    @cached_property
    def tables(self) -> Tables:
        """Each that has no count of its own gets the events that it rests on."""
        counted = {name: getattr(self, name) for name in ("rates", "contrasts", "calibration")}
        others = {
            name: getattr(self, name).assign(events=self.auc["events"].iloc[0])
            for name in ("differences", "added", "importance", "giveaways")
        }
        curves = {"curves": self.curves} if self.outcome.settings.within else {}
        return {"auc": self.auc.reset_index(), **counted, **others, **curves}

    @property
    def first_risks(self) -> pd.DataFrame:
        """By id: probability, model. The model is the first method, chosen before any AUC was seen."""
        return self.risks.iloc[:, :1].melt(var_name="model", value_name="probability", ignore_index=False)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Each phenotype's absolute risk, at each time."""
        return risk_curves(self.outcome, self.phenotypings, self.target)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """`curves` at the horizon."""
        return self.curves[self.curves["time"] == self.curves["time"].max()].drop(columns=["time", "followed"])

    @property
    def contrasts(self) -> pd.DataFrame:
        """The phenotypes of lowest and highest risk, for each view and method."""
        return contrasts(self.rates)

    def final_model(self) -> tuple[list[Phenotyping], Forest] | None:
        """For new patients: the labels that `risks` has first, and a forest fitted to them on everyone."""
        if not (used := [each for each in self.phenotypings if each.method in self.risks.columns[:1]]):
            return None
        binned, known = (
            bin_features([features.one_hot(each.members) for each in used]),
            self.target.part(self.target.weights > 0),
        )
        rng = np.random.default_rng(self.seed)
        return used, Forest.fit(binned, known, tune(binned, known, self.settings.forest, rng), rng)


def compare(outcome: Outcome, phenotypings: Sequence[Phenotyping], *, seed: int = 0, **keys: Any) -> Comparison:
    """Score each method's labels over all its views. The keys are those of [prediction] in a study file."""
    settings = PredictionSettings(**keys)
    baseline = checked_baseline(outcome, features.views_of(phenotypings), settings)
    phenotypings = without_excluded(outcome, phenotypings)
    views, fitted = features.views_of(phenotypings), [each for each in phenotypings if not each.failure]
    target = at_risk(outcome, views)
    is_scorable = min(target.persons_on_each_side()) >= LEAST_EVENTS
    with step(f"Scoring {outcome.name}"):
        held = _validate(fitted, views, baseline, target, settings, seed) if is_scorable else {}
        combined = held.pop(features.COMBINED, None)
        pair = {fitted[0].method: combined, "baseline": held["baseline"]} if combined else {}
        scoring, added = Scoring(held, target), Scoring(pair, target).differences().drop(columns="against")
        names = dict.fromkeys([*(each.method for each in phenotypings), *COMPARATORS[: 3 if views else 1]])
        auc = run_one(scoring.scores).reindex(pd.Index(names, name="features"))
        auc = auc.assign(events=scoring.events, n=int(scoring.is_judged.sum()))
        auc["note"] = pd.array([_note(name, phenotypings, scoring, is_scorable) for name in names], dtype="str")
        auc = auc[AUC_COLUMNS].join(scoring.seed_noise()) if settings.refits > 1 else auc[AUC_COLUMNS]
        risks = pd.DataFrame(scoring.risks, outcome.cohort.ids[target.rows]).dropna().round(6)
        giveaways = suspects([*views, *filter(None, [baseline])] if is_scorable else [], target)
        tables = auc.round(4), risks, scoring.differences(), added, scoring.importance(), scoring.curves(), giveaways
    return Comparison(
        outcome, settings, seed, fitted, *tables, target, baseline.definition["columns"] if baseline else []
    )


def checked_baseline(outcome: Outcome, views: Sequence[View], settings: PredictionSettings) -> View | None:
    """The baseline's view, once it and `views` are known not to hold the outcome."""
    cohort, columns = outcome.cohort.without(outcome.settings.excluded), settings.baseline
    if columns is None:
        columns = [name for name in cohort.patients if plain_name(name) in BASELINE]
    baseline = read_view(cohort, "baseline", columns=columns) if columns else None
    for view in filter(None, [*views, baseline]):
        check_view(outcome, view)
    return baseline


def _validate(
    fitted: list[Phenotyping],
    views: list[View],
    baseline: View | None,
    target: Target,
    settings: PredictionSettings,
    seed: int,
) -> dict[str, Held]:
    rng, grid = np.random.default_rng(seed), settings.forest
    if settings.split:
        folds = [single_split(target.events, target.persons, settings.split, rng)]
    else:
        repeats = settings.repeats or (3 if len(target.rows) < LARGE_COHORT else 1)
        folds = [stratified_folds(target.events, target.persons, settings.folds, rng) for _ in range(repeats)]
    once, others = features.of_labels(fitted, grid, baseline), features.comparators(views, baseline, grid)

    def learners(held: np.ndarray) -> dict[str, Learner]:
        return (features.of_labels(fitted, grid, baseline, held) if settings.recluster else once) | others

    return held_out(learners, target, np.array(folds), seed, settings.refits)


def _note(name: str, phenotypings: Sequence[Phenotyping], scoring: Scoring, is_scorable: bool) -> str | None:
    failed = ", ".join(each.view.name for each in phenotypings if each.method == name and each.failure)
    if not is_scorable:
        return f"not scored: under {LEAST_EVENTS} patients with the event, or without it"
    if name in scoring.held:
        return f"without {failed}, where it failed" if failed else None
    if failed:
        return "not scored: it failed on every view"
    return "not scored: it has no features" + "; name columns in [prediction]" * (name == "baseline")
