import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score, silhouette_score

import graphpheno as gp
from graphpheno.clustering.checks.agreement import f_measure, matched
from graphpheno.similarity import dense
from tests.examples import planted_points, planted_sets


@pytest.mark.parametrize("planted", [planted_points, planted_sets])
def test_scores_are_scikit_learns_also_with_repeated_rows(planted):
    data = planted()[0][np.r_[:270, :60, :5]]
    model = gp.KMeans(k=(2, 6), score="silhouette", min_size=1).fit(data)
    best = model.sweep_.query("k == 3").nsmallest(1, "inertia").iloc[0]
    assert model.k_ == 3 and len(model.sweep_) == 50
    assert best["silhouette"] == pytest.approx(silhouette_score(data, model.labels_), abs=1e-5)
    assert best["calinski_harabasz"] == pytest.approx(calinski_harabasz_score(dense(data), model.labels_))


def test_the_median_fit_is_the_fourth_of_the_first_seven():
    points = np.random.default_rng(0).random((300, 5))
    model = gp.KMeans(k=9, starts=20, final="median", min_size=1).fit(points)
    seven = np.sort(model.sweep_["silhouette"][:7])
    assert silhouette_score(points, model.labels_) == pytest.approx(seven[3], abs=1e-5) and seven[2] < seven[3] - 1e-4


@pytest.mark.parametrize("score", ["silhouette", "calinski_harabasz"])
@pytest.mark.parametrize("distinct", [1, 2])
def test_too_few_profiles_to_score_are_still_clustered(score, distinct):
    labels = gp.KMeans(score=score).fit(np.repeat(np.arange(distinct), 6)[:, None]).labels_
    assert len(set(labels)) == distinct


def test_f_measure_and_matching():
    assert f_measure(np.array([0, 0, 0, 0]), np.array([0, 0, 0, 1])) == pytest.approx(6 / 7)
    one, other = np.repeat([0, 0, 1], [5, 4, 4]), np.repeat([0, 1, 0], [5, 4, 4])
    assert matched(one, other) == {0: 1, 1: 0}  # the largest overlap first would keep 5, and this keeps 8
