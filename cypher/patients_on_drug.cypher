// Patients on a drug
// Everyone who takes that drug or any drug of that class.
// $drug: an ATC code of any level, such as C10 or C10AA01
MATCH (:Drug {code: $drug})<-[:IS_A*0..]-(drug)<-[takes:TAKES]-(p:Patient)
WITH p, drug.code AS code, takes.date AS date ORDER BY code
RETURN p.id AS id, collect(DISTINCT code) AS codes, min(date) AS first_date
ORDER BY id
