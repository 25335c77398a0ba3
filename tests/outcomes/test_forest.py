import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

from graphpheno.outcomes.binning import bin_features
from graphpheno.outcomes.folds import stratified_folds
from graphpheno.outcomes.forest import UNLIMITED, Forest, Grid, Shape, Training, tune
from graphpheno.outcomes.validation import out_of_fold


def cohort(size=1200, signal=1.0):
    rng = np.random.default_rng(0)
    numbers, codes = rng.integers(0, 40, (size, 3)).astype(float), sparse.csr_array(rng.random((size, 13)) < 0.1)
    events = rng.random(size) < expit(signal * ((numbers[:, 0] - 20) / 10 + 2 * codes.toarray()[:, 0]) - 1)
    rows = np.arange(size)
    training = Training(bin_features([numbers, codes]), rows, events, rng.choice([1.0, 2.0], size), rows // 2)
    return training, np.column_stack([numbers, codes.toarray()])


@pytest.mark.parametrize(
    "shape", [Shape(600, leaf=1, split=2), Shape(600, depth=4, features=0.5), Shape(600, split=100)]
)
def test_risks_are_scikit_learns_but_for_chance(shape):
    everyone, features = cohort()
    training = everyone.part(everyone.rows < 900)
    training = Training(training.binned, training.rows, training.outcomes, np.ones(900), training.persons)
    ours = Forest.fit(training, shape, np.random.default_rng(0)).predict(everyone.binned, everyone.rows[900:])

    def theirs(seed):
        options = {"max_features": shape.features, "min_samples_leaf": shape.leaf, "min_samples_split": shape.split}
        forest = RandomForestClassifier(shape.trees, max_depth=shape.depth, random_state=seed, **options)
        return forest.fit(features[:900], training.outcomes).predict_proba(features[900:])[:, 1]

    first = theirs(0)
    assert abs(ours - first).mean() < 1.4 * abs(theirs(1) - first).mean()


def test_weights_move_the_risk():
    rows = np.arange(2000)
    training = Training(bin_features([np.ones((2000, 1))]), rows, rows % 2, 1.0 + 2 * (rows % 2), rows)
    assert Forest.fit(training, Shape(), np.random.default_rng(0)).predict(training.binned, rows[:1]) == pytest.approx(
        0.75, abs=0.01
    )


def test_a_cut_forest_is_the_smaller_forest_but_for_chance():
    training, _ = cohort()
    rng, where = np.random.default_rng(0), (training.binned, training.rows)
    cut = Forest.fit(training, Shape(800), rng).predict_cut(*where, [400, 800], [200, 10], [3, UNLIMITED])
    assert abs(cut[:, 0, 1, 0] - Forest.fit(training, Shape(400, depth=3), rng).predict(*where)).mean() < 0.01
    assert abs(cut[:, 1, 0, 1] - Forest.fit(training, Shape(800, split=200), rng).predict(*where)).mean() < 0.01


def test_tuning_prefers_stumps_on_noise_and_depth_on_signal():
    grid = Grid(depth=[1, "unlimited"], split=[10])
    assert tune(cohort(signal=0)[0], grid, np.random.default_rng(0)).depth == 1
    assert tune(cohort(signal=2)[0], grid, np.random.default_rng(0)).depth == UNLIMITED


def test_folds_keep_a_person_together_and_share_out_the_events():
    training, _ = cohort()
    folds = stratified_folds(training.outcomes, training.persons, 5, np.random.default_rng(0))
    assert (folds[::2] == folds[1::2]).all()
    assert np.ptp(np.bincount(folds, training.outcomes)) <= 2


def test_held_out_outcomes_change_no_risk_of_theirs():
    training, _ = cohort(400)
    folds, grid = (training.persons % 4)[None], Grid(trees=[20])
    flipped = Training(
        training.binned, training.rows, training.outcomes ^ (folds[0] == 0), training.weights, training.persons
    )
    before, after = out_of_fold(training, folds, grid, 0), out_of_fold(flipped, folds, grid, 0)
    assert (before[folds == 0] == after[folds == 0]).all()
    assert (before[folds == 1] != after[folds == 1]).any()
