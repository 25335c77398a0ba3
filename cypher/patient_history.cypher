// A patient's diagnoses and drugs
// Every event by date, and then those with no date.
// $id: a patient's id
MATCH (:Patient {id: $id})-[event:HAS_DIAGNOSIS|TAKES]->(code)
RETURN event.date AS date, CASE WHEN code:Drug THEN 'drug' ELSE 'diagnosis' END AS kind,
       code.code AS code, code.name AS name, event.is_primary AS is_primary, event.stay AS stay
ORDER BY date, kind, code
