// One patient
// A patient (grey) with their diagnoses, drugs and feeding. For another, replace the first three lines with MATCH (p:Patient {id: '...'}).
MATCH (p:Patient)
WITH p LIMIT 200
WITH p ORDER BY abs(COUNT { (p)-[:HAS_DIAGNOSIS]->() } - 5) + abs(COUNT { (p)-[:TAKES]->() } - 5), p.id LIMIT 1
OPTIONAL MATCH path = (p)-[:HAS_DIAGNOSIS|TAKES|RECEIVED]->(item)
WITH p, item, head(collect(path)) AS path
RETURN p, path LIMIT 40
