"""One large forest, and the many small ones of a split with refits."""

from functools import partial

import numpy as np
from joblib import Parallel, delayed
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks.peers.contest import Contender, Job
from graphpheno.outcomes.binning import bin_features
from graphpheno.outcomes.forest import Forest, Shape
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.tuning import Grid, tuned_forest
from graphpheno.outcomes.validation import held_out
from graphpheno.similarity import dense, indicator

TREES, FEW_TREES, TRAINING = 500, 4, 0.8
METHODS, OUTCOMES, REFITS, SMALL_TREES = 7, 11, 10, 100


def mixed_table(rows):
    """10 numbers, 10 counts and 10 flags, and an outcome of about 5%. A fifth more rows are held out."""
    rng, rows = np.random.default_rng(0), int(rows / TRAINING)
    table = np.hstack([rng.normal(size=(rows, 10)), rng.poisson(2, (rows, 10)), rng.random((rows, 10)) < 0.15])
    odds = table[:, 0] + table[:, 1] * table[:, 2] / 2 + table[:, 10] / 3 + table[:, 20:24].sum(axis=1) - 5.3
    return table, rng.random(rows) < expit(odds), int(rows * TRAINING)


def our_forest(data, trees=TREES):
    table, events, cut = data
    binned, rows = bin_features([table]), np.arange(len(events))
    target, shape = Target(rows, events, np.ones(len(rows)), rows), Shape(trees, leaf=1, split=2)
    return Forest.fit(binned, target.part(rows < cut), shape, np.random.default_rng(0)).predict(binned, rows[cut:])


def scikit_learn_forest(data, trees=TREES):
    from sklearn.ensemble import RandomForestClassifier

    table, events, cut = data
    return RandomForestClassifier(trees, n_jobs=-1).fit(table[:cut], events[:cut]).predict_proba(table[cut:])[:, 1]


def labelled_cohort(methods, outcomes, rows=737):
    """Each method's labels in five views, outcomes of 3% to 30%, and a 70:30 split."""
    rng = np.random.default_rng(0)
    group = rng.integers(4, size=rows)
    labels = [
        {view: indicator(np.where(rng.random(rows) < 0.6, group, rng.integers(7, size=rows))) for view in "abcde"}
        for _ in range(methods)
    ]
    events = [rng.random(rows) < rate * (0.25 + group / 2) for rate in np.linspace(0.3, 0.03, outcomes)]
    return labels, events, rng.random(rows) < 0.3


def our_refits(data):
    labels, outcomes, is_held = data
    grid, rows = Grid(trees=[SMALL_TREES], depth=[8], split=[10]), np.arange(len(is_held))
    learners = {
        str(i): tuned_forest({"all": np.hstack(list(map(dense, own.values())))}, grid) for i, own in enumerate(labels)
    }
    folds, targets = np.where(is_held, 0, -1)[None], [Target(rows, each, np.ones(len(rows)), rows) for each in outcomes]
    return [
        [held.risks[:, is_held] for held in held_out(lambda _: learners, target, folds, 0, REFITS).values()]
        for target in targets
    ]


def scikit_learn_refits(data):
    from sklearn.ensemble import RandomForestClassifier

    labels, outcomes, is_held = data

    def refits(table, events):
        forest = RandomForestClassifier(SMALL_TREES, max_depth=8, min_samples_leaf=5, min_samples_split=10)
        return [
            forest.fit(table[~is_held], events[~is_held]).predict_proba(table[is_held])[:, 1] for _ in range(REFITS)
        ]

    tables = [np.hstack(list(map(dense, own.values()))) for own in labels]
    risks = Parallel(n_jobs=-1)(delayed(refits)(table, events) for events in outcomes for table in tables)
    return np.reshape(risks, (len(outcomes), len(tables), REFITS, -1))


def mean_auc(data, risks):
    _, outcomes, is_held = data
    pairs = zip(outcomes, np.reshape(risks, (len(outcomes), -1, is_held.sum())), strict=True)
    return np.mean([roc_auc_score(events[is_held], each) for events, own in pairs for each in own])


def held_out_auc(data, risks):
    return roc_auc_score(data[1][data[2] :], risks)


JOBS = {
    "forest": Job(
        f"{TREES} trees, fitted and applied",
        {"simulated 200k x 30": partial(mixed_table, 200_000)},
        partial(mixed_table, 300),
        [Contender("graphpheno", our_forest), Contender("scikit-learn", scikit_learn_forest)],
        "Held-out AUC",
        held_out_auc,
    ),
    "forest-national": Job(
        f"A sample of {FEW_TREES} of those trees, with all the binning",
        {"simulated 7M x 30": partial(mixed_table, 7_000_000)},
        partial(mixed_table, 300),
        [
            Contender("graphpheno", partial(our_forest, trees=FEW_TREES)),
            Contender("scikit-learn", partial(scikit_learn_forest, trees=FEW_TREES)),
        ],
        "Held-out AUC",
        held_out_auc,
    ),
    "refits": Job(
        f"{METHODS * OUTCOMES} forests of {SMALL_TREES} trees, each fitted {REFITS} times",
        {"simulated 737": partial(labelled_cohort, METHODS, OUTCOMES)},
        partial(labelled_cohort, 2, 1),
        [Contender("graphpheno", our_refits), Contender("scikit-learn", scikit_learn_refits)],
        "Mean AUC",
        mean_auc,
    ),
}
