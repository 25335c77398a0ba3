// Patients between two phenotypes
// Those whose nearest patients are most evenly split between their own phenotype and one other.
// $run: the name of a run
// $view: the name of a view
// $method: the name of a method
// $limit = 25: the most rows
MATCH (:Run {name: $run})-[used:USED]->(view:View {name: $view})
// A later run may have replaced the view's edges with its own.
WHERE used.fingerprint = coalesce(view.fingerprint, used.fingerprint)
MATCH (f:Phenotype {run: $run, view: $view, method: $method})<-[:MEMBER_OF]-(p:Patient)
CALL (p, f) {
  MATCH (p)-[:SIMILAR_TO {view: $view}]->()-[:MEMBER_OF]->(other)
  WHERE other.run = $run AND other.view = $view AND other.method = $method
  WITH other, count(*) AS neighbours ORDER BY neighbours DESC, other.phenotype
  RETURN sum(CASE WHEN other = f THEN neighbours END) AS in_own,
         head(collect(CASE WHEN other <> f THEN [other.phenotype, neighbours] END)) AS rival
}
WITH p, f, in_own, rival[0] AS other_phenotype, rival[1] AS in_other
WHERE in_own > 0 AND in_other > 0
RETURN p.id AS id, f.phenotype AS phenotype, other_phenotype, in_own, in_other
ORDER BY in_own * in_other DESC, id
LIMIT $limit
