// Outcomes in one pattern against another
// The associations that a run estimated, the clearest first. They are no proof of an effect.
// $run: the name of a run
MATCH (f:Phenotype {run: $run})-[c:COMPARED_WITH]->(reference:Phenotype)
RETURN c.outcome AS outcome, f.phenotype AS phenotype, f.name AS name, reference.phenotype AS reference,
       c.model AS model, c.measure AS measure, c.estimate AS estimate, c.low AS low, c.high AS high,
       c.p_corrected AS p_corrected, c.e_value AS e_value
ORDER BY model, p_corrected, outcome, phenotype, reference
