"""OMOP, FHIR and a mapping of one's own, on small made-up sources."""

import json
from datetime import date

import duckdb
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.graph.graph import in_memory
from tests.examples import contents, edit, rows, table

OMOP = {
    "person": """person_id | gender_concept_id | year_of_birth | month_of_birth | day_of_birth | person_source_value
        1 | 8532 | 1950 | 6 | 2 | 007
        2 | 8507 | 1980 |   |   | 008""",
    "observation_period": "person_id | observation_period_end_date \n 1 | 2016-01-01",
    "death": "person_id | death_date \n 1 | 2020-07-01",
    "visit_occurrence": "person_id | visit_end_date \n 1 | 2020-06-01 \n 2 | 2021-01-01 \n 2 | 2021-01-11",
    "condition_occurrence": """person_id | condition_concept_id | condition_start_date | visit_occurrence_id | condition_source_value | condition_source_concept_id | condition_status_concept_id
        1 | 10 | 2020-06-01 | 5 | local7 | 11 | 32902
        1 | 10 | 2020-06-01 | 5 | 250    | 12 |
        2 | 13 | 2021-01-01 | 6 | E8881  | 0  |
        2 | 13 | 2021-01-01 | 6 | 4280   | 0  |
        2 | 0  | 2021-01-01 | 7 | Gout?  | 0  |
        9 | 10 | 2021-01-01 | 8 | 4280   | 0  |""",  # noqa: E501
    "drug_exposure": """person_id | drug_concept_id | drug_exposure_start_date | visit_occurrence_id | drug_source_value | drug_source_concept_id
        1 | 20 | 2020-06-01 | 5 | x | 0
        2 | 21 | 2021-01-01 | 6 | y | 0""",  # noqa: E501
    "measurement": """person_id | measurement_concept_id | measurement_date | measurement_datetime | value_as_number | unit_concept_id | unit_source_value | measurement_source_value
        1 | 30 | 2020-06-01 | 2020-06-01 06:30:00 | 1.5 | 31 | mgdl | CREA""",  # noqa: E501
    "concept": """concept_id | concept_name | vocabulary_id | concept_class_id | concept_code
        0  | No matching concept | None | Undefined | No matching concept
        10 | Sugar disease | SNOMED  | Disorder      | 111
        11 | Diabetes      | ICD10CM | Code          | E11.9
        12 | Ward code     | Local   | Code          | 250
        20 | Willow tablet | RxNorm  | Clinical Drug | 222
        21 | Willow        | RxNorm  | Ingredient    | 333
        22 | Willow, blood | ATC     | ATC 5th       | B01AC06
        23 | Willow, pain  | ATC     | ATC 5th       | N02BA01
        24 | 5" of nerves  | ATC     | ATC 1st       | N
        30 | Creatinine    | LOINC   | Lab Test      | 444
        31 | milligrams    | UCUM    | Unit          | mg/dL""",
    "concept_ancestor": "ancestor_concept_id | descendant_concept_id \n 22 | 20 \n 24 | 20 \n 22 | 21 \n 23 | 21",
}


def loaded(format, folder, **keys):
    graph = in_memory()
    return graph, gp.load(graph, source=gp.Database(format=format, folder=folder, **keys))


def codes(graph, kind, *more):
    return {(who, *json.loads(key), *rest) for who, key, *rest in rows(graph, kind, "source", "target", *more)}


@pytest.fixture
def omop(tmp_path):
    (folder := tmp_path / "it's [omop]").mkdir()
    for name, text in OMOP.items():
        table(text).to_csv(folder / f"{name}.csv", index=False)
    return folder


def test_omop(omop):
    graph, audit = loaded("omop", omop)
    assert graph.patients(["source_id", "sex", "age", "died", "follow_up_days"]).to_numpy().tolist() == [
        ["007", "female", 69, True, 30],
        ["008", "male", 41, False, 10],
    ]
    assert codes(graph, schema.HAS_DIAGNOSIS, "is_primary") == {
        ("1", "icd10cm", "E11.9", True),
        ("1", "snomed", "111", False),  # its source value only looks like ICD-9
        ("2", "icd9cm", "E888.1", False),  # by the other code of its visit
        ("2", "icd9cm", "428.0", False),
        ("2", "name", "gout?", False),
    }
    assert codes(graph, schema.TAKES) == {("1", "atc", "B01AC06"), ("2", "rxnorm", "333")}
    assert {("B01AC06", "Willow, blood"), ("333", "Willow")} <= set(rows(graph, schema.DRUG, "code", "name"))
    assert codes(graph, schema.MEASURED, "date", "hour", "value") == {
        ("1", "Creatinine", "mg/dL", date(2020, 6, 1), 6.5, 1.5)
    }
    assert audit.set_aside.to_numpy().tolist() == [
        ["diagnoses", "condition_occurrence.csv row 6", "9", "unknown patient"]
    ]


def test_a_changed_folder_changes_the_graph_and_makes_its_run_stale(graph, omop):
    source = gp.Database(format="omop", folder=omop)
    gp.load(graph, source=source)
    gp.save_run(graph, gp.Run("first", gp.select(graph)))
    gp.load(graph, source=source)
    assert gp.list_runs(graph)["state"].tolist() == ["current"]
    (omop / "drug_exposure.csv").unlink()
    edit(omop / "measurement.csv", "30,2020-06-01,2020-06-01 06:30:00", "0,2020-06-01,")
    gp.load(graph, source=source)
    assert gp.list_runs(graph)["state"].tolist() == ["stale"]
    assert contents(graph) | {"Run": []} == contents(loaded("omop", omop)[0])
    edit(omop / "person.csv", "\n2,", "\n3,")
    (omop / "condition_occurrence.csv").unlink()
    with pytest.raises(gp.GraphError, match="--replace"):
        gp.load(graph, source=source)


@pytest.mark.parametrize("form", ["athena", "parquet", "excel", "duckdb", "cp1252"])
def test_other_forms_of_omop_give_the_same(omop, tmp_path, form):
    (folder := tmp_path / "other").mkdir()
    for name, text in OMOP.items():
        cells = table(text)
        if form == "athena":
            lines = [cells.columns.str.upper(), *cells.to_numpy()]
            (folder / f"{name.upper()}.csv").write_text("".join("\t".join(line) + "\n" for line in lines))
        elif form == "excel":
            cells.to_excel(folder / f"{name}.xlsx", index=False)
        elif form == "cp1252":
            cells.assign(note="é").to_csv(folder / f"{name}.txt", sep=";", index=False, encoding=form)
        else:
            with duckdb.connect(tmp_path / "cdm.duckdb") as database:
                typed = database.read_csv(str(cells.to_csv(tmp_path / "one.csv", index=False) or tmp_path / "one.csv"))
                typed.to_table(name)
                (folder / name).mkdir()
                for part, some in enumerate((typed.limit(1), typed.limit(99, 1))):
                    some.to_parquet(str(folder / name / f"part-{part}.parquet"))
    graph, _ = loaded(
        "omop",
        tmp_path / "cdm.duckdb" if form == "duckdb" else folder,
        **{"encoding": form} if form == "cp1252" else {},
    )
    assert contents(graph) == contents(loaded("omop", omop)[0])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("person.csv", None, "person does not exist"),
        ("death.csv", b"person_id,died\n1,2020-07-01\n", "death_date"),
        ("death.csv", b"person_id,death_date\n1,2020-07-01\n2,2020-07-01,x\n", r"Line: 3.*death\.csv"),
        ("death.csv", b"person_id,death_date\n1,2020-07-01\n1,2020-07-02\n", "duplicate id.*death_date"),
        ("death.csv", b"person_id,death_date\n1,soon\n", r"death\.csv row 1.*'soon' is not a date"),
        ("death.csv", b"person_id,death_date\n1,\xe9\n", "Set `encoding`"),
        ("death_2.csv", b"person_id,date\n", "only one has 'date'"),
        ("death.tsv", b"person_id\tdeath_date\n", "are the same table"),
    ],
)
def test_a_faulty_omop_folder_names_the_cause(omop, name, content, message):
    (omop / name).write_bytes(content) if content else (omop / name).unlink()
    with pytest.raises(gp.InputError, match=message):
        loaded("omop", omop)


def concept(*codings):
    return {"coding": [dict(zip(("system", "code", "display"), each, strict=False)) for each in codings]}


def fhir_resources(reference):
    def about(kind, id, **keys):
        return {"resourceType": kind, "id": id, "subject": {"reference": reference("Patient", "p")}, **keys}

    snomed, visit = ("http://snomed.info/sct", "111", "Sugar disease"), {"reference": reference("Encounter", "e")}
    rxnorm = concept(("http://www.nlm.nih.gov/research/umls/rxnorm", "222", "Willow"))
    pressure = [
        {"code": {"text": name}, "valueQuantity": {"value": value, "code": "mm[Hg]"}}
        for name, value in (("High", 120), ("Low", 80.5))
    ]
    return [
        {"resourceType": "Patient", "id": "p", "gender": "female", "birthDate": "1950", "deceasedBoolean": True},
        about("Encounter", "e", period={"start": "2020-05-30", "end": "2020-06-01T23:30:00-05:00"}),
        about("Condition", "1", code=concept(snomed, ("http://hl7.org/fhir/sid/icd-10", "E11.9")), encounter=visit),
        about("Condition", "2", code=concept(snomed), recordedDate="2020-01-02", onsetDateTime="1999-01-01"),
        about("Condition", "3", code={"text": "Gout"}, onsetDateTime="1999"),
        about("Condition", "4", code=concept(snomed), verificationStatus=concept(("", "refuted"))),
        {"resourceType": "Medication", "id": "m", "code": concept(("http://www.whocc.no/atc", "B01AC06"))},
        about("MedicationRequest", "1", medicationReference={"reference": reference("Medication", "m")}),
        about(
            "MedicationStatement", "2", medicationReference={"reference": "#c"}, contained=[{"id": "c", "code": rxnorm}]
        ),
        about("MedicationAdministration", "3", medicationCodeableConcept=rxnorm, status="not-done"),
        about("Observation", "1", code={"text": "Pressure"}, component=pressure),
        about("Observation", "2", code={"text": "CRP"}, valueQuantity={"value": 5, "comparator": "<", "unit": "mg/L"}),
        about("Procedure", "1", code=concept(snomed), period=[]),
    ]


def bundle(resources):
    entries = [{"fullUrl": f"urn:uuid:{each['resourceType']}-{each.get('id')}", "resource": each} for each in resources]
    return {"resourceType": "Bundle", "entry": entries}


@pytest.mark.parametrize("form", ["bulk", "bundle", "nested", "twice"])
def test_fhir(tmp_path, form):
    if form == "bulk":
        resources = fhir_resources(lambda kind, id: f"https://example.org/fhir/{kind}/{id}/_history/2")
        (tmp_path / "all.ndjson").write_text("\r\n".join(map(json.dumps, resources)), encoding="utf-8-sig")
    else:
        whole = bundle(fhir_resources(lambda kind, id: f"urn:uuid:{kind}-{id}"))
        for name in ["a.json", "b.json"][: 1 + (form == "twice")]:
            (tmp_path / name).write_text(json.dumps(bundle([whole]) if form == "nested" else whole, indent=2))
    graph, audit = loaded("fhir", tmp_path)
    assert rows(graph, schema.PATIENT, "id", "age", "died", "follow_up_days") == [("p", 70, True, None)]
    assert codes(graph, schema.HAS_DIAGNOSIS, "date", "stay") == {
        ("p", "icd10", "E11.9", date(2020, 6, 1), "e"),
        ("p", "snomed", "111", date(2020, 1, 2), None),
        ("p", "name", "gout", None, None),
    }
    assert codes(graph, schema.TAKES) == {("p", "atc", "B01AC06"), ("p", "rxnorm", "222")}
    assert rows(graph, schema.MEASURED, "value") == [(120,), (5,), (80.5,)]
    assert audit.set_aside[["line", "reason"]].to_numpy().tolist() == [
        ["Condition/4", "refuted"],
        ["MedicationAdministration/3", "not-done"],
    ]


def test_fhir_records_that_were_changed_merged_or_coded_twice(tmp_path):
    def about(kind, id, who="new", **keys):
        return {"resourceType": kind, "id": id, "subject": {"reference": f"Patient/{who}"}, **keys}

    icd, merged = "http://hl7.org/fhir/sid/icd-10", [{"type": "replaced-by", "other": {"reference": "Patient/new"}}]
    wrong = concept(("local", "x"), ("", "entered-in-error"))
    tests = [("1-1", "Creatinine"), ("1-1", "Creatinine, serum"), ("2-2", "Creatinine")]
    resources = [
        {"resourceType": "Patient", "id": "new"},
        {"resourceType": "Patient", "id": "old", "link": merged, "deceasedDateTime": "2020-01-01"},
        about("Condition", "1", "old", code=concept((icd, "E11.3"), (icd, "H36.0"))),
        about("Condition", "2", code=concept((icd, "C50.9")), meta={"versionId": "9"}),
        about("Condition", "2", code=concept((icd, "C50.9")), meta={"versionId": "10"}, verificationStatus=wrong),
        *(
            about("Observation", str(n), code=concept(("http://loinc.org", *test)), valueInteger=n)
            for n, test in enumerate(tests)
        ),
    ]
    (tmp_path / "a.ndjson").write_text("\n".join(map(json.dumps, resources)))
    graph, _ = loaded("fhir", tmp_path)
    assert rows(graph, schema.PATIENT, "id", "death_date") == [("new", date(2020, 1, 1))]
    assert codes(graph, schema.HAS_DIAGNOSIS) == {("new", "icd10", "E11.3"), ("new", "icd10", "H36.0")}
    assert {(name, value) for _, name, _, value in codes(graph, schema.MEASURED, "value")} == {
        ("Creatinine (1-1)", 0),
        ("Creatinine (1-1)", 1),
        ("Creatinine (2-2)", 2),
    }


def test_a_table_that_is_not_found_is_said_to_be(omop):
    (omop / "death.csv").rename(omop / "death_export.csv")
    with pytest.warns(UserWarning, match=r"death_export\.csv is not read"):
        graph, audit = loaded("omop", omop)
    assert "not found (death)" in repr(audit) and graph.patients()["died"].isna().all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"resourceType": "Patient", "id": "p"}\n{"resourceType": "Pat', r"Malformed JSON.*a\.ndjson"),
        ('{"resourceType": "Bundle", "entry": [{"resource": ' * 12 + "{}" + "}]}" * 12, "over 10 deep"),
        ('{"extension": ' * 100_000 + "1" + "}" * 100_000, "finds no patients"),
    ],
    ids=["cut short", "bundles", "extensions"],
)
def test_faulty_fhir_names_the_cause(tmp_path, text, message):
    (tmp_path / "a.ndjson").write_text(text)
    with pytest.raises(gp.InputError, match=message):
        loaded("fhir", tmp_path)


def own_study(folder, mapping):
    (folder / "data").mkdir()
    (folder / "data/people.csv").write_text("nr,dx\n007,i10\n008,\n")
    (folder / "drugs.csv").write_text("nr,atc\n008,A10\n")
    (folder / "own.sql").write_text("CREATE VIEW patients AS SELECT nr AS id FROM source.people;\n" + mapping)
    study = '[source]\nformat = "own.sql"\nfolder = "data"\n[drugs]\nfile = "drugs.csv"\npatient = "nr"\ncode = "atc"'
    (folder / "study.toml").write_text(study)
    return folder / "study.toml"


def test_a_mapping_of_ones_own_beside_a_plain_table(embedded, tmp_path):
    gp.load_study(
        own_study(tmp_path, "CREATE VIEW diagnoses AS SELECT nr AS patient, dx AS code FROM source.people"), embedded
    )
    assert codes(embedded, schema.HAS_DIAGNOSIS) | codes(embedded, schema.TAKES) == {
        ("007", "icd10", "I10"),
        ("008", "atc", "A10"),
    }


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("CREATE VIEW diagnoses AS SELECT nr AS patient, dx AS cod FROM source.people", "Did you mean 'code'"),
        ("CREATE VIEW diagnoses AS SELECT nr AS patient FROM source.people", "lacks a column. code"),
        ("CREATE VIEW diagnoses AS FROM read_csv('FOLDER/drugs.csv')", "disabled"),
        ("COPY patients TO 'FOLDER/data/people.csv'", "may only CREATE"),
        ("CREATE VIEW diagnosis AS SELECT 1", "no 'diagnoses'"),
        ("CREATE VIEW diagnoses AS SELECT nr AS patient, dx AS code, false AS set_aside FROM source.people", "reason"),
        ("CREATE VIEUW", "syntax error"),
    ],
)
def test_a_faulty_mapping_names_the_cause(embedded, tmp_path, mapping, message):
    with pytest.raises(gp.InputError, match=message):
        gp.load_study(own_study(tmp_path, mapping.replace("FOLDER", str(tmp_path))), embedded)
