-- OMOP CDM 5.3 and 5.4. It uses only columns that both have.

-- A source may lack these.
CREATE TABLE IF NOT EXISTS source.concept (
    concept_id TEXT, concept_name TEXT, vocabulary_id TEXT, concept_class_id TEXT, concept_code TEXT);
CREATE TABLE IF NOT EXISTS source.concept_ancestor (ancestor_concept_id TEXT, descendant_concept_id TEXT);
CREATE TABLE IF NOT EXISTS source.death (origin TEXT, person_id TEXT, death_date TEXT);
CREATE TABLE IF NOT EXISTS source.visit_occurrence (origin TEXT, person_id TEXT, visit_end_date TEXT);
CREATE TABLE IF NOT EXISTS source.observation_period (origin TEXT, person_id TEXT, observation_period_end_date TEXT);
CREATE TABLE IF NOT EXISTS source.condition_occurrence (
    origin TEXT, person_id TEXT, condition_concept_id TEXT, condition_start_date TEXT, visit_occurrence_id TEXT,
    condition_source_value TEXT, condition_source_concept_id TEXT, condition_status_concept_id TEXT);
CREATE TABLE IF NOT EXISTS source.drug_exposure (
    origin TEXT, person_id TEXT, drug_concept_id TEXT, drug_exposure_start_date TEXT, visit_occurrence_id TEXT,
    drug_source_value TEXT, drug_source_concept_id TEXT);
CREATE TABLE IF NOT EXISTS source.measurement (
    origin TEXT, person_id TEXT, measurement_concept_id TEXT, measurement_date TEXT, measurement_datetime TEXT,
    value_as_number TEXT, unit_concept_id TEXT, unit_source_value TEXT, measurement_source_value TEXT);

CREATE TABLE concepts AS
SELECT DISTINCT concept_id AS id, concept_name AS name, lower(vocabulary_id) AS system, concept_class_id AS class,
    concept_code AS code
FROM source.concept WHERE concept_id <> '0';

CREATE VIEW patients AS
SELECT concat_ws(' and ', person.origin, death.origin) AS origin, person_id AS id, person_source_value AS source_id,
    CASE gender_concept_id WHEN '8532' THEN 'female' WHEN '8507' THEN 'male' END AS sex, year_of_birth AS birth_year,
    try(make_date(year_of_birth::INT, month_of_birth::INT, day_of_birth::INT)) AS birth_date,
    CASE WHEN EXISTS (FROM source.death) THEN death.person_id IS NOT NULL END AS died, death_date
FROM source.person LEFT JOIN source.death USING (person_id);

CREATE VIEW contacts AS
SELECT origin, person_id AS patient, visit_end_date AS date, true AS is_visit FROM source.visit_occurrence
UNION ALL SELECT origin, person_id, observation_period_end_date, false FROM source.observation_period;

-- With no source concept in the vocabulary, a source value is ICD if an edition lists it. Codes that both ICD-9 and
-- ICD-10 list, such as E8881, follow the others of their visit. ICD-10 is the edition that lists more of the codes.
CREATE VIEW diagnoses AS
WITH conditions AS (
    SELECT condition.*, own.system AS own_system, own.code AS own_code, own.name AS own_name,
        CASE WHEN own.id IS NULL THEN upper(condition_source_value) END AS spelling
    FROM source.condition_occurrence AS condition LEFT JOIN concepts AS own ON own.id = condition_source_concept_id
), edition AS (
    SELECT system FROM icd_codes WHERE system <> 'icd9cm' AND code IN (SELECT spelling FROM conditions)
    GROUP BY system ORDER BY count(*) DESC, system LIMIT 1
), listed AS (
    SELECT *, sum(in_10::INT - in_9::INT) OVER (PARTITION BY person_id, visit_occurrence_id) AS leaning
    FROM conditions LEFT JOIN (
        SELECT code AS spelling, bool_or(system = 'icd9cm') AS in_9, bool_or(system <> 'icd9cm') AS in_10
        FROM icd_codes GROUP BY ALL
    ) USING (spelling)
), told AS (
    SELECT *, CASE
        WHEN own_system IN ('icd9cm', 'icd10', 'icd10cm') THEN own_system
        WHEN own_system IN ('icd10gm', 'icd10cn', 'cim10', 'kcd7') THEN 'icd10'
        WHEN in_9 AND (NOT in_10 OR leaning < 0) THEN 'icd9cm'
        WHEN in_10 AND (NOT in_9 OR leaning > 0) THEN (FROM edition)
    END AS icd FROM listed
)
SELECT origin, person_id AS patient, coalesce(icd, standard.system, 'omop') AS system,
    if(icd IS NULL, coalesce(standard.code, nullif(condition_concept_id, '0')), coalesce(own_code, condition_source_value)) AS code,
    if(icd IS NULL, coalesce(standard.name, own_name, condition_source_value), own_name) AS name,
    condition_start_date AS date, visit_occurrence_id AS stay, condition_status_concept_id = '32902' AS is_primary
FROM told LEFT JOIN concepts AS standard ON standard.id = condition_concept_id;

-- An ingredient lies beneath the ATC codes of all its routes and mixtures, so it gets one only if it has just one.
CREATE VIEW drugs AS
WITH classes AS (
    SELECT descendant_concept_id AS id, string_agg(DISTINCT code, ';' ORDER BY code) AS codes
    FROM source.concept_ancestor JOIN concepts ON id = ancestor_concept_id WHERE class = 'ATC 5th' GROUP BY ALL
)
SELECT origin, person_id AS patient, drug_exposure_start_date AS date, visit_occurrence_id AS stay,
    coalesce(standard.name, own.name, drug_source_value) AS name, unnest(CASE
        WHEN own.system = 'atc' THEN {system: 'atc', code: own.code}
        WHEN codes NOT LIKE '%;%' OR (codes IS NOT NULL AND standard.class NOT SIMILAR TO '.*(Ingredient|Drug Comp)')
            THEN {system: 'atc', code: codes}
        ELSE {system: coalesce(standard.system, 'omop'), code: coalesce(standard.code, nullif(drug_concept_id, '0'))}
    END)
FROM source.drug_exposure
LEFT JOIN concepts AS standard ON standard.id = drug_concept_id
LEFT JOIN concepts AS own ON own.id = drug_source_concept_id
LEFT JOIN classes ON classes.id = drug_concept_id;

CREATE VIEW drug_titles AS SELECT code, name FROM concepts WHERE system = 'atc';

CREATE VIEW measurements AS
SELECT origin, person_id AS patient, value_as_number AS value, coalesce(measurement_datetime, measurement_date) AS date,
    coalesce(test.name, 'concept ' || nullif(measurement_concept_id, '0'), measurement_source_value) AS name,
    coalesce(units.code, unit_source_value, 'concept ' || nullif(unit_concept_id, '0')) AS unit
FROM source.measurement
LEFT JOIN concepts AS test ON test.id = measurement_concept_id
LEFT JOIN concepts AS units ON units.id = unit_concept_id;
