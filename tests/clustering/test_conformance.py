"""What every method promises, on codes and on numbers."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import homogeneity_score

from graphpheno import InputError
from graphpheno.clustering import METHODS
from tests.examples import planted_points, planted_sets

QUICK = {"restarts": 8, "starts": 3}


@pytest.fixture(params=[name for name in METHODS if name != "fused"])  # it takes views, as in test_invariance.py
def method(request):
    method = METHODS[request.param]()
    return method.set_params(**{name: value for name, value in QUICK.items() if name in method.get_params()})


@pytest.fixture(params=[planted_points, planted_sets])
def planted(request):
    return request.param()


@pytest.fixture(params=["numbers", "codes"])
def tied(request):
    """No structure and many ties, so that nothing but the rules can settle the labels."""
    values = np.random.default_rng(1).integers(0, 4, (400, 4 if request.param == "numbers" else 10))
    return (
        values.astype(float) if request.param == "numbers" else sparse.csr_array(values[(values == 0).any(axis=1)] == 0)
    )


def test_no_cluster_mixes_planted_groups(method, planted):
    data, truth = planted
    labels = method.fit(data).labels_
    assert homogeneity_score(truth[labels >= 0], labels[labels >= 0]) > 0.95
    assert (labels >= 0).mean() > 0.85


def test_row_order_does_not_matter(method, tied):
    order = np.random.default_rng(2).permutation(tied.shape[0])
    assert (clone(method).fit(tied[order]).labels_ == method.fit(tied).labels_[order]).all()


def test_the_number_of_threads_does_not_matter(method, tied, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        alone = clone(method).fit(tied).labels_
    assert (alone == method.fit(tied).labels_).all()


def test_identical_rows_share_a_label(method, tied):
    count = tied.shape[0]
    labels = method.fit(tied[np.r_[:count, :40]]).labels_
    assert (labels[count:] == labels[:40]).all()


def test_clusters_are_numbered_by_size_and_none_is_a_speck(method, tied):
    labels = method.fit(tied).labels_
    sizes = np.bincount(labels[labels >= 0])
    assert (np.diff(sizes) <= 0).all() and sizes.min() >= method.min_size
    assert ((method.confidence_ >= 0) & (method.confidence_ <= 1) == (labels >= 0)).all()


def test_predict_repeats_the_fit_and_ignores_the_batch(method, planted):
    data, truth = planted
    seen, new = data[::2], data[1::2]
    assert (method.fit(seen).predict(seen) == method.labels_).all()
    predicted = method.predict(new)
    assert homogeneity_score(truth[1::2][predicted >= 0], predicted[predicted >= 0]) > 0.9
    assert [method.predict(new[[row]])[0] for row in range(0, 100, 20)] == predicted[:100:20].tolist()


def test_only_a_row_far_from_all_is_unlike(method, planted):
    data = planted[0]
    if sparse.issparse(data):  # a last code, which nobody has
        data, odd = sparse.hstack([data, np.zeros((270, 1))], format="csr"), sparse.csr_array(np.eye(37)[-1:])
    else:
        odd = data[:1] + 100
    method.fit(data[::2])
    assert method.place(odd).unlike.all() and not method.place(data[1::2]).unlike.any()


def test_constant_rows_are_one_phenotype(method):
    assert set(method.fit(np.ones((30, 2))).labels_) == {0}


def test_bad_parameters_and_other_features_are_refused(method, planted):
    with pytest.raises(InputError, match="other features"):
        method.fit(planted[0]).predict(planted[0][:, 1:])
    with pytest.raises(InputError, match="min_size"):
        method.set_params(min_size="five").fit(planted[0])
