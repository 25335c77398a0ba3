from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

from graphpheno.outcomes import forest
from graphpheno.outcomes.binning import bin_features
from graphpheno.outcomes.forest import UNLIMITED, Forest, Shape
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.tuning import Grid, tune


def cohort(size=1200, signal=1.0):
    rng, rows = np.random.default_rng(0), np.arange(size)
    numbers, codes = rng.integers(0, 40, (size, 3)).astype(float), sparse.csr_array(rng.random((size, 13)) < 0.1)
    events = rng.random(size) < expit(signal * ((numbers[:, 0] - 20) / 10 + 2 * codes.toarray()[:, 0]) - 1)
    target = Target(rows, events, rng.choice([1.0, 2.0], size), rows // 2)
    return bin_features([numbers, codes]), target, np.column_stack([numbers, codes.toarray()])


@pytest.mark.parametrize(
    "shape", [Shape(600, leaf=1, split=2), Shape(600, depth=4, features=0.5), Shape(600, split=100)]
)
def test_risks_are_scikit_learns_but_for_chance(shape):
    binned, everyone, features = cohort()
    training = replace(everyone.part(everyone.rows < 900), weights=np.ones(900))
    ours = Forest.fit(binned, training, shape, np.random.default_rng(0)).predict(binned, everyone.rows[900:])

    def theirs(seed):
        options = {"max_features": shape.features, "min_samples_leaf": shape.leaf, "min_samples_split": shape.split}
        forest = RandomForestClassifier(shape.trees, max_depth=shape.depth, random_state=seed, **options)
        return forest.fit(features[:900], training.events).predict_proba(features[900:])[:, 1]

    first = theirs(0)
    assert abs(ours - first).mean() < 1.4 * abs(theirs(1) - first).mean()


def test_weights_move_the_risk():
    rows, binned = np.arange(2000), bin_features([np.ones((2000, 1))])
    fitted = Forest.fit(binned, Target(rows, rows % 2, 1.0 + 2 * (rows % 2), rows), Shape(), np.random.default_rng(0))
    assert fitted.predict(binned, rows[:1]) == pytest.approx(0.75, abs=0.01)


def test_trees_are_the_same_however_they_are_shared_out(monkeypatch):
    binned, target, _ = cohort()
    whole = Forest.fit(binned, target, Shape(20), np.random.default_rng(0)).predict(binned, target.rows)
    monkeypatch.setattr(forest, "ROWS_A_TASK", 3000)
    assert (Forest.fit(binned, target, Shape(20), np.random.default_rng(0)).predict(binned, target.rows) == whole).all()


def test_a_cut_forest_is_the_smaller_forest_but_for_chance():
    binned, target, _ = cohort()
    rng, where = np.random.default_rng(0), (binned, target.rows)
    values, of_row = binned.at(where[1])
    cut = Forest.fit(binned, target, Shape(800), rng).walk(values, [400, 800], [200, 10], [3, UNLIMITED])[of_row]
    assert abs(cut[:, 0, 1, 0] - Forest.fit(binned, target, Shape(400, depth=3), rng).predict(*where)).mean() < 0.01
    assert abs(cut[:, 1, 0, 1] - Forest.fit(binned, target, Shape(800, split=200), rng).predict(*where)).mean() < 0.01


def test_tuning_prefers_stumps_on_noise_and_depth_on_signal():
    grid = Grid(depth=[1, "unlimited"], split=[10])
    assert tune(*cohort(signal=0)[:2], grid, np.random.default_rng(0)).depth == 1
    assert tune(*cohort(signal=2)[:2], grid, np.random.default_rng(0)).depth == UNLIMITED
