"""The tabular methods against the libraries that they stand in for."""

import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from benchmarks.inputs import measurements
from benchmarks.peers import clusterers
from graphpheno.clustering.tabular import choosing, ward
from tests.examples import planted_points, planted_sets


@pytest.mark.parametrize("groups", [2, 3, 5, 8])
def test_the_elbow_is_at_the_planted_number(groups):
    points, truth = planted_points((60,) * groups, columns=8)
    assert adjusted_rand_score(truth, gp.KMeans().fit(points).labels_) == 1


def test_weighted_profiles_cost_what_the_rows_do():
    points = planted_points()[0].round()
    expected = cluster.KMeans(3, n_init=10, random_state=0).fit(points).inertia_
    assert gp.KMeans(k=3).fit(points).curve_ == {3: pytest.approx(expected)}


@pytest.mark.parametrize("method", [gp.KMeans, gp.KModes, gp.Ward, gp.Lca])
def test_more_clusters_than_patients_are_refused(method):
    with pytest.raises(gp.InputError, match="3 different patients"):
        method(k=4).fit(np.eye(3))


@pytest.mark.parametrize("columns", [8, 40])
def test_ward_is_scikit_learns_with_repeated_rows(columns):
    points = measurements(700, columns, groups=1)[np.r_[:700, :200, :50]]
    assert adjusted_rand_score(clusterers.our_ward(points), clusterers.scikit_learn_ward(points)) == 1


def test_ward_on_micro_clusters_still_finds_the_groups(monkeypatch):
    monkeypatch.setattr(ward, "WORK", 8 * 40**2)
    points, truth = planted_points()
    fitted = gp.Ward().fit(points)
    assert (fitted.leaves_, adjusted_rand_score(truth, fitted.labels_)) == (40, 1)


@pytest.mark.parametrize(("metric", "radius"), [("euclidean", 0.12), ("euclidean", 0.2), ("jaccard", 0.31)])
def test_dbscan_has_scikit_learns_cores_and_noise(metric, radius):
    data = measurements(900, 2)[np.r_[:900, :100]] if metric == "euclidean" else planted_sets()[0]
    theirs = cluster.DBSCAN(radius, min_samples=10, metric=metric).fit(
        data if metric == "euclidean" else data.toarray() > 0
    )
    ours, cores = gp.Dbscan(radius=radius, min_size=1).fit(data).labels_, theirs.core_sample_indices_
    assert ours.max() > 0 and ((ours < 0) == (theirs.labels_ < 0)).all()
    assert adjusted_rand_score(ours[cores], theirs.labels_[cores]) == 1


def test_the_mixture_is_scikit_learns_from_the_same_start():
    points = measurements(1500, 3)
    assert (clusterers.our_mixture(points, 15) == clusterers.scikit_learn_mixture(points, 15)).all()


def test_lca_reaches_stepmixs_likelihood():
    sets = planted_sets()[0]
    assert clusterers.our_lca(sets, 3) == pytest.approx(clusterers.stepmix(sets.toarray(), 3), abs=1e-3)


def test_lca_on_a_sample_chooses_as_on_everyone(monkeypatch):
    monkeypatch.setattr(choosing, "SEARCH_PROFILES", 4000)  # the BIC of so few alone would choose 2
    assert gp.Lca(k=(2, 7)).fit(clusterers.codes(20_000, groups=5)).k_ == 5


def test_kmodes_costs_no_more_than_the_kmodes_package():
    sets = planted_sets()[0]
    assert clusterers.our_kmodes(sets, 3) == clusterers.kmodes(sets.toarray(), 3)
