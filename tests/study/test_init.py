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
