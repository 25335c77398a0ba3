// The phenotypes of a run
// Largest first, within each view and method.
// $run: the name of a run
MATCH (f:Phenotype {run: $run})
RETURN f.view AS view, f.method AS method, f.phenotype AS phenotype, f.name AS name, f.size AS size,
       f.stability AS stability
ORDER BY view, method, size DESC, phenotype
