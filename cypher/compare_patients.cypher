// Two patients side by side
// Each column that either has a value in.
// $id: a patient's id
// $other_id: another patient's id
MATCH (p:Patient {id: $id}), (other:Patient {id: $other_id})
UNWIND keys(p) + keys(other) AS column
WITH DISTINCT p, other, column
WHERE NOT column IN ['gp_key', 'id', 'name', 'nutrition_days']
RETURN column, p[column] AS patient, other[column] AS other
ORDER BY column
