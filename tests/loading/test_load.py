from datetime import date

import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.graph.schema import KEY, key_of
from tests.examples import contents, edit, rows, table, write_study

PATIENTS = gp.Patients(file=table("id | age \n a | 70 \n b | 80 \n c | 90"), id="id")


def icd(code):
    return key_of("icd10", code)


def test_long_diagnoses_with_their_hierarchy(graph):
    diagnoses = table("""
        id | code  | day        | first
        a  | k922  | 2020-01-31 | no
        a  | K92.2 | 2020-01-31 | yes
        a  | K92.2 | 2021-05-06 | no
        b  | I10X  |            | yes
        b  | what? |            | no
        c  |       |            |
        z  | I10   |            | no
    """)
    source = gp.Diagnoses(file=diagnoses, patient="id", code="code", date="day", primary="first")
    audit = gp.load(graph, patients=PATIENTS, diagnoses=source)
    assert rows(graph, schema.HAS_DIAGNOSIS, "source", "target", "date", "is_primary") == [
        ("a", icd("K92.2"), date(2020, 1, 31), True),
        ("a", icd("K92.2"), date(2021, 5, 6), False),
        ("b", icd("I10"), None, True),
    ]
    parents = dict(rows(graph, schema.DIAGNOSIS_IS_A))
    assert parents[parents[icd("K92.2")]] == icd("K90-K93")
    assert audit.set_aside.to_numpy().tolist() == [
        ["diagnoses", 7, "z", "unknown patient"],
        ["diagnoses", 5, "what?", "not an icd10 code"],
    ]


def test_wide_diagnoses_in_the_patients_own_table(graph):
    wide = table("id | age | dx1 | dx2 \n a | 70 | I10; E11.9 | J44 \n b | 80 | NA | J44")
    diagnoses = gp.Diagnoses(file=wide, patient="id", code="dx*", primary="dx1", age="age")
    gp.load(graph, patients=gp.Patients(file=wide, id="id"), diagnoses=diagnoses)
    assert graph.patients().to_dict() == {"age": {"a": 70, "b": 80}}
    assert rows(graph, schema.HAS_DIAGNOSIS, "source", "target", "is_primary", "age") == [
        ("a", icd("E11.9"), False, 70),
        ("a", icd("I10"), True, 70),
        ("a", icd("J44"), False, 70),
        ("b", icd("J44"), False, 80),
    ]


def test_drugs_are_named_by_the_file_and_kept_without_a_code(graph):
    drugs = table(
        "id | atc | name \n a | n02be01 | paracetamol \n b | A10A | insulin \n b | | Fish Oil \n c | | fish oil"
    )
    gp.load(graph, patients=PATIENTS, drugs=gp.Drugs(file=drugs, patient="id", code="atc", name="name"))
    nodes = {code: (name, level) for code, name, level in rows(graph, schema.DRUG, "code", "name", "level")}
    assert (nodes["N02BE01"], nodes["A10A"], nodes["fish oil"]) == (("paracetamol", 5), ("A10A", 3), ("Fish Oil", None))
    assert len(rows(graph, schema.TAKES, target=key_of("name", "fish oil"))) == 2


def test_a_day_with_nothing_given_differs_from_a_day_not_observed(graph):
    daily = table("""
        id | day | milk | tube
        a  | 1   | 0    | no
        a  | 3   | 10   | yes
        a  | 3   | 5.5  | yes
        b  | 1   |      | yes
    """)
    gp.load(
        graph,
        patients=PATIENTS,
        nutrition=gp.Nutrition(file=daily, patient="id", day="day", nutrients=["milk", "tube"]),
    )
    assert rows(graph, schema.RECEIVED) == [("a", "milk", 3, 15.5), ("a", "tube", 3, 1)]
    assert rows(graph, schema.PATIENT, KEY, "nutrition_days") == [("a", [1, 3]), ("b", None), ("c", None)]
    gp.load(graph, patients=PATIENTS, replace=True)
    assert not rows(graph, schema.RECEIVED) and set(rows(graph, schema.PATIENT, "nutrition_days")) == {(None,)}


def test_event_tables_with_no_rows(graph):
    empty = pd.DataFrame(columns=["id", "code", "day", "milk"])
    events = {"file": empty, "patient": "id"}
    nutrition = gp.Nutrition(**events, day="day", nutrients=["milk"])
    gp.load(graph, patients=PATIENTS, diagnoses=gp.Diagnoses(**events, code="code"), nutrition=nutrition)
    assert len(graph.patients()) == 3 and not rows(graph, schema.HAS_DIAGNOSIS)


def test_odd_names_and_values_stay_text(graph):
    names = ["name", "a`b", 'x"); DROP TABLE', "$p {q}", "größe (cm):int", "gp_key"]
    frame = pd.DataFrame({name: ["'}) DETACH DELETE n //", "=1+1"] for name in ["ID", *names]})
    gp.load(graph, patients=gp.Patients(file=frame, id="ID"))
    assert graph.patients().to_dict() == frame.set_index("ID").to_dict()


@pytest.mark.parametrize(
    ("code", "patient", "message"), [("0389", "a", "not icd10 codes"), ("I10", "z", "not in the patients table")]
)
def test_a_table_that_is_mostly_wrong_is_refused(embedded, code, patient, message):
    diagnoses = gp.Diagnoses(file=table(f"id | code \n {patient} | {code}"), patient="id", code="code")
    with pytest.raises(gp.InputError, match=message):
        gp.load(embedded, patients=PATIENTS, diagnoses=diagnoses)


def test_an_id_that_has_lost_its_zeros_is_no_stranger(embedded):
    diagnoses = gp.Diagnoses(file=table("id | code \n 7 | I10 \n 12 | I10 \n 12 | E11"), patient="id", code="code")
    with pytest.raises(gp.InputError, match="'7' is written '007'"):
        gp.load(embedded, patients=gp.Patients(file=table("id \n 007 \n 12"), id="id"), diagnoses=diagnoses)


def test_loading_again_writes_nothing_even_from_shuffled_files(graph, study):
    gp.load_study(study, graph)
    revision = graph.dataset()["revision"]
    for file in study.parent.glob("*.csv"):
        pd.read_csv(file).sample(frac=1, random_state=0).to_csv(file, index=False)
    gp.load_study(study, graph)
    assert graph.dataset()["revision"] == revision


def test_changed_files_give_the_graph_of_a_fresh_load(graph, embedded, study):
    gp.load_study(study, graph)
    patients, diagnoses = (study.with_name(name) for name in ("patients.csv", "diagnoses.csv"))
    changed = pd.read_csv(patients).drop(columns="bmi").rename(columns={"crp": "CRP"}).assign(adl="often")
    pd.concat([changed, changed[:1].assign(patient_id="new")]).to_csv(patients, index=False)
    pd.read_csv(diagnoses)[:20].to_csv(diagnoses, index=False)
    gp.load_study(study, graph)
    gp.load_study(study, embedded)
    assert contents(graph) == contents(embedded)


def test_another_dataset_or_fewer_patients_need_replace(graph, study, tmp_path):
    gp.load_study(study, graph)
    before, other = contents(graph), write_study(tmp_path / "other", size=300, seed=1)
    with pytest.raises(gp.GraphError, match=r"another dataset: its patients came from .*\n.*--replace"):
        gp.load_study(other, graph)
    edit(study.with_name("patients.csv"), "sim001,", "sim999,")
    with pytest.raises(gp.GraphError, match=r"1 of its patients are no longer in patients\.csv"):
        gp.load_study(study, graph)
    assert contents(graph) == before
    gp.load_study(other, graph, replace=True)
    assert len(graph.patients()) == 300


@pytest.mark.parametrize("cell", ["E11.9 I10", "E11.9+I10", "E119/I10", "E11.9, I10"])
def test_several_codes_in_one_cell(embedded, cell):
    gp.load(
        embedded,
        patients=PATIENTS,
        diagnoses=gp.Diagnoses(file=table(f"id | code \n a | {cell}"), patient="id", code="code"),
    )
    assert rows(embedded, schema.HAS_DIAGNOSIS, "target") == [(icd("E11.9"),), (icd("I10"),)]


def test_a_long_file_can_hold_both_the_patients_and_their_codes(embedded):
    file = table("id | age | code | day \n a | 70 | I10 | 2020-01-31 \n a | 70 | E11 | 2021-01-31")
    diagnoses = gp.Diagnoses(file=file, patient="id", code="code", date="day")
    gp.load(embedded, patients=gp.Patients(file=file, id="id"), diagnoses=diagnoses)
    assert embedded.patients().to_dict() == {"age": {"a": 70}} and len(rows(embedded, schema.HAS_DIAGNOSIS)) == 2


def test_a_column_that_only_changes_type_is_written_again(graph, study):
    for categories, kind in (([], "i"), (["age"], "O")):
        gp.load(
            graph, patients=gp.Patients(file=study.with_name("patients.csv"), id="patient_id", categories=categories)
        )
        assert graph.patients()["age"].dtype.kind == kind
