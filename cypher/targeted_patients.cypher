// The test patients whom a budget would reach
// By the model that targeting chose. `top` is the least budget that covers the patient and all with as high a risk.
// $run: the name of a run
// $percent = 5: the budget, in percent of the patients
MATCH (:Run {name: $run})-[:CAPTURED]->(o:Outcome)
WITH DISTINCT o
MATCH (o)<-[risk:AT_RISK_OF {run: $run}]-(p:Patient) WHERE risk.top <= $percent / 100.0
OPTIONAL MATCH (p)-[seen:OBSERVED]->(o)
RETURN p.id AS id, risk.probability AS probability, risk.top AS top, seen.event AS event
ORDER BY top, id
