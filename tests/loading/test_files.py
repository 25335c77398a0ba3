"""A file as people save it gives what the clean one gives, or a message that names the cause."""

import gzip

import pandas as pd
import pytest

from graphpheno import InputError, Patients
from graphpheno.graph.graph import in_memory
from graphpheno.loading import load

CLEAN = """patient_id,age,weight,sex,smoker,seen
007,70,81.5,male,1,2021-03-14
1E10,89,,female,0,2021-11-02
12,,60.25,male,,
"""


def loaded(patients):
    with in_memory() as graph:
        load(graph, patients=patients)
        return graph.patients()


def read(tmp_path, content, name="patients.csv", **keys):
    file = tmp_path / name
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return loaded(Patients(file=file, id="patient_id", **keys))


def test_the_clean_file(tmp_path):
    patients = read(tmp_path, CLEAN)
    assert patients.index.tolist() == ["007", "12", "1E10"]
    assert patients.loc["007"].tolist() == [70, 81.5, "male", True, pd.Timestamp("2021-03-14")]
    assert [dtype.kind for dtype in patients.dtypes] == ["i", "f", "O", "b", "M"]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Ward extract, March\n\n" + CLEAN.replace("\n", "\n\n") + ",,,,,\n  \n",
        CLEAN.replace("patient_id", "Patient_ID "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n").replace("seen,", "seen"),
        CLEAN.replace("seen", "seen,"),
        CLEAN.replace("\n12,,", "\n12.0,NA,").replace("male,,", "male,NULL,?").replace("89,,", ">89,.,"),
        CLEAN.replace("male,1", "male ,Yes").replace(",0,", ",N,"),
        CLEAN.replace("70,", "70.0,").replace("male,1", "male,1.0").replace(",0,", ",0.0,"),
        CLEAN.replace("2021-03-14", "14/03/2021").replace("2021-11-02", "2/11/2021 09:30"),
        CLEAN.replace("2021-03-14", "03/14/2021").replace("2021-11-02", "11/02/2021"),
        CLEAN.replace("2021-03-14", "14MAR2021").replace("2021-11-02", "02NOV2021"),
        CLEAN.replace("81.5", "81.5 kg").replace("60.25", "60.25 kg"),
        CLEAN.rstrip(),
        CLEAN.replace("60.25,male", "60.25,\uff4dale."),
    ],
)
def test_other_forms_give_the_same(tmp_path, saved):
    pd.testing.assert_frame_equal(read(tmp_path, saved), read(tmp_path, CLEAN))


def test_other_containers_give_the_same(tmp_path):
    clean = read(tmp_path, CLEAN)
    pd.testing.assert_frame_equal(read(tmp_path, gzip.compress(CLEAN.encode()), "p.csv.gz"), clean)
    pd.testing.assert_frame_equal(read(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16"), clean)
    frame = clean.rename_axis("patient_id")
    pd.testing.assert_frame_equal(read(tmp_path, frame.to_parquet(), "p.parquet"), clean)
    pd.testing.assert_frame_equal(loaded(Patients(file=frame, id="patient_id")), clean)


def test_long_ids_that_became_floats_keep_their_digits():
    frame = pd.DataFrame({"id": [94347659190.0, 12.0]})
    assert loaded(Patients(file=frame, id="id")).index.tolist() == ["12", "94347659190"]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.replace("patient_id", "patientid"), "no column 'patient_id'. Did you mean 'patientid'"),
        (CLEAN + "007,71,80,male,1,\n", "line 5, .*'007' is a duplicate id, also on line 2"),
        (CLEAN + ",71,80,male,1,\n", "line 5, .*is no id"),
        (CLEAN + "Total,159,141,,,\n", "line 5, .*row of totals"),
        (CLEAN + "Mean,79.5,70.9,,,\n", "line 5, .*row of totals"),
        (CLEAN + CLEAN, "line 5, .*repeats the header"),
        (CLEAN + "\n13,old,80,male,1,\n", "line 6, column 'age': 'old' is not a number"),
        (CLEAN.replace("female", '"fe\nmale"') + "13,70,80,male,1,,7\n", "line 6 has 7 fields, but the header has 6"),
        (CLEAN.replace("81.5", "81.5 kg").replace("60.25", "133 lb"), "'81.5 kg' is not a number"),
        (CLEAN + "13,\uff17,80,male,1,\n", "line 5, column 'age'.* is not a number"),
        (CLEAN + "13,70,80,male,1,44269\n", "'44269' is a count of days"),
        (CLEAN + "13,70\n", "line 5 has 2 fields"),
        (CLEAN.replace("2021-03-14", '"2021-03-14'), "line 2 opens a quote"),
        ("patient_id;dose\n1;1,234\n", "'1,234' could hold .* Set `decimal`"),
        ("patient_id,seen\n1,03/04/2021\n", "day or the month first. Set `date_format`"),
        (CLEAN.replace("weight", "AGE"), "two columns called 'AGE'"),
        (CLEAN.replace("female", "féminin").encode("cp1252"), "not utf-8 text. Set `encoding`"),
        ("patient_id,age\n", "no patients"),
        ("", "is empty"),
    ],
)
def test_unusable_files_name_the_cause(tmp_path, saved, message):
    with pytest.raises(InputError, match=f"patients.csv.*{message}"):
        read(tmp_path, saved)


def test_keys_settle_what_the_file_leaves_open(tmp_path):
    saved = "patient_id;dose;seen;race;cigarettes;month\n1;1,234;03/04/2021;2;98;01\n2;2;;3;5;12\n"
    keys = {"decimal": ",", "date_format": "%d/%m/%Y", "categories": ["race"], "numbers": ["month"]}
    patients = read(tmp_path, saved, missing={"cigarettes": [98]}, **keys)
    assert patients.loc["1"].drop("cigarettes").tolist() == [1.234, pd.Timestamp("2021-04-03"), "2", 1]
    assert patients["cigarettes"].isna().tolist() == [True, False]


def test_a_year_of_two_digits_is_never_in_the_future(tmp_path):
    patients = read(tmp_path, "patient_id,born\n1,03/04/55\n2,03/04/05\n", date_format="%d/%m/%y")
    assert patients["born"].dt.year.tolist() == [1955, 2005]


def test_a_damaged_archive_is_named(tmp_path):
    with pytest.raises(InputError, match=r"p\.csv\.gz cannot be read"):
        read(tmp_path, gzip.compress(CLEAN.encode())[:12] + bytes(range(200, 255)), "p.csv.gz")


def test_categories_keep_codes_and_merge_case(tmp_path):
    patients = read(tmp_path, "patient_id,zip,sex,region\n1,01234,Male,NA\n2,90210,male,EU\n3,10001,male,EU\n")
    assert patients.loc["1"].tolist() == ["01234", "male", "NA"]


def test_a_files_own_mark_for_a_gap_holds_in_its_categories_too(tmp_path):
    assert read(tmp_path, "patient_id,age,sex\n1,NA,male\n2,70,NA\n")["sex"].isna().tolist() == [False, True]
