import tomllib

import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.simulate import infants, inpatients
from tests.examples import command


def drafted(folder):
    return tomllib.loads(gp.init_study(folder).read_text())


def test_a_workbook_goes_from_init_to_its_report(tmp_path):
    tables = inpatients(150)
    labs = tables["patients"].melt("patient_id", ["albumin", "crp"], "Test name", "Result").dropna()
    with pd.ExcelWriter(tmp_path / 'ward "7".xlsx') as book:
        tables["patients"].rename(columns={"patient_id": "Hosp MRN"}).to_excel(
            book, sheet_name="Cohort", index=False, startrow=2
        )
        for name, rows in (("Codes", tables["diagnoses"]), ("Meds", tables["drugs"]), ("Bloods", labs)):
            rows.to_excel(book, sheet_name=name, index=False)
    assert "graphpheno run" in command("init", tmp_path, check=True).stdout
    study = tomllib.loads((tmp_path / "study.toml").read_text())
    assert (study["patients"]["id"], study["diagnoses"]["code"], study["drugs"]["code"]) == ("Hosp MRN", "icd10", "atc")
    assert set(study["views"]["measures"]["measures"]) == {"albumin", "crp"}
    assert not {"follow_up_days", "length_of_stay", "age"} & {*study["views"]["columns"]["columns"]}
    opening, _, outcomes = (tmp_path / "study.toml").read_text().partition("# [outcomes]")
    (tmp_path / "study.toml").write_text(f"{opening}[outcomes]{outcomes.replace('# ', '')}")
    run = gp.run_study(tmp_path / "study.toml", tmp_path / "results")
    assert len(run.phenotypings) == 4 and "died" in set(run.auc["outcome"])
    with pytest.raises(gp.InputError, match="exists"):
        gp.init_study(tmp_path)


def test_nutrition_and_a_further_table(tmp_path):
    tables = infants(40)
    tables["patients"].to_csv(tmp_path / "infants.tsv", sep="\t", index=False)
    tables["daily"].to_parquet(tmp_path / "daily.parquet")
    tables["patients"][["infant"]][:9].assign(scan="normal").to_csv(tmp_path / "head scans.csv", index=False)
    (tmp_path / "wards.csv").write_text("ward,beds\nA,3\n")
    with pytest.warns(UserWarning, match="does not use: wards"):
        study = drafted(tmp_path)
    assert (study["patients"]["file"], study["nutrition"]["day"], list(study["links"])) == (
        "infants.tsv",
        "day",
        ["head scans"],
    )
    assert '# Not used: ["wards"]' in (tmp_path / "study.toml").read_text()


def test_one_long_file_with_both_systems(tmp_path):
    (tmp_path / "a.csv").write_text(
        "pid;icd_code;icd_version;weight\n1;4280;9;250,5\n1;I10;10;250,5\n2;T14.90XA;10;80\n"
    )
    study = drafted(tmp_path)
    assert study["diagnoses"] == {
        "file": "a.csv",
        "patient": "pid",
        "code": "icd_code",
        "system": "icd10cm",
        "version": "icd_version",
    }


def test_what_only_the_user_can_settle_is_said(tmp_path):
    (tmp_path / "p.csv").write_text("id,seen\n1,03/04/2021\n")
    with pytest.warns(UserWarning, match="needs a change.*date_format"):
        assert drafted(tmp_path)["patients"]["id"] == "id"


def test_an_empty_folder(tmp_path):
    with pytest.raises(gp.InputError, match="holds no table"):
        gp.init_study(tmp_path)


def written(folder, **tables):
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
    return folder


PEOPLE, CODES = [1, 2, 3, 4], ["I10", "E11.9", "J18.9", "I50.0"]


def test_running_numbers_are_not_taken_for_patients_ids(tmp_path):
    diagnoses = {"id": PEOPLE, "patient_id": [2, 2, 4, 1], "icd10": CODES}
    drugs = {"admission_id": PEOPLE, "atc": ["N02BE01"] * 4}
    with pytest.warns(UserWarning, match="does not use: drugs"):
        study = drafted(written(tmp_path, patients={"id": PEOPLE, "age": 70}, diagnoses=diagnoses, drugs=drugs))
    assert study["diagnoses"]["patient"] == "patient_id"


def test_procedures_and_tests_are_no_diagnoses(tmp_path):
    twice = {"patient_id": PEOPLE * 2}
    labs = twice | {
        "lab_site": "North",
        "item_code": [4019, 4280] * 4,
        "result": 1.5,
        "fasting_diet": 1,
        "on": "2021-03-14",
    }
    tables = {"procedures": twice | {"code": ["K40.1", "W37.1"] * 4}, "labs": labs}
    written(tmp_path, patients={"patient_id": PEOPLE}, problems={"patient_id": PEOPLE, "code": CODES}, **tables)
    with pytest.warns(UserWarning, match="does not use: procedures"):
        study = drafted(tmp_path)
    assert (study["diagnoses"]["file"], study["measurements"]["name"]) == ("problems.csv", "item_code")
