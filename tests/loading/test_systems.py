"""Several code systems in one table, and the user's own dictionary."""

import pytest

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.graph.schema import key_of
from tests.examples import rows, table

PATIENTS = gp.Patients(file=table("id \n a \n b \n c"), id="id")
MIXED = table("""
id | code  | version
a  | V30   | 9
b  | V30   | 10
a  | E849  | ICD-9
b  | E849  | ICD10
a  | 4280  | 09
a  | I252  | 10
b  | 44054006 | SNOMED
""")


def diagnosed(graph, file, **keys):
    return gp.load(graph, patients=PATIENTS, diagnoses=gp.Diagnoses(file=file, patient="id", code="code", **keys))


def names(graph, kind):
    return dict(rows(graph, kind, "code", "name"))


def test_a_version_column_keeps_the_systems_apart(graph):
    diagnosed(graph, MIXED, version="version", system="icd10cm")
    assert set(rows(graph, schema.HAS_DIAGNOSIS, "source", "target")) == {
        *(("a", key_of("icd9cm", code)) for code in ("V30", "E849", "428.0")),
        *(("b", key_of("icd10cm", code)) for code in ("V30", "E84.9")),
        ("a", key_of("icd10cm", "I25.2")),
        ("b", key_of("snomed", "44054006")),
    }
    assert all(one.split(",")[0] == other.split(",")[0] for one, other in rows(graph, schema.DIAGNOSIS_IS_A))


def test_a_study_says_which_system_it_means_and_scores_read_both(embedded):
    diagnosed(embedded, MIXED, version="version")
    with pytest.raises(gp.InputError, match="'icd10:V30' or 'icd9cm:V30'"):
        gp.select(embedded, has_diagnosis=["V30"])
    for code, patients in {"icd9cm:V30": ["a"], "ICD-10:V30": ["b"], "E70-E90": ["b"]}.items():
        assert gp.select(embedded, has_diagnosis=[code]).ids.tolist() == patients
    cohort = gp.select(embedded, derived={"charlson": {"score": "charlson"}})
    assert cohort.column("charlson").tolist() == [2, 0, 0]  # heart failure in ICD-9, and an old infarct in ICD-10


@pytest.mark.parametrize(("version", "message"), [("", "system is not known"), ("11", "names no code system")])
def test_a_version_that_says_nothing(embedded, version, message):
    with pytest.raises(gp.InputError, match=f"row 2.*{message}"):
        diagnosed(embedded, table(f"id | code | v \n a | I10 | 10 \n a | V30 | {version}"), version="v")


def test_both_systems_without_a_version_are_refused(embedded):
    codes = [*(f"I2{n}" for n in range(9)), "4280", "4019", "25000", "0389", "496", "V30"]
    with pytest.raises(gp.InputError, match=r"'4280'.*`version`"):
        diagnosed(embedded, table("id | code \n" + "\n".join(f"a | {code}" for code in codes)))


@pytest.mark.parametrize(("system", "codes"), [("icd10", "U82.3;U82.2"), ("icd10am", "U82.2")])
def test_australias_chronic_conditions_never_get_whos_titles(embedded, system, codes):
    diagnosed(embedded, table(f"id | code \n a | {codes};I10"), system=system)
    titles = names(embedded, schema.DIAGNOSIS)
    assert titles["U82"] == "U82" and "hypertension" in titles["I10"] and "resist" not in str(titles).lower()


def test_whos_own_u82_keeps_its_title(embedded):
    diagnosed(embedded, table("id | code \n a | U82.2"))
    assert "Resistance" in names(embedded, schema.DIAGNOSIS)["U82"]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("code,name\nA10,Class\nA10BA02,Sweetex\nA10BA02,Sweetex\nB01AC06,Willow\nN02BA01,Willow\n", {}),
        (
            'name\tvocabulary_id\tcode\nClass\tATC\tA10\n"A disease\tICD10\tA10\nSweetex; oral\tATC\tA10BA02\n'
            "Willow; oral\tATC\tB01AC06\nWillow; systemic\tATC\tN02BA01\n",
            {"quoted": False},
        ),
    ],
    ids=["a list", "athena"],
)
def test_a_dictionary_names_codes_and_codes_names(embedded, tmp_path, text, keys):
    (file := tmp_path / "atc.csv").write_text(text)
    given = table("id | code | drug \n a | | SWEETEX \n b | a10ba02 | brand \n c | | willow")
    dictionary = gp.Dictionary(file=file, code="code", name="name", **keys)
    audit = gp.load(
        embedded,
        patients=PATIENTS,
        drugs=gp.Drugs(file=given, patient="id", code="code", name="drug", dictionary=dictionary),
    )
    assert rows(embedded, schema.TAKES, "target") == [(key_of("atc", "A10BA02"),)] * 2 + [(key_of("name", "willow"),)]
    titles = names(embedded, schema.DRUG)
    assert (titles["A10"], titles["A10BA02"][:7], titles["A10B"]) == ("Class", "Sweetex", "A10B")
    assert "1 names with several codes" in repr(audit)
