"""Public clinical data, whose known answers come from its publishers' files and not from this code."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from graphpheno.clustering.graphs.communities import louvain_on, modularity
from graphpheno.graph import schema
from tests.examples import rows
from tests.report.checking import check_page, check_release


@pytest.fixture(scope="module")
def first_run(shared, tmp_path_factory):
    return gp.run_study(shared / "studies/first-run.toml", tmp_path_factory.mktemp("first-run"))


def test_the_first_run(first_run):
    auc = first_run.auc.set_index("features")
    assert (len(first_run.cohort.ids), set(auc["events"])) == (4171, {144})
    assert first_run.phenotypings[0].phenotypes.loc["not recorded", "size"] == 550
    assert auc.loc["baseline", "high"] < auc.loc["louvain", "auc"] < auc.loc["raw", "high"]


def test_shuffled_rows_on_neo4j_give_the_same(first_run, shared, uri, tmp_path):
    for file in (shared / "data/nhanes").glob("*.csv.gz"):
        pd.read_csv(file, dtype=str).sample(frac=1, random_state=0).to_csv(tmp_path / file.name, index=False)
    study = tmp_path / "first-run.toml"
    study.write_text((shared / "studies" / study.name).read_text().replace("../data/nhanes/", ""))
    with gp.open(uri) as graph:
        again = gp.run_study(study, tmp_path, graph=graph)
        deaths = graph.query("MATCH (p:Patient)-[:OBSERVED {event: true}]->() WHERE p.age >= 65 RETURN count(p) AS n")
    assert deaths["n"].item() == 144
    for name in ("memberships", "phenotypes", "auc", "risks"):
        pd.testing.assert_frame_equal(getattr(again, name), getattr(first_run, name), check_exact=True)


def test_two_seeds_of_louvain_agree_without_coarser_communities(first_run):
    for first in (each for each in first_run.phenotypings if each.method == "louvain"):
        second = gp.find_phenotypes(first.view, "louvain", seed=1)
        assert adjusted_rand_score(first.estimator.labels_, second.estimator.labels_) >= 0.90
        graph = first.view.network().adjacency
        plain = list(map(louvain_on(graph), range(20)))
        assert len(set(first.estimator.communities_)) >= min(len(set(labels)) for labels in plain)
        assert first.modularity > np.mean([modularity(graph, labels) for labels in plain]) - 0.003


def test_wide_icd9_discharges(shared, embedded):
    file = shared / "data/nhds/discharges.csv.gz"
    diagnoses = gp.Diagnoses(file=file, patient="id", code="dx*", primary="dx01", age="age_years", system="icd9cm")
    audit = gp.load(embedded, patients=gp.Patients(file=file, id="id"), diagnoses=diagnoses)
    counts = audit.counts.set_index("what")["count"]
    assert (counts["loaded"] + counts["repeats merged"], counts["distinct codes"]) == (1_105_849, 8083)
    assert embedded.read(schema.HAS_DIAGNOSIS, ["is_primary"])["is_primary"].to_numpy().sum() == 151_551
    assert embedded.patients(["died"])["died"].sum() == 2784


def test_daily_nutrition(shared, embedded):
    folder = shared / "data/icu-nutrition"
    daily = gp.Nutrition(file=folder / "daily.csv", patient="CombinedID", day="Study_Day", nutrients=["*Pro*", "cal*"])
    gp.load(embedded, patients=gp.Patients(file=folder / "patients.csv", id="CombinedID"), nutrition=daily)
    cohort = gp.select(embedded)
    outcome = gp.read_outcome(cohort, "died", event="PatientDied", time="Survdays", within=31, landmark=4)
    assert (len(outcome.known), outcome.known["event"].sum()) == (1960, 380)
    view = gp.read_view(cohort, "feeding", nutrition="mean", days=[1, 4])
    means = pd.read_csv(daily.file, dtype={"CombinedID": str}).query("Study_Day <= 4").groupby("CombinedID").mean()
    assert view.to_frame().corrwith(means, method="spearman").dropna().tolist() == pytest.approx([1, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "members", "table"),
    [
        ("icu-nutrition", 2000, "associations_estimates"),
        ("childhood-ages", 3729, "sensitivity_transitions"),
        ("preterm-profiles", 2 * 1405, "codes_combinations"),
    ],
)
def test_the_papers_studies_give_the_same_on_both_stores(shared, uri, page, tmp_path, name, members, table):
    study, here, there = shared / f"studies/{name}.toml", tmp_path / "embedded", tmp_path / "neo4j"
    run = gp.run_study(study, here)
    with gp.open(uri) as graph:
        gp.run_study(study, there, graph=graph)
        for kind in (schema.PHENOTYPE, schema.MEMBER_OF, schema.DIAGNOSIS_MEMBER_OF, schema.COMPARED_WITH):
            assert rows(graph, kind) == rows(run.cohort.graph, kind)
    assert len(run.memberships) == members and len(pd.read_csv(here / f"private/{table}.csv"))
    for file in here.rglob("*.csv"):
        assert file.read_text() == (there / file.relative_to(here)).read_text(), file
    assert (here / "shareable/report.html").read_text() == (there / "shareable/report.html").read_text()
    check_release(run, here)
    check_page(page, here)


def test_on_real_births_the_chosen_model_keeps_up_with_weight_alone(shared, page, tmp_path):
    run = gp.run_study(shared / "studies/births.toml", tmp_path)
    capture = pd.read_csv(tmp_path / "private/capture.csv").query("budget == 0.05").set_index("model")
    tested = pd.read_csv(shared / "data/nc-births/births.csv.gz", dtype={"birth_id": str}).set_index("birth_id")
    tested = tested.loc[run.risks.index]
    lightest = tested.nsmallest(len(tested) // 20, "weight")["death"].sum() / tested["death"].sum()
    assert len(capture) == 7 and capture.loc["baseline", "captured"] == pytest.approx(lightest, abs=0.005)
    assert np.allclose(capture["difference"], capture["captured"] - lightest, atol=0.005)
    assert capture.query("chosen")["difference"].item() > -0.02
    check_release(run, tmp_path)
    check_page(page, tmp_path)
