// Patients like this one
// A patient of uncertain phenotype, the eight most similar patients, and the phenotype of each.
MATCH (m:Model {kind: 'method'})
WITH m ORDER BY m.run, m.position LIMIT 1
MATCH own = (p:Patient)-[member:MEMBER_OF]->(:Phenotype {run: m.run, view: m.view, method: m.method})
WHERE EXISTS { (p)-[:SIMILAR_TO {view: m.view}]->() }
WITH m, p, own ORDER BY member.confidence, p.id LIMIT 1
MATCH near = (p)-[s:SIMILAR_TO {view: m.view}]->()-[:MEMBER_OF]->(:Phenotype {run: m.run, view: m.view, method: m.method})
RETURN own, near ORDER BY s.score DESC LIMIT 8
