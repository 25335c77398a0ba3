import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from sklearn.decomposition import PCA

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.outcomes.effects import Sample
from tests.examples import rows

COVARIATES = ["age", "weight", "score", "region"]
FORMULA = "exposed + age + weight + score + region"


@pytest.fixture(scope="module")
def patients():
    """Older patients get the second pattern, and fare worse. A third pattern comes from one unit."""
    rng, size = np.random.default_rng(0), 2000
    table = pd.DataFrame(rng.normal(size=(size, 3)), columns=COVARIATES[:3]).rename_axis("id")
    table = table.assign(region=rng.choice(list("nsw"), size), unit=rng.integers(40, size=size))
    table["exposed"] = (rng.random(size) < expit(table["age"] - 0.7)) * 1
    table["gain"] = 0.5 * table["exposed"] - table["age"] + rng.normal(size=size)
    table["ill"] = (rng.random(size) < expit(table["age"] - 1.0 * table["exposed"])) * 1
    table = table.assign(old=table["age"] > 0, years=table["age"])
    table.loc[:29, ["exposed", "unit"]] = 2, 7
    table.loc[30:49, "weight"] = np.nan
    return table.round(6)


def clustered(graph, patients, **keys):
    gp.load(graph, patients=gp.Patients(file=patients, id="id"))
    view = gp.read_view(gp.select(graph, **keys), "v", columns=["exposed"])
    return gp.find_phenotypes(view, gp.KMeans(k=3), resamples=0)


@pytest.mark.parametrize(("outcome", "planted", "model"), [("gain", 0.5, smf.ols), ("ill", -1.0, smf.logit)])
def test_estimates_are_those_of_plain_formulas(embedded, patients, outcome, planted, model):
    found = gp.associate(clustered(embedded, patients), outcome, [(2, 1)], adjust_for=COVARIATES, site="unit")
    adjusted, overlap = (row for _, row in found.estimates.iterrows())
    data = patients.query("exposed < 2").dropna()
    fit = model(f"{outcome} ~ {FORMULA}", data).fit(cov_type="cluster", cov_kwds={"groups": data["unit"]}, use_t=True)
    assert adjusted[["estimate", "low", "high"]].tolist() == pytest.approx(
        [fit.params["exposed"], *fit.conf_int().loc["exposed"]], abs=1e-4
    )
    assert adjusted["low"] < planted < adjusted["high"] and (adjusted["incomplete"], adjusted["errors_by"]) == (
        20,
        "site",
    )
    assert 0.4 < adjusted["factor_check"] < 0.6

    weights = (data["exposed"] - smf.logit("exposed ~ age + weight + score + region", data).fit().predict()).abs()
    means = (data[outcome] * weights).groupby(data["exposed"]).sum() / weights.groupby(data["exposed"]).sum()
    assert overlap["estimate"] == pytest.approx(
        (means if outcome == "gain" else np.log(means / (1 - means))).diff()[1], abs=1e-4
    )
    if outcome == "gain":
        fit = smf.wls("gain ~ exposed", data, weights=weights).fit(
            cov_type="cluster", cov_kwds={"groups": data["unit"]}, use_t=True
        )
        assert overlap[["low", "high"]].tolist() == pytest.approx(fit.conf_int().loc["exposed"].tolist(), abs=1e-4)
    assert found.balance["before"].max() > 0.7 and found.balance["after"].abs().max() < 1e-5


def test_the_deconfounders_factors_would_change_nothing(embedded, patients):
    found = gp.associate(clustered(embedded, patients), "gain", [(2, 1)], adjust_for=COVARIATES)
    data = patients.query("exposed < 2").dropna()
    covariates = pd.get_dummies(data[COVARIATES], drop_first=True, dtype=float)
    design = np.column_stack([data["exposed"], np.ones(len(data)), covariates, PCA(3).fit_transform(covariates)])
    assert found.estimates["estimate"][0] == pytest.approx(np.linalg.lstsq(design, data["gain"])[0][0], abs=1e-5)


def test_e_values_as_published():
    def sample(events):
        return Sample(np.arange(100) < events, None, None, np.ones(100), None)

    assert sample(5).e_value(np.log(3.9)) == pytest.approx(7.26, abs=0.005)  # VanderWeele and Ding's own example
    assert sample(50).e_value(-np.log(4)) == pytest.approx(2 + 2**0.5) and sample(5).e_value(0) == 1


def test_what_is_found_is_corrected_flagged_and_stored(graph, patients):
    found = clustered(graph, patients)
    admission = gp.group_by_admission(found, ["age"], site="unit")
    assert admission.sites.query("single_site")[["phenotype", "site"]].to_numpy().tolist() == [["3", "7"]]
    both = gp.associate(found, ["gain", "ill"], admission, adjust_for=["age"])
    tried = both.estimates.query("model == 'adjusted'").sort_values("p")
    assert tried[["phenotype", "reference"]].to_numpy().tolist() == [["2", "1"]] * 2
    assert tried["p_corrected"].iloc[0] == pytest.approx(2 * tried["p"].iloc[0], abs=0)
    gp.save_run(graph, gp.Run("r", found.view.cohort, [found], findings=[admission, both]))
    assert rows(graph, schema.PHENOTYPE, "phenotype", "admission_group", "single_site") == [
        ("1", 1, False),
        ("2", 1, False),
        ("3", None, True),
    ]
    assert sorted(each for (each,) in rows(graph, schema.COMPARED_WITH, "estimate")) == sorted(
        both.estimates["estimate"]
    )


def test_what_cannot_be_estimated_says_why(embedded, patients):
    found = clustered(embedded, patients, derived={"twice": "2 * gain", "copy": "exposed + 0.001 * age"})
    assert (
        "tell the two patterns apart"
        in gp.associate(found, "gain", [(2, 1)], adjust_for=["copy"]).estimates["note"].item()
    )
    assert (
        "give the outcome away" in gp.associate(found, "old", [(2, 1)], adjust_for=["years"]).estimates["note"].item()
    )
    assert "under 20" in gp.associate(found, "gain", [(2, 1)], at_risk="age > 2.5").estimates["note"].item()
    for keys, message in [
        ({"outcomes": "gain", "pairs": [(2, 9)]}, "not two of the 3"),
        ({"outcomes": "region", "pairs": [(2, 1)]}, "a flag or a number"),
        ({"outcomes": "gain", "pairs": [(2, 1)], "adjust_for": ["twice"]}, "defines the outcome"),
        ({"outcomes": "copy", "pairs": [(2, 1)]}, "defines the outcome"),
    ]:
        with pytest.raises(gp.InputError, match=message):
            gp.associate(found, **keys)


def test_an_outcomes_excluded_codes_cannot_be_its_exposure(embedded, study):
    gp.load_study(study, embedded)
    cohort = gp.select(embedded)
    found = gp.find_phenotypes(gp.read_view(cohort, "v", codes="diagnoses"), gp.KMeans(k=2), resamples=0)
    with pytest.raises(gp.InputError, match="codes that 'delirium' excludes"):
        gp.associate(found, gp.read_outcome(cohort, "delirium", column="delirium", exclude_codes=["F05"]), [(2, 1)])
