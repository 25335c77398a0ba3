// Flows between two sets of phenotypes
// Where each phenotype's patients fall in another view, method or run. `share` is of those who are in both.
// $run: the name of a run
// $view: the name of a view
// $method: the name of a method
// $other_run = $run: the run to compare with
// $other_view = $view: the view to compare with
// $other_method = $method: the method to compare with
MATCH (f:Phenotype {run: $run, view: $view, method: $method})<-[:MEMBER_OF]-(p:Patient)
WITH f, p
MATCH (p)-[:MEMBER_OF]->(other:Phenotype {run: $other_run, view: $other_view, method: $other_method})
WITH f, other, count(*) AS patients
WITH f, sum(patients) AS total, collect({other: other, patients: patients}) AS flows
UNWIND flows AS flow
RETURN f.phenotype AS phenotype, f.name AS name, flow.other.phenotype AS other_phenotype,
       flow.other.name AS other_name, flow.patients AS patients, 1.0 * flow.patients / total AS share
ORDER BY toInteger(phenotype), phenotype, patients DESC, other_phenotype
