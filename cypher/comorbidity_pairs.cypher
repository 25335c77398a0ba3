// Diagnoses that come together
// The pairs with the most patients beyond what chance would give, over the whole graph and at any dates.
// $level = "category": of the diagnoses; or subcategory, block or chapter
// $least = 5: the fewest patients that a row needs
// $limit = 25: the most rows
MATCH (p:Patient)
WITH COLLECT {
  MATCH (p)-[:HAS_DIAGNOSIS]->(recorded)-[:IS_A*0..]->(code)
  WHERE code.level IS NULL OR code.level = $level OR (code = recorded AND $level = 'subcategory')
  RETURN DISTINCT code ORDER BY code.code
} AS codes
UNWIND range(0, size(codes) - 1) AS i
UNWIND codes[i..] AS other
// A code's pair with itself counts the patients who have it.
WITH codes[i] AS code, other, count(*) AS patients
WHERE patients >= $least
WITH code, max(patients) AS holders, collect([other, patients]) AS pairs
UNWIND pairs AS pair
WITH pair[0] AS other, max(CASE WHEN code = pair[0] THEN holders END) AS other_holders,
     collect({code: code, holders: holders, patients: pair[1]}) AS pairs, COUNT { (:Patient) } AS everyone
UNWIND [pair IN pairs WHERE pair.code <> other] AS pair
WITH pair.code AS code, other, pair.patients AS patients, 1.0 * pair.holders * other_holders / everyone AS expected
RETURN code.code AS code, code.name AS name, other.code AS other_code, other.name AS other_name,
       patients, expected, patients / expected AS lift
ORDER BY round(patients - expected, 6) DESC, code, other_code
LIMIT $limit
