// The risk of an outcome in each phenotype
// The risk at the horizon, which allows for censoring and competing events (Aalen-Johansen).
// $run: the name of a run
// $view: the name of a view
// $method: the name of a method
// $outcome: the name of an outcome
MATCH (:Run {name: $run})-[:SCORED]->(o:Outcome {name: $outcome})
WITH DISTINCT o
MATCH (f:Phenotype {run: $run, view: $view, method: $method})<-[:MEMBER_OF]-(p:Patient)
UNWIND [(p)-[seen:OBSERVED]->(each) WHERE each = o | seen] AS seen
WITH f, seen.time AS time, count(*) AS leaving, count(seen.event) AS known, sum(toInteger(seen.event)) AS events
ORDER BY time
WITH f, collect({leaving: leaving, known: known, events: events}) AS steps,
     sum(leaving) AS patients, sum(events) AS events, sum(leaving - known) AS censored
WITH f, patients, events, censored, last(steps) AS final,
     reduce(now = {followed: patients, free: 1.0, risk: 0.0}, step IN steps | {
       followed: now.followed - step.leaving,
       free: now.free * (now.followed - step.known) / now.followed,
       risk: now.risk + now.free * step.events / now.followed
     }).risk AS risk
// There is no estimate where follow-up stops short of the horizon.
RETURN f.phenotype AS phenotype, f.name AS name, patients, events, censored,
       CASE WHEN final.known = final.leaving THEN risk END AS risk
ORDER BY coalesce(risk, -1) DESC, phenotype
