// The patients at highest risk
// Each risk comes from a model that was fitted without that patient. `event` is what happened, where that is known.
// $run: the name of a run
// $outcome: the name of an outcome
// $limit = 25: the most rows
MATCH (o:Outcome {name: $outcome})<-[risk:AT_RISK_OF {run: $run}]-(p:Patient)
WITH o, p, risk ORDER BY risk.probability DESC, p.id LIMIT $limit
OPTIONAL MATCH (p)-[seen:OBSERVED]->(o)
RETURN p.id AS id, risk.probability AS probability, risk.model AS model, seen.event AS event
ORDER BY probability DESC, id
