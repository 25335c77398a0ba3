"""The public MIMIC-IV demo in its three forms, and NHANES as it is published."""

import tomllib

import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.graph.graph import in_memory
from tests.examples import rows
from tests.loading.test_mappings import codes, loaded
from tests.report.checking import check_page, check_release


@pytest.fixture(scope="module")
def mimic(shared, tmp_path_factory):
    out = tmp_path_factory.mktemp("mimic")
    return gp.run_study(shared / "studies/mimic.toml", out), out


def test_the_mimic_study_runs_to_its_report(mimic, page):
    check_release(*mimic)
    check_page(page, mimic[1])


def test_csv_and_fhir_give_the_same_patients_and_codes(shared, mimic):
    csv, (fhir, _) = mimic[0].cohort.graph, loaded("fhir", shared / "data/mimic-demo/fhir")
    columns = ["sex", "birth_year", "died", "death_date"]
    pd.testing.assert_frame_equal(csv.patients(columns), fhir.patients(columns))
    pairs = codes(csv, schema.HAS_DIAGNOSIS)
    assert pairs == codes(fhir, schema.HAS_DIAGNOSIS) and (len(csv.patients()), len(pairs)) == (100, 3223)
    assert pd.Series(system for system, _ in {pair[1:] for pair in pairs}).value_counts().to_dict() == {
        "icd9cm": 740,
        "icd10cm": 734,
    }


def test_mimics_results_and_intake_match_its_files(shared, mimic):
    folder, graph = shared / "data/mimic-demo/csv", mimic[0].cohort.graph
    results = (
        pd.read_csv(folder / "hosp/labevents.csv.gz", dtype={"subject_id": str})
        .query("itemid == 50912")
        .dropna(subset="valuenum")
    )
    first = results.groupby(["subject_id", "charttime"])["valuenum"].mean().groupby("subject_id").first()
    ours = gp.select(graph, derived={"x": {"measure": "Creatinine", "rule": "first"}}).column("x")
    assert ours.dropna().to_dict() == pytest.approx(first.to_dict())
    intake = pd.read_csv(folder / "icu/ingredientevents.csv.gz").query("itemid == 226060")["amount"].sum()
    assert sum(
        amount for (amount,) in rows(graph, schema.RECEIVED, "amount", target="Calories (kcal)")
    ) == pytest.approx(intake)


def test_omop_accounts_for_every_row_and_its_codes_are_those_of_the_csv(shared, mimic):
    folder = shared / "data/mimic-demo/omop"
    graph, audit = loaded("omop", folder)
    counts = audit.counts.set_index(["table", "what"])["count"]
    for kind, name in (("diagnoses", "condition_occurrence"), ("drugs", "drug_exposure")):
        in_file = len(pd.read_csv(folder / f"{name}.csv.gz", dtype=str))
        assert in_file == counts[kind, "rows"] == counts[kind, "repeats merged"] + len(graph.read(schema.EVENTS[kind]))
    patients = graph.patients()
    assert (len(patients), patients["died"].sum()) == (100, 15)
    icd = {
        (patients["source_id"][who], *code) for who, *code in codes(graph, schema.HAS_DIAGNOSIS) if code[0] != "omop"
    }
    assert len(icd) > 2600 and icd <= codes(mimic[0].cohort.graph, schema.HAS_DIAGNOSIS)


@pytest.mark.parametrize(("folder", "format"), [("fhir", "fhir"), ("omop", "omop"), ("csv", "mimic")])
def test_init_knows_the_formats(shared, tmp_path, folder, format):
    study = tomllib.loads(gp.init_study(shared / "data/mimic-demo" / folder, tmp_path / "study.toml").read_text())
    assert study["source"]["format"] == format and study["views"]["diagnoses"]["level"] == "category"


def test_sas_files_as_published(shared):
    folder, graph = shared / "data/nhanes/as-published", in_memory()
    patients = gp.Patients(file=folder / "DEMO_H.xpt.gz", id="SEQN")
    reasons = {"file": folder / "RXQ_RX_H.xpt.gz", "patient": "SEQN", "code": "RXDRSC?", "system": "icd10cm"}
    with pytest.raises(gp.InputError, match="`encoding`"):
        gp.load(graph, patients=patients, diagnoses=gp.Diagnoses(**reasons))
    audit = gp.load(graph, patients=patients, diagnoses=gp.Diagnoses(**reasons, encoding="cp1252"))
    assert audit.counts.query("what == 'rows'")["count"].tolist() == [10_175, 20_194]
    # pandas reads these files by code of its own, and is wrong only about zeros.
    theirs = pd.read_sas(folder / "DEMO_H.xpt.gz", format="xport").round(9).astype({"SEQN": int}).astype({"SEQN": str})
    ours = graph.patients().astype(float)
    pd.testing.assert_frame_equal(ours.round(9), theirs.set_index("SEQN").rename_axis("id"), check_column_type=False)
    assert ours["RIDAGEYR"].min() == 0
    used = pd.read_sas(reasons["file"], format="xport", encoding="cp1252").melt(
        "SEQN", ["RXDRSC1", "RXDRSC2", "RXDRSC3"]
    )
    hypertensive = {str(int(who)) for who in used.query("value == 'I10'")["SEQN"]}
    assert {who for who, _, code in codes(graph, schema.HAS_DIAGNOSIS) if code == "I10"} == hypertensive
