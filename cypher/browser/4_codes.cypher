// Codes and their classes
// The four commonest diagnoses, each with its category, block and chapter. IS_A*0.. finds everything beneath a code.
MATCH (d:Diagnosis)
WITH d ORDER BY COUNT { (d)<-[:HAS_DIAGNOSIS]-() } DESC, d.code LIMIT 4
MATCH path = (d)-[:IS_A*0..]->()
RETURN path
