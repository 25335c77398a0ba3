// The patients of a phenotype
// The most certain first. In a view of ages the members are diagnoses, and `id` is a code.
// $run: the name of a run
// $view: the name of a view
// $method: the name of a method
// $phenotype: a phenotype's number, as text
MATCH (:Phenotype {run: $run, view: $view, method: $method, phenotype: $phenotype})<-[member:MEMBER_OF]-(p:Patient|Diagnosis)
RETURN CASE WHEN p:Patient THEN p.id ELSE p.code END AS id, member.confidence AS confidence
ORDER BY confidence DESC, id
