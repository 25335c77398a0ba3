// Runs
// Each run (black), the views that it used (yellow) and the outcomes that it scored (red). Click one for its settings.
MATCH (r:Run)
OPTIONAL MATCH path = (r)-[:USED|SCORED]->(part)
WITH r, part, head(collect(path)) AS path
RETURN r, path LIMIT 60
