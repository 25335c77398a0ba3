// How a run was made
// Its seed, versions, input and settings, and those of each view, method and outcome.
// $run: the name of a run
MATCH (r:Run {name: $run})
UNWIND [key IN ['stored', 'seed', 'versions', 'fingerprint', 'parameters'] | ['run', key, toString(r[key])]]
     + COLLECT { MATCH (r)<-[:FITTED_BY]-(m:Model {kind: 'method'}) RETURN ['method', m.name, m.parameters] ORDER BY m.position }
     + COLLECT { MATCH (r)-[used:USED]->(v) WHERE used.verdict IS NOT NULL RETURN ['verdict', v.name, used.verdict] ORDER BY v.name }
     + COLLECT { MATCH (r)-[:SCORED]->(o) WITH DISTINCT o RETURN ['outcome', o.name, o.definition] ORDER BY o.name } AS row
RETURN row[0] AS part, row[1] AS name, row[2] AS value
