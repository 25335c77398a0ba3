// How well a run predicts its outcomes
// The held-out AUC of each method, beside the baseline, the neighbours and the raw features.
// $run: the name of a run
MATCH (:Run {name: $run})-[score:SCORED]->(o:Outcome)
RETURN o.name AS outcome, score.features AS features, score.auc AS auc, score.low AS low, score.high AS high,
       score.events AS events, score.n AS n, score.note AS note
ORDER BY outcome, coalesce(auc, -1) DESC, features
