// Patients with one diagnosis and later another
// The second's first date is after the first's. Events with no date are left out.
// $diagnosis: a code, such as E11.9, E11 or E10-E14
// $later_diagnosis: the code that follows it
// $days = 365: the longest gap
MATCH (:Diagnosis {code: $diagnosis})<-[:IS_A*0..]-()<-[has:HAS_DIAGNOSIS]-(p:Patient)
WITH p, min(has.date) AS first_date
MATCH (p)-[has:HAS_DIAGNOSIS]->()-[:IS_A*0..]->(:Diagnosis {code: $later_diagnosis})
WITH p, first_date, min(has.date) AS later_date
WITH p, first_date, later_date, duration.inDays(first_date, later_date).days AS days
WHERE 0 < days <= $days
RETURN p.id AS id, first_date, later_date, days
ORDER BY id
