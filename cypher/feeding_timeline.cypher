// A patient's feeding, day by day
// Each nutrient on each observed day, with 0 where none was given. A day that was not observed has no rows.
// $id: a patient's id
MATCH (p:Patient {id: $id})
WITH p, [(p)-[given:RECEIVED]->(n) | [given.day, n, given.amount]] AS given
UNWIND p.nutrition_days AS day
WITH day, [each IN given WHERE each[0] = day] AS given
MATCH (n:Nutrient)
RETURN day, n.name AS nutrient, coalesce(head([each IN given WHERE each[1] = n | each[2]]), 0.0) AS amount
ORDER BY day, nutrient
