"""An outcome in one pattern against another, allowing for covariates. These are associations, and not effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
lazy from statsmodels.stats.multitest import multipletests

from graphpheno.analyses.findings.admission import Admission
from graphpheno.analyses.findings.columns import features_of
from graphpheno.analyses.findings.exposure import followed
from graphpheno.analyses.findings.finding import Finding
from graphpheno.analyses.outcome import Outcome
from graphpheno.clustering.checks.predictive import factor_check
from graphpheno.errors import InputError
from graphpheno.outcomes.effects import Sample, independent
from graphpheno.phenotypes import Phenotyping
from graphpheno.settings import Settings

LEAST_PATIENTS, LEAST_EVENTS, LEAST_SITES, LEVEL, SHOWN = 20, 5, 10, 0.05, 5
PAIR = ["outcome", "phenotype", "reference"]
ESTIMATES = [
    *PAIR,
    "model",
    "measure",
    "n",
    "n_reference",
    "incomplete",
    "fewest",
    "estimate",
    "low",
    "high",
    "p",
    "p_corrected",
]
ESTIMATES += ["e_value", "e_value_limit", "errors_by", "factor_check", "note"]
Pair = tuple[int | str, int | str]


class AssociationSettings(Settings):
    outcome: str | list[str] = Field(min_length=1)
    view: str | None = None
    method: str | None = None
    admission: list[str] = []
    groups: PositiveInt | None = None
    pairs: list[Pair] | None = None
    adjust_for: list[str] = []
    site: str | None = None
    at_risk: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Associations(Finding):
    name = "associations"
    estimates: pd.DataFrame  # by the models "adjusted" and "overlap"
    coefficients: pd.DataFrame  # every term of the adjusted model
    balance: pd.DataFrame  # standardised differences in the covariates, before and after overlap weights

    def sentences(self) -> list[str]:
        table = self.estimates.query("model == 'adjusted'")
        clear = table[table["p_corrected"] < LEVEL].sort_values("p", kind="stable")
        return [
            f"{table['p'].count()} of {len(table)} comparisons of patterns could be made. After correction, "
            f"{len(clear)} show an association, which is no proof of an effect.",
            *(
                f"{row.outcome}, phenotype {row.phenotype} against {row.reference}: {row.measure} {row.estimate:.2f} "
                f"({row.low:.2f} to {row.high:.2f}), E-value {row.e_value:.1f}"
                for row in clear.head(SHOWN).itertuples()
            ),
        ]


def associate(
    phenotyping: Phenotyping,
    outcomes: Outcome | str | Sequence[Outcome | str],
    pairs: Admission | Sequence[Pair],
    *,
    adjust_for: Sequence[str] = (),
    site: str | None = None,
    at_risk: str | None = None,
) -> Associations:
    """A pair is a phenotype and its reference. Admission groups set each pattern against the largest of its group."""
    view, cohort, members = phenotyping.view, phenotyping.view.cohort, phenotyping.members["phenotype"]
    if view.onsets:
        raise InputError(f"The rows of {view.name!r} are diagnoses, which have no outcomes.")
    covariates = features_of(cohort, adjust_for)
    clusters = pd.DataFrame({"person": cohort.persons, "site": cohort.column(site) if site else None}, cohort.ids)
    estimates, coefficients, balance = [], [], []
    for outcome in [outcomes] if isinstance(outcomes, Outcome | str) else outcomes:
        known = followed(view, outcome, adjust_for, at_risk)
        for one, reference in _listed(phenotyping, pairs):
            pair: dict[str, Any] = dict(zip(PAIR, (getattr(outcome, "name", outcome), one, reference), strict=True))
            ids = known.index[members[known.index].isin((one, reference))]
            whole = ids[covariates.loc[ids].notna().all(axis=1)]
            sample, errors_by = _sample(
                known.loc[whole], members[whole] == one, covariates.loc[whole], clusters.loc[whole]
            )
            rows, terms, differences = _estimated(sample, phenotyping.estimator.random_state)
            sizes = {
                "n": sample.is_exposed.sum(),
                "n_reference": (~sample.is_exposed).sum(),
                "incomplete": len(ids) - len(whole),
            }
            pair["fewest"] = _fewest(sample)
            estimates += [pair | sizes | {"errors_by": errors_by} | row for row in rows]
            coefficients += [pair | row for row in terms]
            balance += [pair | row for row in differences]
    table = pd.DataFrame(estimates, columns=ESTIMATES).astype({"p": float, "p_corrected": float})
    for _, own in table.dropna(subset="p").groupby("model")["p"]:
        table.loc[own.index, "p_corrected"] = multipletests(own, method="holm")[1]
    return Associations(
        phenotyping,
        table.round(dict.fromkeys(set(ESTIMATES) - {"p", "p_corrected"}, 6)),
        pd.DataFrame(coefficients, columns=[*PAIR, "fewest", "term", "estimate", "low", "high", "p"]),
        pd.DataFrame(balance, columns=[*PAIR, "fewest", "covariate", "before", "after"]).round(6),
    )


def _listed(phenotyping: Phenotyping, pairs: Admission | Sequence[Pair]) -> list[tuple[str, str]]:
    if isinstance(pairs, Admission):
        groups = pairs.groups.groupby("group")["phenotype"].agg(list)
        return [(each, largest) for largest, *others in groups for each in others]
    listed = [(str(one), str(reference)) for one, reference in pairs]
    for one, reference in listed:
        if one == reference or not {one, reference} <= {*phenotyping.found.index}:
            raise InputError(
                f"[{one}, {reference}] is not two of the {len(phenotyping.found)} phenotypes that were found."
            )
    return listed


def _sample(
    known: pd.DataFrame, is_exposed: pd.Series, covariates: pd.DataFrame, clusters: pd.DataFrame
) -> tuple[Sample, str]:
    """Errors that are clustered by a handful of sites cannot be trusted, so persons then take their place."""
    if len(known):
        covariates = (covariates - covariates.mean()).loc[:, independent(covariates.to_numpy())]
    errors_by = "site" if clusters["site"].nunique() >= LEAST_SITES else "person"
    groups = pd.factorize(clusters[errors_by])[0]
    groups = pd.factorize(np.where(groups < 0, -1 - clusters["person"], groups))[0]  # with no site, each is alone
    return Sample(
        known["value"].to_numpy(), is_exposed.to_numpy(), covariates, known["weight"].to_numpy(), groups
    ), errors_by


def _estimated(sample: Sample, seed: int) -> tuple[list[dict[str, Any]], list[dict], list[dict]]:
    measure = "log odds ratio" if sample.is_binary else "difference"
    if not (obstacle := _too_few(sample)):
        overlap = sample.overlap_weights()
        if min(overlap[sample.is_exposed].sum(), overlap[~sample.is_exposed].sum()) < LEAST_EVENTS:
            obstacle = "the covariates tell the two patterns apart, so that hardly any patients are comparable"
        elif (adjusted := sample.adjusted()).isna().all(axis=None):
            obstacle = "the covariates give the outcome away"
    if obstacle:
        return [{"model": "adjusted", "measure": measure, "note": f"not estimated: {obstacle}"}], [], []
    rows = []
    for model, terms in {"adjusted": adjusted, "overlap": sample.weighted(overlap)}.items():
        effect = terms.iloc[1]
        limits = {"e_value": effect["estimate"], "e_value_limit": np.clip(0, effect["low"], effect["high"])}
        rows.append({"model": model, "measure": measure, **effect} | {k: sample.e_value(v) for k, v in limits.items()})
    rows[0]["factor_check"] = factor_check(sample.covariates.to_numpy(), seed)
    balance = {
        "covariate": sample.covariates.columns,
        "before": sample.differences(),
        "after": sample.differences(overlap),
    }
    return rows, adjusted.reset_index().to_dict("records"), pd.DataFrame(balance).to_dict("records")


def _fewest(sample: Sample) -> int:
    """The patients in the smaller pattern; or, of a yes-or-no outcome, in the smallest of the four cells."""
    kinds = (sample.outcome, ~sample.outcome) if sample.is_binary else (True,)
    return min(int((side & kind).sum()) for side in (sample.is_exposed, ~sample.is_exposed) for kind in kinds)


def _too_few(sample: Sample) -> str:
    groups = sample.outcome[sample.is_exposed], sample.outcome[~sample.is_exposed]
    if min(map(len, groups)) < LEAST_PATIENTS:
        return f"a pattern has under {LEAST_PATIENTS} patients at risk"
    if not sample.is_binary:
        return "" if np.ptp(sample.outcome) else "the outcome does not vary"
    if _fewest(sample) < LEAST_EVENTS:
        return f"a pattern has under {LEAST_EVENTS} patients with the event, or without it"
    is_thin = min(sample.outcome.sum(), (~sample.outcome).sum()) < 2 * (1 + sample.covariates.shape[1])
    return "there are under two events for each term" if is_thin else ""
