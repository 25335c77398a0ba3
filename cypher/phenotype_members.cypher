// The patients of a phenotype
// The most certain first.
// $run: the name of a run
// $view: the name of a view
// $method: the name of a method
// $phenotype: a phenotype's number, as text
MATCH (:Phenotype {run: $run, view: $view, method: $method, phenotype: $phenotype})<-[member:MEMBER_OF]-(p:Patient)
RETURN p.id AS id, member.confidence AS confidence
ORDER BY confidence DESC, id
