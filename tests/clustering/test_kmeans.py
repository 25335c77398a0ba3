import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from graphpheno import InputError, KMeans
from tests.examples import planted_points


@pytest.mark.parametrize("groups", [2, 3, 5, 8])
def test_the_elbow_is_at_the_planted_number(groups):
    points, truth = planted_points((60,) * groups, columns=8)
    assert adjusted_rand_score(truth, KMeans().fit(points).labels_) == 1


def test_weighted_profiles_cost_what_the_rows_do():
    points = planted_points()[0].round()
    expected = cluster.KMeans(3, n_init=10, random_state=0).fit(points).inertia_
    assert KMeans(k=3).fit(points).curve_ == {3: pytest.approx(expected)}


def test_more_clusters_than_patients_are_refused():
    with pytest.raises(InputError, match="3 different patients"):
        KMeans(k=4).fit(np.eye(3))
