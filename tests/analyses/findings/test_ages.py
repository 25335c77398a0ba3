import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.simulate import children
from tests.examples import rows, table

RECORDS = table("""
id | code  | age  | primary | stay
a  | J45.0 | 3.5  | 1       | 1
a  | J45.0 | 6    | 1       | 2
b  | J45.0 | 0.5  | 0       | 1
b  | J45.0 | 2    | 1       | 2
c  | J45.0 | 3    | 1       | 1
c  | J45.9 | 1    | 1       | 2
a  | Q21.0 | -0.2 | 1       | 0
b  | Q21.0 | 0    | 1       | 1
c  | Q21.0 | 0.9  | 1       | 3
c  | Q21.0 |      | 1       | 4
a  | R05   | 3    | 1       | 1
b  | R05   | 2    | 1       | 2
a  | J45.7 | 3    | 1       | 1
b  | J45.7 | 2    | 1       | 2
""")
COLUMNS = {"code": "code", "age": "age", "primary": "primary", "stay": "stay"}


def small(graph, records=RECORDS, **columns):
    patients = gp.Patients(file=pd.DataFrame({"id": list("abc")}), id="id")
    gp.load(graph, patients=patients, diagnoses=gp.Diagnoses(file=records, patient="id", **COLUMNS | columns))
    return gp.select(graph)


def counts(cohort, **switches):
    onsets = gp.read_view(cohort, "v", ages_of="diagnoses", **{"min_patients": 2} | switches).onsets
    cells = pd.DataFrame(onsets.counts, onsets.diagnoses.index, onsets.starts).stack()
    return cells[cells > 0].to_dict()


USUAL = {("J45.0", 2): 1, ("J45.0", 3): 2, ("Q21.0", 0): 2}


@pytest.mark.parametrize(
    ("switches", "expected"),
    [
        ({}, USUAL),
        ({"full_codes": False}, {("J45", 1): 1, ("J45", 2): 1, ("J45", 3): 1, ("Q21", 0): 2}),
        ({"primary_only": False}, {("J45.0", 0): 1, ("J45.0", 3): 2, ("Q21.0", 0): 2}),
        ({"valid_only": False}, USUAL | {("J45.7", 2): 1, ("J45.7", 3): 1}),
        ({"min_patients": 1}, USUAL | {("J45.9", 1): 1}),
        ({"born_only": False}, USUAL | {("Q21.0", -1): 1}),
        ({"diseases_only": False}, USUAL | {("R05", 2): 1, ("R05", 3): 1}),
        ({"min_prevalence": 0.7}, {("J45.0", 2): 1, ("J45.0", 3): 2}),
        ({"first_only": False}, USUAL | {("J45.0", 6): 1}),
        ({"bracket_years": 2}, {("J45.0", 2): 3, ("Q21.0", 0): 2}),
    ],
)
def test_each_switch(embedded, switches, expected):
    assert counts(small(embedded), **switches) == expected


def test_the_tables_by_hand(graph):
    view = gp.read_view(small(graph), "v", ages_of="diagnoses", min_patients=2)
    found = gp.find_phenotypes(view, gp.KMeans(k=2, min_size=1), resamples=0)
    ages = gp.describe_ages(found)
    removed = ages.assumptions.set_index("switch")["rows_removed"]
    assert removed.drop("valid_only").max() == 2 == removed["diseases_only"] == removed["valid_only"]
    assert removed.sum() == len(RECORDS) - 5
    assert found.members["phenotype"].eq("not recorded").to_dict() == {
        code: code not in ("J45.0", "Q21.0") for code in RECORDS["code"]
    }
    chances = ages.probabilities.set_index(["code", "age"])
    assert chances.loc[("J45.0", 3), ["p_age_given_code", "p_code_given_age"]].tolist() == pytest.approx([2 / 3, 1])
    atypical = ages.atypical.set_index(["id", "code"])["atypicality"]
    assert (atypical["a", "J45.0"], atypical["b", "J45.0"]) == (0, pytest.approx(2 / 3))
    assert ages.primary.set_index("age").loc[0, ["diagnoses", "median"]].tolist() == [2, 0.5]
    assert "first record of a primary diagnosis" in ages.question

    gp.save_run(graph, gp.Run("ages", view.cohort, [found], findings=[ages]))
    assert len(rows(graph, schema.DIAGNOSIS_MEMBER_OF)) == 5 and not rows(graph, schema.MEMBER_OF)
    assert gp.erase(graph, ["c"]) == ["ages"]  # who alone has J45.9
    assert sorted(rows(graph, schema.PHENOTYPE, "size")) == [(1,), (1,), (2,)]
    assert rows(graph, schema.MODEL, "kind", "arrays") == [("method", None)]


@pytest.mark.parametrize(
    ("columns", "switches", "message"),
    [
        ({"age": None}, {}, "needs the diagnoses' `age`"),
        ({"primary": None}, {}, "primary_only = false"),
        ({}, {"min_patients": 9}, "No diagnosis is left.*by `min_patients`"),
        ({}, {"bracket_years": 0.001}, "Raise `bracket_years`"),
    ],
)
def test_what_is_lacking_is_named(embedded, columns, switches, message):
    with pytest.raises(gp.InputError, match=message):
        counts(small(embedded, **columns), **switches)


@pytest.mark.parametrize(("system", "kept", "left"), [("icd9cm", "493.00", "V30.00"), ("icd10cm", "J45.20", "Z38.00")])
def test_other_systems_lose_their_contacts_too(embedded, system, kept, left):
    records = pd.DataFrame({"id": list("abab"), "code": [kept, kept, left, left], "age": 1, "primary": 1, "stay": 1})
    assert counts(small(embedded, records, system=system)) == {(kept, 1): 2}


def test_four_planted_bands_and_their_sensitivity(embedded):
    tables = children(8000, codes=400)
    keys = {"patient": "child", "code": "icd10", "age": "age", "primary": "primary"}
    patients = gp.Patients(file=tables["patients"], id="child")
    gp.load(embedded, patients=patients, diagnoses=gp.Diagnoses(file=tables["diagnoses"], **keys))
    cohort, method = gp.select(embedded), gp.KMeans(k=(2, 15), starts=3, score="calinski_harabasz", choose="elbow")
    found = gp.find_phenotypes(gp.read_view(cohort, "v", ages_of="diagnoses"), method, resamples=0)
    truth = tables["truth"].set_index("icd10")["band"]
    assert len(found.found) == 4 and adjusted_rand_score(truth[found.view.ids], found.labels) > 0.9
    assert np.allclose(found.centroids.sum(axis=1), 1)

    varied = gp.vary(found, [{"primary_only": False}, {"min_patients": 5}])
    assert varied.changes["retained"][0] > 0.95 and varied.changes["retained"][1] == 1
    coarse = gp.vary(found, [{"full_codes": False}]).changes
    assert coarse["n"].item() == len(found.view.ids) and 0.7 < coarse["retained"].item() < 1
    other = gp.read_view(cohort, "v", ages_of="diagnoses", primary_only=False)
    again = gp.find_phenotypes(other, method.set_params(k=4), resamples=0)
    crossed = pd.crosstab(found.members["phenotype"], again.members["phenotype"]).to_numpy()
    moved = varied.transitions.query("change == 'primary_only = false'")
    assert sorted(moved["n"]) == sorted(crossed[crossed > 0])
    centres = varied.centroids.pivot_table("value", ["phenotype", "feature"], "change")
    assert (centres["none"] - centres["primary_only = false"]).abs().max() < 0.1
