import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from graphpheno.graph.graph import in_memory
from graphpheno.simulate import inpatients

TABLES = inpatients(500)
PATIENTS = TABLES["patients"].set_index("patient_id")


@pytest.fixture(scope="module")
def cohort():
    graph, drugs = in_memory(), gp.Drugs(file=TABLES["drugs"], patient="patient_id", code="atc", name="name")
    gp.load(graph, patients=gp.Patients(file=TABLES["patients"], id="patient_id"), drugs=drugs)
    return gp.select(graph)


def test_numbers_are_profiled_in_their_own_units(cohort):
    found = gp.find_phenotypes(gp.read_view(cohort, "v", columns=["creatinine", "sex"]), gp.KMeans(k=3))
    groups, values = (
        PATIENTS.groupby(found.members["phenotype"]),
        found.profile.pivot(columns="feature", values="value"),
    )
    assert values["creatinine"].tolist() == groups["creatinine"].median().tolist()
    assert values["sex=male"].tolist() == pytest.approx(groups["sex"].agg(lambda sex: (sex == "male").mean()), abs=1e-6)
    assert "high creatinine" in found.phenotypes.loc[values["creatinine"].idxmax(), "name"]


def test_codes_are_profiled_by_what_sets_a_phenotype_apart(cohort):
    found = gp.find_phenotypes(gp.read_view(cohort, "v", codes="drugs"), "lca")
    takes = PATIENTS.index.isin(TABLES["drugs"].query("name == 'donepezil'")["patient_id"])
    [(label, row)] = found.profile.query("title == 'N06DA02 donepezil'").iterrows()
    share = takes[found.members["phenotype"] == label].mean()
    assert (row["value"], row["lift"]) == pytest.approx((share, share / takes.mean()), abs=1e-5)
    assert not found.phenotypes["name"].str.contains("paracetamol").any()


def test_a_name_can_be_overridden(cohort):
    found = gp.find_phenotypes(gp.read_view(cohort, "v", columns=["age"]), gp.KMeans(k=2), seeds=2)
    assert found.renamed({"2": "Mine"}).phenotypes["name"].tolist() == [found.phenotypes["name"].iloc[0], "Mine"]
    assert found.seed_agreement > 0.9
    with pytest.raises(gp.InputError, match="no phenotype 3"):
        found.renamed({"3": "Mine"})


def test_fused_views_find_the_planted_groups_better_than_either(cohort):
    columns = ["creatinine", "urea", "crp", "albumin"], ["adl", "iadl", "spmsq", "cirs", "mna"]
    views = [gp.read_view(cohort, own[0], columns=own) for own in columns]
    found = [gp.find_phenotypes(gp.fuse(views), "fused"), *map(gp.find_phenotypes, views)]
    fused, *single = (adjusted_rand_score(TABLES["truth"]["group"], each.members["phenotype"]) for each in found)
    assert fused > np.max(single) + 0.1
    with pytest.raises(gp.InputError, match="go together"):
        gp.find_phenotypes(views[0], "fused")
