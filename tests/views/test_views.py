import numpy as np
import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.simulate import inpatients
from tests.examples import table

PATIENTS = table("""
    id | age | sex    | lab
    a  | 70  | male   | 1
    b  | 80  | female |
    c  | 90  | female | 3
    d  |     |        |
""")
DIAGNOSES = table("id | code \n a | E11.9 \n a | E11.2 \n a | I10 \n b | E10 \n c | I50.0")
DRUGS = table("id | code \n a | N02BE01 \n b | A10A")
DAILY = table("id | day | milk \n a | 1 | 0 \n a | 2 | 30 \n a | 5 | 90 \n b | 1 | 10 \n c | 9 | 10")


def fill(graph):
    gp.load(
        graph,
        patients=gp.Patients(file=PATIENTS, id="id"),
        diagnoses=gp.Diagnoses(file=DIAGNOSES, patient="id", code="code"),
        drugs=gp.Drugs(file=DRUGS, patient="id", code="code"),
        nutrition=gp.Nutrition(file=DAILY, patient="id", day="day", nutrients=["milk"]),
    )
    return graph


def sets(view):
    return {id: set(row.index[row]) for id, row in view.to_frame().iterrows()}


def test_codes_at_each_level(graph):
    cohort = gp.select(fill(graph))
    assert sets(gp.read_view(cohort, "v", codes="diagnoses"))["a"] == {"E11.9", "E11.2", "I10"}
    assert sets(gp.read_view(cohort, "v", codes="diagnoses", level="category")) == {
        "a": {"E11", "I10"},
        "b": {"E10"},
        "c": {"I50"},
    }
    assert sets(gp.read_view(cohort, "v", codes="diagnoses", level=["category", "chapter"]))["b"] == {"E10", "IV"}
    assert sets(gp.read_view(cohort, "v", codes="diagnoses", level="subcategory"))["a"] == {"E11.9", "E11.2", "I10"}
    assert sets(gp.read_view(cohort, "v", codes="drugs", level=4)) == {"a": {"N02BE"}}
    assert sets(gp.read_view(cohort, "v", codes="drugs", level=3)) == {"a": {"N02B"}, "b": {"A10A"}}
    with pytest.raises(gp.InputError, match="Did you mean 'category'"):
        gp.read_view(cohort, "v", codes="diagnoses", level="categories")


def test_nutrition_is_over_the_observed_days_of_the_window(graph):
    cohort = gp.select(fill(graph))
    for summary, expected in {"mean": [15, 10], "share": [0.5, 1]}.items():
        view = gp.read_view(cohort, "v", nutrition=summary, days=[1, 4])
        [scale] = view.scales
        assert view.ids.tolist() == ["a", "b"]
        assert view.matrix[:, 0] * scale.spread + scale.centre == pytest.approx(expected)
    assert view.reaches_end.tolist() == [True, False, True, False]


def test_the_flow_accounts_for_everyone(graph):
    cohort = gp.select(fill(graph), where="age >= 80", has_diagnosis=["e10-e14", "K922"])
    assert cohort.ids.tolist() == ["b"]
    assert cohort.flow.tolist() == [4, 3, 2, 1]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("agee > 1", "agee"),
        ("age", "true or false"),
        ("age > 200", "empty"),
        ("age > 1; DROP TABLE x", "Cannot evaluate"),
        ("id IN (SELECT id FROM read_csv('{file}'))", "Cannot evaluate"),
        ("id IN (SELECT id FROM patients)", "Cannot evaluate"),
    ],
)
def test_where_reaches_only_the_patient_columns(embedded, tmp_path, where, message):
    PATIENTS.to_csv(tmp_path / "other.csv")
    with pytest.raises(gp.InputError, match=message):
        gp.select(fill(embedded), where=where.format(file=tmp_path / "other.csv"))


def test_columns_are_filled_and_scaled_and_nobody_is_dropped(embedded):
    view = gp.read_view(gp.select(fill(embedded)), "v", columns=["LAB", "sex", "age"])
    frame = view.to_frame()
    assert frame["age"].tolist() == pytest.approx([-(1.5**0.5), 0, 1.5**0.5])
    assert frame["lab"].tolist() == [-1, 0, 1]
    assert frame[["sex=female", "sex=male"]].var(ddof=0).sum() == pytest.approx(1, abs=1e-5)
    found = gp.find_phenotypes(view, gp.KMeans(k=2, min_size=2))
    assert found.members["phenotype"].tolist() == ["unassigned", "1", "1", "not recorded"]


def test_order_ids_and_units_do_not_change_the_phenotypes(tmp_path):
    def phenotypes(name, patients, columns):
        graph = gp.open(tmp_path / f"{name}.duckdb")
        gp.load(graph, patients=gp.Patients(file=patients, id="patient_id"))
        view = gp.read_view(gp.select(graph), "v", columns=columns)
        return gp.find_phenotypes(view, gp.Louvain(restarts=1)).members["phenotype"][patients["patient_id"]].tolist()

    patients, columns = inpatients(500)["patients"], ["creatinine", "adl", "albumin", "accommodation"]
    renamed = pd.Series(np.random.default_rng(0).permutation(500)).map("x{}".format)
    changed = patients.assign(
        patient_id=renamed, creatinine=patients["creatinine"] / 88.4, albumin=patients["albumin"] / 10
    )
    assert phenotypes("a", patients, columns) == phenotypes("b", changed.iloc[:, ::-1], columns[::-1])
