// A phenotype's drugs by lift
// Lift is a code's prevalence in the phenotype over that in all the run's patients who have the view.
// $run: the name of a run
// $view: the name of a view
// $method: the name of a method
// $phenotype: a phenotype's number, as text
// $drug_level = 4: the ATC level, from 1 to 5. A drug with no ATC code stands for itself.
// $least = 5: the fewest patients that a row needs
// $limit = 25: the most rows
MATCH (f:Phenotype {run: $run, view: $view, method: $method})
WHERE f.phenotype <> 'not recorded' OR f.phenotype = $phenotype
WITH collect(f) AS groups, sum(f.size) AS everyone
WITH groups, everyone, head([f IN groups WHERE f.phenotype = $phenotype]) AS chosen
WHERE chosen IS NOT NULL
UNWIND groups AS f
MATCH (f)<-[:MEMBER_OF]-(p:Patient)
UNWIND COLLECT {
  MATCH (p)-[:TAKES]->()-[:IS_A*0..]->(code)
  WHERE code.level IS NULL OR code.level = $drug_level
  RETURN DISTINCT code
} AS code
WITH code, chosen, everyone, count(*) AS holders, sum(toInteger(f = chosen)) AS patients
WHERE patients >= $least
RETURN code.code AS code, code.name AS name, patients, 1.0 * patients / chosen.size AS prevalence,
       1.0 * holders / everyone AS overall, 1.0 * patients * everyone / (chosen.size * holders) AS lift
ORDER BY lift DESC, patients DESC, code
LIMIT $limit
