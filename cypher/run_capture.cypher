// The share of events that each budget captures
// For each model of a run's targeting, on its test patients. `difference` is from the baseline.
// $run: the name of a run
MATCH (:Run {name: $run})-[c:CAPTURED]->(o:Outcome)
RETURN o.name AS outcome, c.budget AS budget, c.model AS model, c.chosen AS chosen, c.captured AS captured,
       c.low AS low, c.high AS high, c.difference AS difference, c.ppv AS ppv
ORDER BY budget, captured DESC, model
