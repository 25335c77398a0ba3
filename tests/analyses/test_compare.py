import numpy as np
import pytest

import graphpheno as gp
from graphpheno.graph.graph import in_memory
from graphpheno.simulate import inpatients

TABLES = inpatients(1500)
QUICK = {"repeats": 1, "forest": {"trees": [50]}}


def select(patients, person=None, **keys):
    graph, diagnoses = in_memory(), gp.Diagnoses(file=TABLES["diagnoses"], patient="patient_id", code="icd10")
    gp.load(graph, patients=gp.Patients(file=patients, id="patient_id", person=person), diagnoses=diagnoses)
    return gp.select(graph, **keys)


@pytest.fixture(scope="module")
def cohort():
    patients = TABLES["patients"].assign(
        frail=TABLES["truth"]["group"] == "dementia",
        coin=lambda frame: frame.index % 2,
        noise=np.random.default_rng(0).normal(size=1500),
    )
    return select(patients, derived={"stay_in_weeks": "length_of_stay / 7", "long": "stay_in_weeks > 1"})


@pytest.fixture(scope="module")
def found(cohort):
    views = {"function": ["adl", "iadl", "spmsq"], "noise": ["noise"]}
    return [gp.find_phenotypes(gp.read_view(cohort, name, columns=own), gp.KMeans(k=4)) for name, own in views.items()]


def test_planted_groups_predict_and_noise_does_not(cohort, found):
    frail, coin = (gp.compare(gp.read_outcome(cohort, name, column=name), found) for name in ("frail", "coin"))
    assert frail.differences.set_index(["features", "against"]).loc[("kmeans", "baseline"), "low"] > 0
    lost = frail.importance.pivot(index="features", columns="view", values="auc_lost")
    assert len(lost) == 3 and (lost["function"] > 0.3).all() and (lost["noise"].abs() < 0.02).all()
    assert (coin.auc["low"] < 0.5).all() and (coin.auc["high"] > 0.5).all()


def test_rates_by_phenotype_are_those_of_the_table(cohort, found):
    comparison = gp.compare(
        gp.read_outcome(cohort, "o", event="died", time="follow_up_days", within=90), found[:1], **QUICK
    )
    patients = TABLES["patients"].set_index("patient_id")
    expected = (patients["follow_up_days"] <= 90).groupby(found[0].members["phenotype"]).mean()
    assert comparison.rates["risk"].tolist() == pytest.approx(expected.tolist(), abs=1e-4)
    assert comparison.contrasts["ratio"].item() == pytest.approx(expected.max() / expected.min(), rel=0.01)


def test_the_papers_split_reports_seed_noise_beside_a_wider_interval(cohort, found):
    comparison = gp.compare(gp.read_outcome(cohort, "o", column="died"), found, split=0.3, refits=20)
    row = comparison.auc.loc["kmeans"]
    assert len(comparison.risks) == row["n"] == 450
    assert row["low"] < row["seed_low"] < row["seed_high"] < row["high"]


def test_clustering_inside_each_fold_changes_the_risks_but_hardly_the_auc(cohort, found):
    outcome = gp.read_outcome(cohort, "o", column="died")
    once, each = (gp.compare(outcome, found, recluster=recluster, **QUICK) for recluster in (False, True))
    assert not once.risks["kmeans"].equals(each.risks["kmeans"])
    assert each.auc.loc["kmeans", "auc"] == pytest.approx(once.auc.loc["kmeans", "auc"], abs=0.03)


def test_an_outcomes_own_code_is_flagged_and_can_be_kept_out(cohort):
    found = [gp.find_phenotypes(gp.read_view(cohort, "v", codes="diagnoses", level="category"), gp.KMeans(k=4))]
    leaky, clean = (
        gp.compare(gp.read_outcome(cohort, "o", column="delirium", exclude_codes=codes), found, **QUICK)
        for codes in ([], ["f059"])
    )
    assert leaky.giveaways["feature"].str[:3].tolist() == ["F05"] and clean.giveaways.empty
    assert clean.auc.loc["raw", "auc"] < leaky.auc.loc["raw", "auc"] - 0.1
    assert "F05" not in set(clean.phenotypings[0].view.features["name"])


@pytest.mark.parametrize(("outcome", "column"), [("long", "length_of_stay"), ("died", "died")])
def test_an_outcome_cannot_be_a_feature_even_through_a_derived_column(cohort, outcome, column):
    with pytest.raises(gp.InputError, match=f"'{column}' defines the outcome"):
        gp.compare(gp.read_outcome(cohort, "o", column=outcome), [], baseline=[column])


def test_stays_of_one_person_do_not_predict_each_other():
    rng = np.random.default_rng(0)
    patients = TABLES["patients"].assign(who=lambda frame: frame.index // 10)
    patients = patients.assign(mark=rng.normal(size=150).repeat(10), coin=(rng.random(150) < 0.5).repeat(10))
    apart, together = (
        gp.compare(gp.read_outcome(select(patients, person), "o", column="coin"), [], baseline=["mark"]).auc.iloc[0]
        for person in (None, "who")
    )
    assert apart["low"] > 0.8 and together["low"] < 0.5 < together["high"]
