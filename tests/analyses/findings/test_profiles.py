from itertools import combinations

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from graphpheno.simulate import preterm


@pytest.fixture(scope="module")
def tables():
    return preterm()


@pytest.fixture(scope="module")
def found(tables, tmp_path_factory):
    graph = gp.open(tmp_path_factory.mktemp("preterm") / "graph.duckdb")
    unlisted = pd.DataFrame({"infant": tables["patients"]["infant"][:500], "icd10": "P59.7"})
    diagnoses = gp.Diagnoses(file=pd.concat([tables["diagnoses"], unlisted]), patient="infant", code="icd10")
    gp.load(graph, patients=gp.Patients(file=tables["patients"], id="infant"), diagnoses=diagnoses)
    view = gp.read_view(gp.select(graph), "v", codes="diagnoses", valid_only=True)
    return gp.find_phenotypes(view, gp.KMeans(k=(2, 8), starts=7, score="silhouette", final="median"), resamples=0)


def test_three_planted_profiles(found, tables):
    assert len(found.view.features) == 437 and len(found.found) == 3
    assert adjusted_rand_score(tables["truth"].set_index("infant")["profile"][found.view.ids], found.labels) > 0.9


def test_probabilities_and_combinations_are_those_of_pandas(found, tables):
    has = pd.crosstab(tables["diagnoses"]["infant"], tables["diagnoses"]["icd10"]) > 0
    own, described = has[found.members["phenotype"][has.index] == "3"], gp.describe_codes(found)
    chances = described.probabilities.query("phenotype == '3'").set_index("code")
    assert chances["probability"].to_dict() == pytest.approx(own.mean()[own.any()].to_dict(), abs=1e-6)
    assert "H35.1" in chances.index[:8] and "P59.0" not in chances.index[:5]  # though P59.0 is the commoner

    common = own.columns[own.mean() >= 0.1]
    sets = [list(codes) for size in (2, 3) for codes in combinations(common, size)]
    shares = {" + ".join(codes): [rows[codes].all(axis=1).mean() for rows in (own, has)] for codes in sets}
    expected = pd.DataFrame(shares, ["share", "overall"]).T.eval("excess = share - overall").nlargest(10, "excess")
    listed = described.combinations.query("phenotype == '3'").set_index("codes")
    for column in ("share", "overall"):
        assert listed[column].to_dict() == pytest.approx(expected[column].to_dict(), abs=1e-6)
    assert listed["expected"].iloc[0] == pytest.approx(own[listed.index[0].split(" + ")].mean().prod(), abs=1e-6)


def test_sensitivity_serves_a_view_of_codes(found):
    varied = gp.vary(found, [{"level": "chapter"}])
    assert varied.changes["retained"].item() < 0.6 and varied.transitions["n"].sum() == 2000
    assert varied.transitions.groupby("phenotype")["share"].sum().tolist() == pytest.approx([1] * 3, abs=1e-5)
