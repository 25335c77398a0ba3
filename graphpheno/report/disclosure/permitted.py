"""Every table and column that may leave, each with its rule. Whatever is not listed here stays private."""

from typing import NamedTuple

import pandas as pd

from graphpheno.clustering.tabular.kmeans import SWEEP
from graphpheno.phenotypes.profiling import shift_of
from graphpheno.report.disclosure.rules import (
    DIGITS,
    Cells,
    Rule,
    by_statistic,
    count,
    derived,
    events,
    in_step_with,
    label,
    limit,
    note,
    plain,
    resting_on,
    risk,
    risk_limit,
    share,
)


class Table(NamedTuple):
    """A key of `rules` is one or more columns. Those are released in turn, so a rule can use any before it."""

    rules: dict[str, Rule]
    needs: str = ""  # a row goes if any of these is hidden, as its label alone would tell of a few patients


def _less_baseline(shown: pd.DataFrame) -> pd.Series:
    baseline = shown[shown["model"] == "baseline"].set_index("budget")["captured"]
    return shown["captured"] - shown["budget"].map(baseline)


def _shift(cells: Cells, name: str) -> pd.Series:
    return shift_of(cells.shown.assign(shift=cells.exact[name].round(1))).round(2)


def _criterion(cells: Cells, name: str) -> pd.Series:
    """The cost of k-modes is a count of mismatches, which may be those of a few patients."""
    values = resting_on("n")(cells, name)
    return values.mask(cells.exact["is_count"], cells.rounded(values))


def _why_dropped(cells: Cells, name: str) -> pd.Series:
    return cells.exact[name].str.replace(r"(?s)repeats .*", "repeats another", regex=True)


def _of_flagged(cells: Cells, name: str) -> pd.Series:
    return cells.exact[name].where(cells.exact["single_site"] & cells.shown["share"].notna())


FIT = {"view method phenotype": plain}
DESCRIBED = {
    "feature title statistic": plain,
    "n": count,
    "value": by_statistic("n"),
    "lower_quartile upper_quartile": resting_on("n", digits=DIGITS),
}
LIFT = derived(lambda shown: (shown["value"] / shown["overall"]).where(shown["statistic"] == "share"))
PROFILE = FIT | DESCRIBED | {"n_overall": count, "overall": by_statistic("n_overall"), "lift": LIFT}
RISK: dict[str, Rule] = {"outcome": plain, **FIT, "n": count, "events": count, "risk": risk, "low high": risk_limit}
CALIBRATION = {"n": count, "expected": resting_on("n", digits=3), "observed": share("n")}
CAPTURE = {
    "outcome model budget": plain,
    "events": events,
    "n": count,
    "captured": share("events"),
    "low high": limit("captured", "events", moves=True),
    "difference": derived(_less_baseline),
    "difference_low difference_high": limit("difference", "events", moves=False),
    "ppv": in_step_with("captured"),
    "needed_to_flag": derived(lambda shown: (1 / shown["ppv"]).round(1)),
}
SCORES = {
    "events": events,
    "n": count,
    "auc low high brier observed_to_expected slope": resting_on("events", "n"),
    "note": note,
}
PAIR = {"view method outcome phenotype reference": plain}
AGREEMENT = "f ari f_largest ari_largest"

PERMITTED = {
    "audit": Table({"table what": plain, "count": count}),
    "linkage": Table({"link of by value": plain, "n": count, "linked": count, "rate": share("n")}, "n"),
    "flow": Table({"step": plain, "patients": count}),
    "outcomes": Table({"outcome": plain, "n": count, "events": events}),
    "cohort": Table({"view": plain} | DESCRIBED, "value"),
    "verdicts": Table({"view verdict reason": plain}),
    "methods": Table(
        {
            "view method phenotypes": plain,
            "n": count,
            "largest unassigned": share("n"),
            "modularity stability seed_agreement": resting_on("n"),
            "note": note,
        }
    ),
    "choices": Table({"view method at": plain, "value": _criterion}, "value"),
    "sweep": Table(
        {"view method": plain, " ".join([*SWEEP, "mean_silhouette lower_quartile upper_quartile"]): resting_on("n")},
        "k",
    ),
    "phenotypes": Table(
        FIT | {"name": resting_on("size"), "size": count, "stability": resting_on("size"), "note": note}
    ),
    "profiles": Table(PROFILE, "value overall"),
    "map": Table(PROFILE | {"shift": _shift}, "value overall"),
    "flows": Table(
        {"method view phenotype other_view other_phenotype": plain, "n size": count, "share": share("size")}
    ),
    "auc": Table({"outcome features": plain} | SCORES | {"seed_low seed_high": resting_on("events", "n")}),
    "differences": Table({"outcome features against": plain, "difference low high": resting_on("events")}),
    "added": Table({"outcome features": plain, "difference low high": resting_on("events")}),
    "importance": Table({"outcome features view": plain, "auc_lost low high": resting_on("events")}),
    "giveaways": Table({"outcome view": plain, "feature": label, "why": resting_on("events")}, "feature why"),
    "calibration": Table({"outcome features": plain} | CALIBRATION),
    "rates": Table(RISK | {"name": resting_on("n")}),
    "curves": Table(RISK | {"time": plain, "followed": count}),
    "contrasts": Table({"outcome view method lowest_phenotype highest_phenotype": plain}),
    "capture": Table(CAPTURE | {"chosen": plain}),
    "capture_curves": Table(CAPTURE),
    "models": Table({"outcome model chosen validation": plain} | SCORES),
    "fairness": Table(
        {
            "outcome model budget group": plain,
            "n events events_others unknown": count,
            "flagged": share("n"),
            "captured": share("events"),
            "captured_others": share("events_others"),
            "difference": derived(lambda shown: shown["captured"] - shown["captured_others"]),
            "low high": limit("difference", "events", moves=False),
            "p p_corrected p_against_whole": resting_on("difference", digits=2),
            "verdict": resting_on("events", "events_others"),
        }
    ),
    "targeting_classes": Table({"outcome model budget class": plain, "n": count, "flagged": share("n")}),
    "targeting_calibration": Table({"outcome model": plain} | CALIBRATION),
    "targeting_features": Table(
        {"outcome view": plain, "feature giveaway": resting_on("unusual"), "dropped": _why_dropped}, "feature"
    ),
    "targeting_parts": Table({"outcome part class": plain, "n": count}),
    "feeding_receipt": Table(
        {"view method group": plain, "patients": count, "variable": label, "share": share("patients")},
        "patients variable",
    ),
    "feeding_patterns": Table(
        FIT
        | {"patients covered": count, "variable": label, "statistic": plain, "n": count, "value": by_statistic("n")},
        "patients variable",
    ),
    "feeding_histograms": Table(
        FIT
        | {"patients": count, "nutrient": plain, "up_to": resting_on("holders", digits=2), "share": share("patients")},
        "patients up_to",
    ),
    "feeding_timelines": Table(
        FIT | {"patients": count, "nutrient step statistic": plain, "value": by_statistic("patients", "holders")},
        "patients",
    ),
    "feeding_by_week": Table(
        {"view method group week nutrient": plain, "in_care": count, "share": share("in_care")}, "in_care"
    ),
    "reproducibility_runs": Table({f"view method run other_run clusters other_clusters {AGREEMENT}": plain}),
    "reproducibility_halves": Table(
        {"view method half against": plain, "patients": count, f"{AGREEMENT} predictive_check": resting_on("patients")}
    ),
    "reproducibility_tests": Table({"view method variable": label, "test tests clear": plain}, "variable"),
    "admission_groups": Table(
        FIT | {"patients": count, "group place": plain, "pc1 pc2": resting_on("patients", digits=2)}
    ),
    "admission_means": Table(
        FIT
        | {
            "variable": label,
            "statistic": plain,
            "n": count,
            "mean": by_statistic("n", "unusual"),
            "z": resting_on("mean", digits=2),
        },
        "variable",
    ),
    "admission_merges": Table({"view method one other height": plain}),
    "admission_loadings": Table({"view method axis": plain, "variable": label, "loading explained": plain}, "variable"),
    "admission_sites": Table(
        FIT | {"patients": count, "share": share("patients"), "single_site": plain, "site": _of_flagged}, "patients"
    ),
    "associations_estimates": Table(
        PAIR
        | {
            "model measure": plain,
            "n n_reference incomplete": count,
            "estimate low high e_value e_value_limit": resting_on("fewest", digits=3),
            "p p_corrected factor_check": resting_on("fewest", digits=2),
            "errors_by": plain,
            "note": note,
        }
    ),
    "associations_coefficients": Table(
        PAIR | {"term": label, "estimate low high p": resting_on("fewest", digits=2)}, "term estimate"
    ),
    "associations_balance": Table(
        PAIR | {"covariate": label, "before after": resting_on("fewest", digits=2)}, "covariate before"
    ),
    "ages_assumptions": Table({"view method number switch assumption uncertainty value": plain, "rows_removed": count}),
    "ages_centroids": Table(
        FIT | {"diagnoses": count, "age": plain, "share": resting_on("diagnoses", digits=2)}, "diagnoses"
    ),
    "ages_commonest": Table(FIT | {"code title": plain, "patients": count}, "patients"),
    "ages_probabilities": Table(
        {
            "view method code age": plain,
            "records of_code of_age": count,
            "p_age_given_code": share("of_code"),
            "p_code_given_age": share("of_age"),
        },
        "records",
    ),
    "ages_primary": Table(
        {
            "view method age": plain,
            "diagnoses": count,
            "lower_quartile median upper_quartile": resting_on("diagnoses", digits=2),
        },
        "diagnoses",
    ),
    "sensitivity_changes": Table({"view method change": plain, "n": count, "retained": share("n"), "note": note}),
    "sensitivity_transitions": Table(
        {"view method change phenotype becomes": plain, "n size": count, "share": share("size")}
    ),
    "sensitivity_centroids": Table(
        FIT
        | {"change": plain, "feature": label, "statistic": plain, "n": count, "value": by_statistic("n", "unusual")},
        "feature value",
    ),
    "codes_probabilities": Table(
        FIT
        | {
            "code title": plain,
            "n": count,
            "probability": share("n"),
            "n_overall": count,
            "overall": share("n_overall"),
            "difference": derived(lambda shown: shown["probability"] - shown["overall"]),
            "lift": derived(lambda shown: shown["probability"] / shown["overall"]),
        },
        "probability",
    ),
    "codes_combinations": Table(
        FIT
        | {
            "codes": plain,
            "n patients": count,
            "share": share("n"),
            "n_overall": count,
            "overall": share("n_overall"),
            "lift": derived(lambda shown: shown["share"] / shown["overall"]),
            "expected": resting_on("share", digits=2),
        },
        "share",
    ),
}
