// A patient's risks
// Each comes from a model that was fitted without this patient. `event` is what happened, where that is known.
// $id: a patient's id
MATCH (p:Patient {id: $id})-[risk:AT_RISK_OF]->(o:Outcome)
OPTIONAL MATCH (p)-[seen:OBSERVED]->(o)
RETURN risk.run AS run, o.name AS outcome, risk.model AS model, risk.probability AS probability, seen.event AS event
ORDER BY run, outcome, model
