"""Workbooks and the files of SAS, Stata and SPSS give what a CSV does, and sizes beyond reason are refused."""

import gzip
from datetime import date

import openpyxl
import pandas as pd
import pyreadstat
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from tests.examples import rows
from tests.loading.test_files import CLEAN, loaded, read

SHEET = [
    ["patient_id", "age", "weight", "sex", "smoker", "seen"],
    ["007", 70, 81.5, "male", True, date(2021, 3, 14)],
    ["1E10", 89, "#N/A", "female", False, date(2021, 11, 2)],
    [12, None, 60.05 + 0.2, "male", None, None],
]


def workbook(file, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(file)
    return file


@pytest.mark.parametrize(
    ("sheets", "keys"),
    [
        ({"Sheet1": SHEET}, {}),
        ({"Sheet1": SHEET}, {"decimal": ","}),
        ({"Notes": [["Extract of March"]], "Ward": [[], ["Title"], *([None, *row] for row in SHEET)]}, {}),
        ({"Old": SHEET[:2], "Patients": SHEET}, {}),
        ({"Old": SHEET[:2], "New": SHEET}, {"sheet": "new"}),
    ],
)
def test_a_workbook(tmp_path, sheets, keys):
    patients = gp.Patients(file=workbook(tmp_path / "p.xlsx", **sheets), id="patient_id", **keys)
    pd.testing.assert_frame_equal(loaded(patients), read(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"Old": SHEET, "New": SHEET}, "on the sheets 'Old', 'New'. Name one as `sheet`"),
        ({"A": [[], *SHEET, [13, "#DIV/0!"]]}, "sheet 'A', row 6, column 'age': '#DIV/0!' is not a number"),
        ({"A": [*SHEET, [12345678901234567890]]}, "a spreadsheet has rounded"),
        ({"A": [["patient_id", "ef"], [1, 0.55], [2, "45%"]]}, "'45%' is text among numbers"),
        ({"A": [*SHEET, [], ["Source: the ward's book"]]}, "row 6.* a footer"),
        ({"A": []}, "is empty"),
    ],
)
def test_an_unusable_workbook_names_the_cause(tmp_path, sheets, message):
    with pytest.raises(gp.InputError, match=message):
        loaded(gp.Patients(file=workbook(tmp_path / "p.xlsx", **sheets), id="patient_id"))


@pytest.mark.parametrize("name", ["p.xlsx", "p.sav", "p.dta", "p.xpt", "p.sas7bdat", "p.parquet", "p.zip"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    with pytest.raises(gp.InputError, match=name):
        read(tmp_path, CLEAN, name)


def test_merged_cells_and_typed_dates_among_real_ones(tmp_path):
    lines = [["id", "ward", "seen"], [1, "A", date(2021, 3, 4)], [2, None, "05/03/2021"], [3, None, None]]
    book = openpyxl.load_workbook(file := workbook(tmp_path / "w.xlsx", A=lines))
    book["A"].merge_cells("B2:B3")
    book.save(file)
    patients = loaded(gp.Patients(file=file, id="id", date_format="%d/%m/%Y"))
    assert patients["ward"].count() == 2 and patients["seen"].dt.day.tolist()[:2] == [4, 5]


def test_codes_keep_their_values_whatever_their_labels(tmp_path, embedded):
    labels = {"dx": {"I10": "High blood pressure"}}
    pyreadstat.write_sav(
        pd.DataFrame({"id": [1], "dx": ["I10"]}), file := tmp_path / "d.sav", variable_value_labels=labels
    )
    gp.load(
        embedded, patients=gp.Patients(file=file, id="id"), diagnoses=gp.Diagnoses(file=file, patient="id", code="dx")
    )
    assert rows(embedded, schema.HAS_DIAGNOSIS, "target") == [(schema.key_of("icd10", "I10"),)]


def test_the_sheets_of_one_workbook_are_different_tables(tmp_path, embedded):
    file = workbook(tmp_path / "w.xlsx", patients=[["id", "code"], [1, "x"]], diagnoses=[["id", "code"], [1, "I10"]])
    gp.load(
        embedded, patients=gp.Patients(file=file, id="id"), diagnoses=gp.Diagnoses(file=file, patient="id", code="code")
    )
    assert embedded.patients().to_dict() == {"code": {"1": "x"}}
    assert rows(embedded, schema.HAS_DIAGNOSIS, "target") == [(schema.key_of("icd10", "I10"),)]


@pytest.mark.parametrize(
    ("number", "code"), [(4280, "428.0"), (401.9, "401.9"), (389, None), (250, None), (250.1, None)]
)
def test_icd9_codes_stored_as_numbers_are_refused_if_they_may_have_lost_zeros(tmp_path, embedded, number, code):
    file = workbook(tmp_path / "w.xlsx", A=[["id", "dx"], [1, number], [2, "V30"]])
    tables = {
        "patients": gp.Patients(file=file, id="id"),
        "diagnoses": gp.Diagnoses(file=file, patient="id", code="dx", system="icd9cm"),
    }
    if code:
        gp.load(embedded, **tables)
        assert rows(embedded, schema.HAS_DIAGNOSIS, "target", source="1") == [(schema.key_of("icd9cm", code),)]
    else:
        with pytest.raises(gp.InputError, match=r"row 2, column 'dx'.* stored as a number"):
            gp.load(embedded, **tables)


@pytest.mark.parametrize(("name", "writer"), [("p.dta", "dta"), ("p.sav", "sav"), ("p.xpt", "xport")])
def test_statistical_files(tmp_path, name, writer):
    clean = read(tmp_path, CLEAN)
    frame = clean.astype({"age": float, "smoker": float}).rename_axis("patient_id").reset_index()
    labels = {}
    if writer != "xport":  # which has none
        frame["sex"] = frame["sex"].map({"male": 1, "female": 2})
        labels = {"variable_value_labels": {"sex": {1: "male", 2: "female"}, "smoker": {0: "No", 1: "Yes"}}}
    getattr(pyreadstat, f"write_{writer}")(frame, tmp_path / name, **labels)
    pd.testing.assert_frame_equal(read(tmp_path, gzip.compress((tmp_path / name).read_bytes()), f"{name}.gz"), clean)


def test_statas_short_floats_and_a_label_among_numbers(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "kg": pd.array([81.1, 0, 60], "float32"), "pain": [3, 7, 99]})
    frame.to_stata(file := tmp_path / "p.dta", write_index=False, value_labels={"pain": {99: "refused"}})
    with pytest.raises(gp.InputError, match="column 'pain': 99 has the label 'refused'"):
        loaded(gp.Patients(file=file, id="id"))
    for mark in (99, "refused"):
        patients = loaded(gp.Patients(file=file, id="id", missing={"pain": [mark]}))
        assert patients.fillna(-1).to_dict("list") == {"kg": [81.1, 0, 60], "pain": [3, 7, -1]}
    assert loaded(gp.Patients(file=file, id="id", numbers=["pain"]))["pain"].tolist() == [3, 7, 99]


def test_a_list_in_a_cell_is_several_codes(tmp_path, embedded):
    frame = pd.DataFrame({"id": ["a", "b"], "codes": [["I10", "E11"], None]})
    frame.to_parquet(tmp_path / "p.parquet")
    for file in (frame, tmp_path / "p.parquet"):
        diagnoses = gp.Diagnoses(file=file, patient="id", code="codes")
        gp.load(embedded, patients=gp.Patients(file=file, id="id"), diagnoses=diagnoses, replace=True)
        assert rows(embedded, schema.HAS_DIAGNOSIS, "source") == [("a",), ("a",)]


def wide(columns):
    return "".join(
        f"{first},{','.join(f'{cell}{n}' for n in range(1, columns))}\n"
        for first, cell in (("patient_id", "c"), ("1", ""))
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (wide(5001), "5,001 columns, and the limit is 5,000"),
        (f"patient_id,note\n1,{'x' * 100_001}\n", "line 2, column 'note'.* 100,000 characters"),
        (f'patient_id,note\n1,"a\n{"x" * 200_000}"\n', "line 2 .* 100,000 characters"),
        (f"patient_id,note\n1,{'x' * 40_000_000}\n", "over 16 MB"),
        ("x" * 2_000_000, "line 1 .* 100,000 characters"),
        (f"patient_id\n{'x' * 1001}\n", "1,000 characters"),
    ],
    ids=["columns", "cell", "quoted cell", "row", "header", "id"],
)
def test_beyond_a_limit(tmp_path, content, message):
    with pytest.raises(gp.InputError, match=message):
        read(tmp_path, content)


def test_the_longest_cell_and_id_fit_both_stores(graph):
    frame = pd.DataFrame({"id": ["😀" * 1000], "note": ["é" * 100_000]})
    gp.load(graph, patients=gp.Patients(file=frame, id="id"))
    assert graph.patients().reset_index().to_dict() == frame.to_dict()


@pytest.mark.parametrize(
    ("text", "message"),
    [("x = " + "[" * 5000 + "]" * 5000, "nests"), (f"[derived]\nx = '{'(1+' * 5000}1{')' * 5000}'", "Cannot evaluate")],
    ids=["toml", "sql"],
)
def test_nesting_beyond_reason(study, tmp_path, text, message):
    study.write_text(study.read_text() + text)
    with pytest.raises(gp.InputError, match=message) as caught:
        gp.run_study(study, tmp_path / "out")
    assert len(str(caught.value)) < 500
