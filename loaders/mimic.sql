-- MIMIC-IV: the hosp module, and the icu module's intake.

-- A folder may lack these.
CREATE TABLE IF NOT EXISTS source.prescriptions (origin TEXT, subject_id TEXT, hadm_id TEXT, starttime TEXT, drug TEXT);
CREATE TABLE IF NOT EXISTS source.labevents (
    origin TEXT, subject_id TEXT, itemid TEXT, charttime TEXT, value TEXT, valuenum TEXT, valueuom TEXT);
CREATE TABLE IF NOT EXISTS source.d_labitems (itemid TEXT, label TEXT, fluid TEXT);
CREATE TABLE IF NOT EXISTS source.omr (origin TEXT, subject_id TEXT, chartdate TEXT, result_name TEXT, result_value TEXT);
CREATE TABLE IF NOT EXISTS source.ingredientevents (
    origin TEXT, subject_id TEXT, starttime TEXT, itemid TEXT, amount TEXT, amountuom TEXT, statusdescription TEXT);
CREATE TABLE IF NOT EXISTS source.d_items (itemid TEXT, label TEXT);

CREATE VIEW patients AS
SELECT origin, subject_id AS id, CASE gender WHEN 'F' THEN 'female' WHEN 'M' THEN 'male' END AS sex,
    anchor_year::INT - anchor_age::INT AS birth_year, dod IS NOT NULL AS died, dod AS death_date
FROM source.patients;

-- Deaths are known for a year after the last discharge, so survivors are followed that long.
CREATE VIEW contacts AS
SELECT origin, subject_id AS patient, unnest([dischtime::DATE, dischtime::DATE + 365]) AS date FROM source.admissions;

-- Diagnoses are coded at discharge.
CREATE VIEW diagnoses AS
SELECT coded.origin, coded.subject_id AS patient, icd_code AS code, 'icd' || icd_version || 'cm' AS system,
    dischtime AS date, hadm_id AS stay, seq_num = '1' AS is_primary
FROM source.diagnoses_icd AS coded LEFT JOIN source.admissions USING (hadm_id);

-- By name: an NDC tells packages apart, not drugs.
CREATE VIEW drugs AS
SELECT origin, subject_id AS patient, drug AS name, starttime AS date, hadm_id AS stay FROM source.prescriptions;

CREATE VIEW measurements AS
SELECT results.origin, subject_id AS patient,
    coalesce(label || if(lower(fluid) = 'blood', '', ', ' || fluid), 'item ' || itemid) AS name,
    coalesce(valuenum, regexp_extract(value, '^[<>]=? ?\d+(\.\d+)?$').nullif('')) AS value, valueuom AS unit,
    charttime AS date
FROM source.labevents AS results LEFT JOIN source.d_labitems USING (itemid)
UNION ALL
SELECT origin, subject_id,
    result_name || unnest(if(result_value LIKE '%/%', [', systolic', ', diastolic'], [''])),
    regexp_extract(unnest(string_split(coalesce(result_value, ''), '/')[:2]), '^\d+(\.\d+)?$'), NULL, chartdate
FROM source.omr;

-- An infusion counts on the day that it began.
CREATE VIEW nutrition AS
SELECT given.origin, subject_id AS patient, starttime AS date, amount,
    coalesce(label, 'item ' || itemid) || coalesce(' (' || lower(amountuom) || ')', '') AS nutrient,
    CASE WHEN statusdescription = 'Rewritten' THEN 'rewritten' WHEN amount LIKE '-%' THEN 'negative amount' END AS set_aside
FROM source.ingredientevents AS given LEFT JOIN source.d_items USING (itemid);
