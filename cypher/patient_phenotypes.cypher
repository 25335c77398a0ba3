// A patient's phenotypes
// One for each run, view and method.
// $id: a patient's id
MATCH (:Patient {id: $id})-[member:MEMBER_OF]->(f:Phenotype)
RETURN f.run AS run, f.view AS view, f.method AS method, f.phenotype AS phenotype, f.name AS name,
       member.confidence AS confidence, f.stability AS stability
ORDER BY run, view, method
