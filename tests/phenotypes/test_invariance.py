"""From tables to labels, no method depends on the order of rows or columns, on ids, repeats or units."""

import pytest

import graphpheno as gp
from graphpheno.clustering import METHODS
from graphpheno.graph.graph import in_memory
from graphpheno.simulate import inpatients

LABS = ["sex", "creatinine", "albumin", "adl", "accommodation"]


def views(patients, drugs, columns):
    graph = in_memory()
    drugs = gp.Drugs(file=drugs, patient="patient_id", code="atc")
    gp.load(graph, patients=gp.Patients(file=patients, id="patient_id", person="person"), drugs=drugs)
    cohort = gp.select(graph)
    return [gp.read_view(cohort, "drugs", codes="drugs", level=1), gp.read_view(cohort, "labs", columns=columns)]


@pytest.fixture(scope="module")
def plain_and_disguised():
    tables = inpatients(250)
    patients, drugs = tables["patients"].assign(person=lambda frame: frame.index // 2), tables["drugs"]
    other = patients.assign(creatinine=patients["creatinine"] / 88.4, albumin=patients["albumin"] * 7)
    disguised = [
        table.sample(frac=1, random_state=0)
        .iloc[:, ::-1]
        .assign(patient_id=lambda frame: frame["patient_id"].str[::-1])
        for table in (other, drugs.iloc[[*range(len(drugs)), *range(100)]])
    ]
    return views(patients, drugs, LABS), views(*disguised, LABS[::-1])


@pytest.mark.parametrize("method", METHODS)
def test_a_disguise_changes_no_phenotype(method, plain_and_disguised):
    pairs = [map(gp.fuse, plain_and_disguised)] if method == "fused" else zip(*plain_and_disguised, strict=True)
    for pair in pairs:
        plain, disguised = (gp.find_phenotypes(view, method, resamples=2) for view in pair)
        assert plain.members.equals(disguised.members.rename(lambda name: name[::-1]).sort_index())
        assert plain.phenotypes.equals(disguised.phenotypes)
