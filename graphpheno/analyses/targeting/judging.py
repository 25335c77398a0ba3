"""The tables that judge each model's ranking of the test patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit
lazy from statsmodels.stats.multitest import multipletests

from graphpheno.analyses.scoring import SCORES
from graphpheno.analyses.targeting.design import BASELINE, TEST, Design
from graphpheno.outcomes.auc import cross_validated_auc
from graphpheno.outcomes.calibration import calibration, calibration_curve
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.targeting.capture import Ranking, credit, resampled
from graphpheno.outcomes.targeting.fairness import Gap, gap

CURVE = np.concatenate([np.arange(1, 20), np.arange(20, 101, 5)]) / 100
BAND = (0.025, 0.975)
RISK_CUTS = (0.5, 0.75, 0.9, 0.95, 0.98, 0.99, 0.995)  # a rare event's risks differ only near the top
LEVEL = 0.05
FAIRNESS = ["model", "budget", "group", "n", "events", "events_others", "unknown", "flagged", *Gap._fields]


@dataclass(frozen=True, eq=False)
class Judging:
    design: Design
    log_odds: Mapping[str, np.ndarray]  # by model, calibrated

    @cached_property
    def test(self) -> Target:
        return self.design.rows(TEST)

    @property
    def scores(self) -> dict[str, np.ndarray]:
        return {**self.log_odds, BASELINE: self.design.baseline}

    def curves(self, budgets: Sequence[float], resamples: int, seed: int) -> pd.DataFrame:
        """By model, at each of `budgets` and of CURVE. The difference is from the baseline, on the same patients."""
        at, rankings = np.union1d(CURVE, budgets), [Ranking.of(each, self.test) for each in self.scores.values()]
        captured, draws = np.array([each.captured(at) for each in rankings]), resampled(rankings, at, resamples, seed)
        band, gaps = (np.nanquantile(each, BAND, axis=0) for each in (draws, draws - draws[:, -1:]))
        ppv = captured * np.average(self.test.events, weights=self.test.weights) / at
        columns = {"captured": captured, "low": band[0], "high": band[1], "difference": captured - captured[-1]}
        columns |= {"difference_low": gaps[0], "difference_high": gaps[1], "ppv": ppv}
        columns["needed_to_flag"] = 1 / np.where(ppv > 0, ppv, np.nan)
        index = pd.MultiIndex.from_product([list(self.scores), at], names=["model", "budget"])
        return pd.DataFrame({name: each.ravel() for name, each in columns.items()}, index).round(4).reset_index()

    def accuracy(self) -> pd.DataFrame:
        """By model. The baseline is a ranking, so it has no calibration."""
        rows, test = {}, self.test
        for name, scores in self.scores.items():
            auc = cross_validated_auc(scores[None], np.zeros((1, len(scores)), int), test)
            rows[name] = dict(zip(SCORES, (auc.value, *auc.interval), strict=False))
            if name != BASELINE:
                rows[name] |= calibration(expit(scores), test.events, test.weights, edge=1e-9)
        return pd.DataFrame(rows.values(), list(rows), SCORES).round(dict.fromkeys(SCORES, 4) | {"brier": 6})

    def calibration(self) -> pd.DataFrame:
        known = self.test.weights > 0
        events, weights = self.test.events[known], self.test.weights[known]
        tables = {
            name: pd.DataFrame(calibration_curve(expit(each[known]), events, weights, RISK_CUTS))
            for name, each in self.log_odds.items()
        }
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True).round(6)

    def classes(self, model: str, budgets: Sequence[float]) -> pd.DataFrame:
        """The share of each class of the outcome that is within each budget."""
        classes, weights, rows = self.design.classes[self.design.part == TEST], self.test.weights, []
        for budget in budgets:
            flagged = credit(self.scores[model], weights, budget)
            for name in classes.categories:
                if (own := (classes == name) & (weights > 0)).any():
                    rows.append((model, budget, name, own.sum(), np.average(flagged[own], weights=weights[own])))
        return pd.DataFrame(rows, columns=["model", "budget", "class", "n", "flagged"]).round(4)

    def fairness(self, models: Sequence[str], budgets: Sequence[float]) -> pd.DataFrame:
        tables = [self._fairness_at(model, budget) for model in models for budget in budgets]
        return pd.concat(tables, ignore_index=True).round(dict.fromkeys(["flagged", *Gap._fields[:5]], 4))

    def _fairness_at(self, model: str, budget: float) -> pd.DataFrame:
        test, rows = self.test, []
        flagged = credit(self.scores[model], test.weights, budget)
        for name, group in self.design.groups.items():
            is_member = group.to_numpy(bool, na_value=False) & (test.weights > 0)
            counted = test.events & group.notna().to_numpy()
            share = np.average(flagged[is_member], weights=test.weights[is_member]) if is_member.any() else np.nan
            counts = is_member.sum(), (counted & is_member).sum(), (counted & ~is_member).sum(), group.isna().sum()
            rows.append(
                (model, budget, name, *counts, share, *gap(flagged[counted], is_member[counted], test.part(counted)))
            )
        table = pd.DataFrame(rows, columns=FAIRNESS)
        p = table["p"].dropna()
        table.insert(
            len(FAIRNESS) - 1,
            "p_corrected",
            pd.Series(multipletests(p, method="holm")[1] if len(p) else [], p.index, float),
        )
        return table.assign(verdict=pd.array([_verdict(row) for _, row in table.iterrows()], "str"))


def _verdict(row: pd.Series) -> str:
    if not row["events"] or not row["events_others"]:
        return f"not tested: no events {'outside' if row['events'] else 'in'} the group"
    if row["p_corrected"] >= LEVEL or row["low"] <= 0 <= row["high"]:
        return "no clear difference"
    return "captured less often" if row["difference"] < 0 else "captured more often"
