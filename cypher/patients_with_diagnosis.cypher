// Patients with a diagnosis
// Everyone with that code or any code beneath it.
// $diagnosis: a code, such as E11.9, E11 or E10-E14
MATCH (:Diagnosis {code: $diagnosis})<-[:IS_A*0..]-(code)<-[has:HAS_DIAGNOSIS]-(p:Patient)
WITH p, code.code AS code, has.date AS date ORDER BY code
RETURN p.id AS id, collect(DISTINCT code) AS codes, min(date) AS first_date
ORDER BY id
