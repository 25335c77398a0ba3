"""How well each method's phenotypes predict an outcome, beside the baseline and the raw features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from graphpheno.analyses import features
from graphpheno.analyses.leakage import check_view
from graphpheno.analyses.outcome import Outcome
from graphpheno.errors import InputError
from graphpheno.graph.columns import plain_name
from graphpheno.outcomes.auc import cross_validated_auc
from graphpheno.outcomes.binning import bin_features
from graphpheno.outcomes.folds import stratified_folds
from graphpheno.outcomes.forest import Grid, Training
from graphpheno.outcomes.validation import out_of_fold
from graphpheno.phenotypes import Phenotyping
from graphpheno.progress import step
from graphpheno.settings import Settings
from graphpheno.similarity import Matrix
from graphpheno.views import View, read_view

AUC_COLUMNS = ["auc", "low", "high", "events", "n", "note"]
BASELINE = ("age", "age_years", "sex", "gender")
LEAST_EVENTS = 10
LARGE_COHORT = 20_000  # from here on, how the folds fall no longer matters


class PredictionSettings(Settings):
    baseline: list[str] | None = None
    folds: int = Field(default=5, ge=2)
    repeats: PositiveInt | None = None
    forest: Grid = Grid()


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    outcome: Outcome
    settings: PredictionSettings
    seed: int
    auc: pd.DataFrame  # by features: AUC_COLUMNS
    risks: pd.DataFrame  # by id, a column for each set of features: out-of-fold probabilities

    def __repr__(self) -> str:
        return f"{self.outcome.name}\n{self.auc}"


def compare(outcome: Outcome, phenotypings: Sequence[Phenotyping], *, seed: int = 0, **keys: Any) -> Comparison:
    """Score each method's labels over all its views. The keys are those of [prediction] in a study file."""
    settings, views = PredictionSettings(**keys), features.views_of(phenotypings)
    candidates = _candidates(outcome, phenotypings, views, settings)
    known = _at_risk(outcome, views)
    events, weights = known["event"].to_numpy(), known["weight"].to_numpy()
    rows, persons = outcome.cohort.ids.get_indexer(known.index), np.arange(len(known))
    counts = {"events": int(events.sum()), "n": int((weights > 0).sum())}
    is_scorable = min(counts["events"], counts["n"] - counts["events"]) >= LEAST_EVENTS

    rng = np.random.default_rng(seed)
    repeats = settings.repeats or (3 if len(known) < LARGE_COHORT else 1)
    folds = np.array([stratified_folds(events, persons, settings.folds, rng) for _ in range(repeats)])
    table: dict[str, dict[str, object]] = {}
    risks = {}
    for name, matrices in candidates.items():
        if not is_scorable:
            table[name] = {"note": f"not scored: under {LEAST_EVENTS} patients with the event, or without it"}
        elif not sum(matrix.shape[1] for matrix in matrices):
            table[name] = {"note": "not scored: it has no columns; name them in [prediction]"}
        else:
            with step(f"Scoring {outcome.name} from {name}"):
                training = Training(bin_features(matrices), rows, events, weights, persons)
                predicted = out_of_fold(training, folds, settings.forest, seed)
            auc = cross_validated_auc(predicted, folds, events, weights, persons)
            table[name] = {"auc": auc.value, "low": auc.interval[0], "high": auc.interval[1]}
            risks[name] = predicted.mean(axis=0).round(6)
    scores = pd.DataFrame(table.values(), pd.Index(table, name="features"), AUC_COLUMNS).assign(**counts).round(4)
    return Comparison(outcome, settings, seed, scores.astype({"note": "str"}), pd.DataFrame(risks, known.index))


def _candidates(
    outcome: Outcome, phenotypings: Sequence[Phenotyping], views: list[View], settings: PredictionSettings
) -> dict[str, list[Matrix]]:
    cohort, columns = outcome.cohort, settings.baseline
    if columns is None:
        columns = [name for name in cohort.patients if plain_name(name) in BASELINE]
    baseline = [read_view(cohort, "baseline", columns=columns)] if columns else []
    for view in views + baseline:
        if not view.cohort.ids.equals(cohort.ids):
            raise InputError(f"The view {view.name!r} and the outcome {outcome.name!r} are of different cohorts.")
        check_view(outcome.name, outcome.settings, view.name, view.definition)
    candidates: dict[str, list[Matrix]] = {}
    for each in phenotypings:
        candidates.setdefault(each.method, []).append(features.one_hot(each))
    candidates["baseline"] = list(map(features.raw, baseline))
    return candidates | ({"raw": list(map(features.raw, views))} if views else {})


def _at_risk(outcome: Outcome, views: list[View]) -> pd.DataFrame:
    """An outcome with no time has no landmark, so a nutrition window's own end serves as one."""
    known = outcome.known
    for view in views:
        if view.reaches_end is not None and not outcome.settings.time:
            known = known[known.index.isin(view.cohort.ids[view.reaches_end])]
    return known
