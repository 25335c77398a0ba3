// Patients who start a drug after a diagnosis
// The drug's first date is on or after the diagnosis's first date. Events with no date are left out.
// $diagnosis: a code, such as E11.9, E11 or E10-E14
// $drug: an ATC code of any level, such as C10 or C10AA01
// $days = 365: the longest gap
MATCH (:Diagnosis {code: $diagnosis})<-[:IS_A*0..]-()<-[has:HAS_DIAGNOSIS]-(p:Patient)
WITH p, min(has.date) AS diagnosed
MATCH (p)-[takes:TAKES]->()-[:IS_A*0..]->(:Drug {code: $drug})
WITH p, diagnosed, min(takes.date) AS started
WITH p, diagnosed, started, duration.inDays(diagnosed, started).days AS days
WHERE 0 <= days <= $days
RETURN p.id AS id, diagnosed, started, days
ORDER BY id
