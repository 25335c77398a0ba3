"""Fit the models, choose one on validation patients, and judge them all on test patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from graphpheno.analyses.features import views_of
from graphpheno.analyses.outcome import Outcome
from graphpheno.analyses.targeting.design import BASELINE, TEST, TRAINING, VALIDATION, Design, TargetingSettings
from graphpheno.analyses.targeting.judging import Judging
from graphpheno.analyses.targeting.recipe import Recipe
from graphpheno.analyses.targeting.scorer import DECIMALS, TOPS, Scorer, prepared
from graphpheno.charts import Drawn, Tables
from graphpheno.errors import InputError, reason_for
from graphpheno.outcomes.calibration import recalibration
from graphpheno.outcomes.giveaways import giveaways
from graphpheno.outcomes.targeting.capture import Ranking, reach
from graphpheno.outcomes.targeting.models import Arrays, Forest, RiskModel
from graphpheno.outcomes.targeting.pruning import CONSTANT, KEPT, Pruning
from graphpheno.parallel import run_each, run_one
from graphpheno.phenotypes import Phenotyping
from graphpheno.progress import step
from graphpheno.views import View

STEPS = 50  # of budget, up to the largest, over which a model's capture is averaged


@dataclass(frozen=True, eq=False, repr=False)
class Targeting(Drawn):
    outcome: Outcome
    settings: TargetingSettings
    seed: int
    views: list[View]  # those whose own features it used
    scorer: Scorer
    chosen: str
    risks: pd.DataFrame  # by id, for the test patients: the chosen model's probability, and top
    models: pd.DataFrame  # by model: chosen, validation, auc, ..., events, n, note
    curves: pd.DataFrame  # model, budget, captured, low, high, difference, ..., ppv, needed_to_flag
    fairness: pd.DataFrame  # of the chosen model and the baseline
    classes: pd.DataFrame
    calibration: pd.DataFrame
    features: pd.DataFrame  # view, feature, unusual, dropped, giveaway
    parts: pd.DataFrame  # part, class, n

    def __repr__(self) -> str:
        return f"{self.outcome.name}: {self.chosen} was chosen\n{self.capture}"

    @property
    def tables(self) -> Tables:
        curves = self.curves.join(self.models[["events", "n"]], on="model")
        minor = {f"targeting_{name}": getattr(self, name) for name in ("classes", "calibration", "features", "parts")}
        return {
            "capture": self.capture,
            "capture_curves": curves,
            "models": self.models.reset_index(),
            "fairness": self.fairness,
            **minor,
        }

    @property
    def parameters(self) -> dict[str, object]:
        recipe, models = self.scorer.recipe, self.settings.made_models()
        return {
            **self.settings.model_dump(),
            "models": {label: {"name": model.name, **model.model_dump()} for label, model in models.items()},
            "views": {name: view.definition for name, view in recipe.views.items()},
            "phenotypes": list(recipe.methods),
            "neighbours": recipe.neighbours,
            "seed": self.seed,
        }

    @property
    def capture(self) -> pd.DataFrame:
        """`curves` at the budgets that were asked for."""
        table = self.curves[self.curves["budget"].isin(self.settings.budgets)]
        return table.join(self.models[["chosen", "events", "n"]], on="model").reset_index(drop=True)


class Fitted(NamedTuple):
    learnt: Arrays
    line: np.ndarray
    validation: float
    log_odds: np.ndarray  # of the test patients


def target(
    outcome: Outcome,
    views: Sequence[View] = (),
    *,
    phenotypes: Sequence[Phenotyping] = (),
    neighbours: Sequence[View] = (),
    seed: int = 0,
    **keys: Any,
) -> Targeting:
    """The features are those of `views`, the labels of `phenotypes`, and the outcome's rate among the nearest patients
    in each view of `neighbours`. The keys are those of [targeting] in a study file.
    """
    settings = TargetingSettings(**keys)
    views, neighbours = ([*view.parts for view in own] for own in (views, neighbours))
    design = Design.of(outcome, [*views, *neighbours, *views_of(phenotypes)], settings, seed)
    cohort, training, test = outcome.cohort.without(outcome.settings.excluded), design.rows(TRAINING), design.rows(TEST)
    with step("Preparing the features"):
        trainees = cohort.keeping(training.rows)
        recipe = Recipe.fit(trainees, training, views, phenotypes, neighbours)
        whole = recipe.features(trainees, training.persons)[0]
        pruning = Pruning.fit(whole.to_numpy(), settings.constant, settings.correlated)
        if KEPT not in pruning.fate:
            raise InputError("Targeting has nothing to go by: every feature is the same for nearly all patients.")
        features = {part: prepared(recipe, pruning, cohort, design.rows(part).rows)[0] for part in (VALIDATION, TEST)}
        features[TRAINING] = pruning.apply(whole.to_numpy())
        described = _described(whole.columns, pruning, giveaways(features[TRAINING], training.events))
    with step(f"Fitting the models of {outcome.name}"):
        fits, failures = _fit_all(settings, design, features, seed)
    chosen = max(fits, key=lambda label: fits[label].validation)
    best, judging = fits[chosen], Judging(design, {label: fit.log_odds for label, fit in fits.items()})
    cuts = np.quantile(best.log_odds, 1 - TOPS, method="inverted_cdf", weights=test.weights)
    risks = {"probability": expit(best.log_odds), "top": reach(best.log_odds, test.weights)[1]}
    with step("Judging the models"):
        models = run_one(judging.accuracy).reindex(pd.Index([*settings.made_models(), BASELINE], name="model"))
        models.insert(0, "validation", pd.Series({label: fit.validation for label, fit in fits.items()}).round(4))
        models.insert(0, "chosen", models.index == chosen)
        notes = pd.Series({**failures, BASELINE: None if settings.baseline else "chance"}, dtype="str")
        return Targeting(
            outcome,
            settings,
            seed,
            list(views),
            Scorer(outcome.name, recipe, pruning, settings.made_models()[chosen], best.learnt, best.line, cuts),
            chosen,
            pd.DataFrame(risks, cohort.ids[test.rows]).round(DECIMALS),
            models.assign(events=test.events.sum(), n=(test.weights > 0).sum(), note=notes),
            judging.curves(settings.budgets, settings.resamples, seed),
            judging.fairness([chosen, BASELINE], settings.budgets),
            judging.classes(chosen, settings.budgets),
            judging.calibration(),
            described,
            design.counts,
        )


def _fit_all(
    settings: TargetingSettings, design: Design, features: dict[int, np.ndarray], seed: int
) -> tuple[dict[str, Fitted], dict[str, str]]:
    """By label: the models that could be fitted, and why the others could not."""
    classes, weights = design.classes.codes[design.part == TRAINING], design.rows(TRAINING).weights
    validation, budgets = design.rows(VALIDATION), max(settings.budgets) * np.arange(1, STEPS + 1) / STEPS

    def fit(model: RiskModel) -> Fitted | str:
        try:
            learnt = model.fit(features[TRAINING], classes, weights, seed)
            seen, tested = (model.log_odds(learnt, features[part]) for part in (VALIDATION, TEST))
            line = run_one(lambda: recalibration(seen, validation.events, validation.weights))
        except Exception as error:  # no reason to lose the other models
            return reason_for(error)
        captured = Ranking.of(seen * line[0], validation).captured(budgets)
        return Fitted(learnt, line, float(captured.mean()), tested * line[0] + line[1])

    models = settings.made_models()
    results = {label: fit(model) for label, model in models.items() if isinstance(model, Forest)}  # it spreads itself
    others = [label for label in reversed(models) if label not in results]  # the last are the slowest
    results |= zip(others, run_each(fit, [models[label] for label in others]), strict=True)
    failures = {label: why for label, why in results.items() if isinstance(why, str)}
    if len(failures) == len(models):
        raise InputError(f"No model could be fitted. {next(iter(failures.values()))}")
    return {label: own for label in models if isinstance(own := results[label], Fitted)}, failures


def _described(columns: pd.MultiIndex, pruning: Pruning, suspects: dict[int, str]) -> pd.DataFrame:
    table, reasons = columns.to_frame(False, ["view", "feature"]), {KEPT: None, CONSTANT: "nearly constant"}
    dropped = [reasons[fate] if fate < 0 else f"repeats {table['feature'][fate]}" for fate in pruning.fate]
    kept = np.flatnonzero(pruning.fate == KEPT)
    giveaway = pd.Series({kept[column]: why for column, why in suspects.items()}, dtype="str")
    return table.assign(unusual=pruning.unusual, dropped=pd.array(dropped, "str"), giveaway=giveaway)
