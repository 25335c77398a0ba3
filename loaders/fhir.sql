-- FHIR R4: bulk NDJSON, bundles and single resources.

CREATE MACRO shape() AS replace('{
    "resourceType": "TEXT", "id": "TEXT", "status": "TEXT", "identifier": [{"system": "TEXT", "value": "TEXT"}],
    "meta": {"versionId": "BIGINT", "lastUpdated": "TEXT"}, "link": [{"type": "TEXT", "other": {"reference": "TEXT"}}],
    "intent": "TEXT", "dateAsserted": "TEXT", "onsetPeriod": {"start": "TEXT"},
    "gender": "TEXT", "birthDate": "TEXT", "deceasedDateTime": "TEXT", "deceasedBoolean": "BOOLEAN",
    "subject": {"reference": "TEXT", "identifier": {"value": "TEXT"}},
    "encounter": {"reference": "TEXT"}, "context": {"reference": "TEXT"},
    "period": {"start": "TEXT", "end": "TEXT"}, "code": CONCEPT, "verificationStatus": CONCEPT,
    "recordedDate": "TEXT", "onsetDateTime": "TEXT", "authoredOn": "TEXT", "whenHandedOver": "TEXT",
    "effectiveDateTime": "TEXT", "effectiveInstant": "TEXT", "effectivePeriod": {"start": "TEXT"}, "doNotPerform": "BOOLEAN",
    "medicationCodeableConcept": CONCEPT, "medicationReference": {"reference": "TEXT", "display": "TEXT"},
    "contained": [{"id": "TEXT", "code": CONCEPT}], "valueInteger": "TEXT",
    "valueQuantity": {"value": "TEXT", "comparator": "TEXT", "code": "TEXT", "unit": "TEXT"},
    "component": [{"code": CONCEPT, "valueQuantity": {"value": "TEXT", "comparator": "TEXT", "code": "TEXT", "unit": "TEXT"}}]
}', 'CONCEPT', '{"text": "TEXT", "coding": [{"system": "TEXT", "code": "TEXT", "display": "TEXT"}]}');

CREATE TABLE resources AS
WITH RECURSIVE unpacked(url, document, depth) AS (
    SELECT NULL::TEXT, json, 0 FROM source.json
    UNION ALL
    SELECT entry ->> 'fullUrl', entry -> 'resource', if(depth < 10, depth + 1, error('Bundles lie over 10 deep.'))
    FROM (SELECT unnest(document -> '$.entry[*]') AS entry, depth FROM unpacked WHERE (document ->> 'resourceType') = 'Bundle')
)
SELECT DISTINCT *, resourceType || '/' || coalesce(id, url, '') AS origin  -- bundles repeat what they share
FROM (SELECT url, unnest(json_transform(document, shape())) FROM unpacked)
WHERE resourceType SIMILAR TO 'Patient|Encounter|Condition|Observation|Medication.*'
QUALIFY rank() OVER (PARTITION BY origin, subject ORDER BY meta.versionId DESC, meta.lastUpdated DESC) = 1;

-- A reference is a bundle's address for a resource, or ends in its type and id, and perhaps a version.
CREATE MACRO target(reference) AS regexp_replace(reference, '^(?:.*/)?([A-Z]\w+/[^/]+?)(?:/_history/[^/]+)?$', '\1');
CREATE VIEW addresses AS
SELECT DISTINCT ON (address) * FROM (SELECT unnest([origin, target(url)]) AS address, * FROM resources
    WHERE resourceType IN ('Patient', 'Encounter', 'Medication')) ORDER BY address, origin, period, code;

CREATE MACRO day(moment) AS CASE WHEN moment NOT SIMILAR TO '\d{4}(-\d\d)?' THEN moment END;  -- a month is no day
CREATE MACRO system_of(uri) AS CASE
    WHEN regexp_matches(uri, '(?i)icd-?9|113883\.6\.103$') THEN 'icd9cm'
    WHEN regexp_matches(uri, '(?i)icd-?10-?cm|mimic.*icd10|113883\.6\.90$') THEN 'icd10cm'
    WHEN regexp_matches(uri, '(?i)icd-?10-?am') THEN 'icd10am'
    WHEN regexp_matches(uri, '(?i)icd-?10|113883\.6\.3$') THEN 'icd10'
    WHEN regexp_matches(uri, '(?i)\batc\b|113883\.6\.73$') THEN 'atc'
    WHEN regexp_matches(uri, '(?i)snomed|113883\.6\.96$') THEN 'snomed'
    WHEN regexp_matches(uri, '(?i)rxnorm|113883\.6\.88$') THEN 'rxnorm'
    WHEN uri = 'http://loinc.org' THEN 'loinc'
END;
-- Of a concept's codings, the one whose system comes first in this list.
CREATE MACRO best(concept) AS list_sort([{
    rank: list_position(['icd10cm', 'icd10am', 'icd10', 'icd9cm', 'atc', 'rxnorm', 'loinc', 'snomed'], system_of(c.system)),
    system: coalesce(system_of(c.system), c.system, 'local'), code: c.code, display: c.display
} for c in concept.coding if c.code IS NOT NULL])[1];
CREATE MACRO voided(status) AS CASE WHEN status IN ('entered-in-error', 'refuted', 'differential', 'proposal', 'cancelled', 'not-done', 'not-taken', 'declined', 'draft') THEN status END;

-- A patient with exactly one identifier, which nobody else has, goes by it, as in the hospital's other files.
CREATE TABLE records AS
SELECT *, if(len(identifier) = 1 AND count(DISTINCT origin) OVER (PARTITION BY identifier[1].value) = 1,
    identifier[1].value, NULL).coalesce(id, url) AS own_id
FROM resources WHERE resourceType = 'Patient';
CREATE TABLE persons AS
SELECT own.*, coalesce(later.own_id, own.own_id) AS known_as FROM records AS own
LEFT JOIN (SELECT DISTINCT unnest([origin, target(url)]) AS address, own_id FROM records) AS later
    ON later.address = target([l.other.reference for l in own.link if l.type = 'replaced-by'][1]);

CREATE VIEW events AS
SELECT event.*, coalesce(who.known_as, event.subject.reference, event.subject.identifier.value, 'no subject') AS patient,
    coalesce(visit.id, target(coalesce(event.encounter.reference, event.context.reference))) AS stay,
    coalesce(visit.period."end", visit.period.start) AS stay_end
FROM resources AS event
LEFT JOIN (SELECT DISTINCT unnest([origin, target(url)]) AS address, known_as FROM persons) AS who
    ON who.address = target(event.subject.reference)
LEFT JOIN addresses AS visit ON visit.address = target(coalesce(event.encounter.reference, event.context.reference));

CREATE VIEW patients AS
SELECT origin, known_as AS id, nullif(gender, 'unknown') AS sex, birthDate[:4] AS birth_year, day(birthDate) AS birth_date,
    bool_or(deceasedDateTime IS NOT NULL OR coalesce(deceasedBoolean, false)) OVER person AS died,
    coalesce(day(deceasedDateTime), min(day(deceasedDateTime)) OVER person) AS death_date,
    CASE WHEN known_as <> own_id THEN 'replaced by another record' END AS set_aside
FROM persons WINDOW person AS (PARTITION BY known_as);

CREATE VIEW contacts AS
SELECT origin, patient, day(coalesce(period."end", period.start)) AS date
FROM events WHERE resourceType = 'Encounter' AND voided(status) IS NULL AND status IS DISTINCT FROM 'planned';

-- A diagnosis is dated by when it became known, as its onset may be told long afterwards.
CREATE VIEW diagnoses AS
SELECT origin, patient, coding.system, coalesce(coding.display, events.code.text) AS name, stay,
    coalesce(array_to_string([c.code for c in events.code.coding if system_of(c.system) = coding.system], ';').nullif(''), coding.code) AS code,
    coalesce(day(recordedDate), day(stay_end), day(onsetDateTime), day(onsetPeriod.start)) AS date,
    list_min([voided(c.code) for c in verificationStatus.coding]) AS set_aside
FROM (SELECT *, best(code) AS coding FROM events WHERE resourceType = 'Condition') AS events;

CREATE VIEW medications AS
SELECT event.*, [i.value for i in drug.identifier if i.system LIKE '%name'][1] AS label, coalesce(
    event.medicationCodeableConcept, drug.code,
    [c.code for c in event.contained if '#' || c.id = event.medicationReference.reference][1]) AS concept
FROM events AS event LEFT JOIN addresses AS drug ON drug.address = target(event.medicationReference.reference)
WHERE event.resourceType SIMILAR TO 'Medication(Request|Statement|Administration|Dispense)';

-- A drug with only a local code goes by its name, where it has one.
CREATE VIEW drugs AS
SELECT origin, patient, stay, coding.system,
    coalesce(coding.display, concept.text, medicationReference.display, label, if(coding.system LIKE '%name', coding.code, NULL)) AS name,
    if(coding.rank IS NULL AND name IS NOT NULL, NULL, coding.code) AS code,
    day(coalesce(effectiveDateTime, effectivePeriod.start, whenHandedOver, authoredOn, dateAsserted)) AS date,
    CASE WHEN doNotPerform THEN 'not to be given' WHEN concept IS NULL AND name IS NULL THEN 'its Medication is not in the files'
        ELSE coalesce(voided(status), voided(intent)) END AS set_aside
FROM (SELECT *, best(concept) AS coding FROM medications);

-- A row for the observation's own value, or for each of its components.
CREATE TABLE results AS
SELECT origin, patient, status, day(coalesce(effectiveDateTime, effectiveInstant, effectivePeriod.start)) AS date,
    part.code.text, best(part.code) AS coding, part.valueQuantity AS quantity, valueInteger
FROM (
    SELECT *, unnest(coalesce(component, []) || if(valueQuantity IS NULL AND valueInteger IS NULL AND len(component) > 0,
        [], [{code: code, valueQuantity: valueQuantity}])) AS part
    FROM events WHERE resourceType = 'Observation'
);

-- A test is its code, however that is displayed. Where two codes have one name, the name gets the code.
CREATE VIEW measurements AS
WITH tests AS (
    SELECT coding.system, coding.code, coalesce(min(coding.display), min(text), coding.code) AS title
    FROM results WHERE coding IS NOT NULL GROUP BY coding.system, coding.code
)
SELECT origin, patient, date, coalesce(name, text) AS name, voided(status) AS set_aside,
    concat(quantity.comparator, coalesce(quantity.value, valueInteger)) AS value, coalesce(quantity.code, quantity.unit) AS unit
FROM results LEFT JOIN (
    SELECT *, if(count(*) OVER (PARTITION BY lower(title)) = 1, title, title || ' (' || code || ')') AS name FROM tests
) AS test ON (test.system, test.code) = (coding.system, coding.code);
