// Patients like this one, and why
// The nearest in a view, with the diagnoses and drugs that they share. For a view of columns, see compare_patients.
// $id: a patient's id
// $view: the name of a view
// $level = "category": of the diagnoses; or subcategory, block or chapter
// $drug_level = 4: the ATC level, from 1 to 5. A drug with no ATC code stands for itself.
// $limit = 25: the most rows
MATCH (p:Patient {id: $id})
// Each patient's own list: a pattern through the code nodes would visit everyone who has them.
WITH p, COLLECT {
  MATCH (p)-[:HAS_DIAGNOSIS|TAKES]->(recorded)-[:IS_A*0..]->(code)
  WHERE code.level IS NULL OR code.level IN [$level, $drug_level]
     OR (code = recorded AND code:Diagnosis AND $level = 'subcategory')
  RETURN DISTINCT code ORDER BY code.code
} AS own
MATCH (p)-[similar:SIMILAR_TO {view: $view}]->(other)
WITH own, other, similar.score AS score ORDER BY score DESC, other.id LIMIT $limit
WITH own, other, score, [(other)-[:HAS_DIAGNOSIS|TAKES]->()-[:IS_A*0..]->(code) | code] AS theirs
RETURN other.id AS id, score,
       [code IN own WHERE code:Diagnosis AND code IN theirs | code.code] AS shared_diagnoses,
       [code IN own WHERE code:Drug AND code IN theirs | code.code] AS shared_drugs
ORDER BY score DESC, id
