// Phenotypes, and what sets them apart
// The four largest phenotypes (orange) of one view of codes, each with the three diagnoses (blue) or drugs (green) that most exceed their usual prevalence.
MATCH (f:Phenotype)-[:ENRICHED_FOR]->()
MATCH (m:Model {run: f.run, view: f.view, method: f.method, kind: 'method'})
WITH f AS first ORDER BY f.run, m.position LIMIT 1
MATCH (f:Phenotype {run: first.run, view: first.view, method: first.method})
WHERE EXISTS { (f)-[:ENRICHED_FOR]->() }
WITH f ORDER BY f.size DESC LIMIT 4
CALL (f) {
  MATCH path = (f)-[e:ENRICHED_FOR]->()
  RETURN path ORDER BY e.prevalence - e.prevalence / e.lift DESC LIMIT 3
}
RETURN path
