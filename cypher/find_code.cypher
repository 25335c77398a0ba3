// Find a code by its name
// Diagnoses and drugs whose name or code holds some text, with the patients at or beneath each.
// $text: in any case
// $limit = 25: the most rows
MATCH (code:Diagnosis|Drug)
WHERE toLower(code.code + ' ' + code.name) CONTAINS toLower($text)
MATCH (code)<-[:IS_A*0..]-()<-[:HAS_DIAGNOSIS|TAKES]-(p:Patient)
RETURN code.system AS system, code.code AS code, code.name AS name, count(DISTINCT p) AS patients
ORDER BY patients DESC, code
LIMIT $limit
