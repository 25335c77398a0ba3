import networkx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from graphpheno import InputError
from graphpheno.similarity import similar_rows, similarity_network


def random_sets(rows, codes, mean_size, seed=0):
    chances = 1 / np.arange(1, codes + 1)
    held = np.random.default_rng(seed).random((rows, codes)) < chances * mean_size / chances.sum()
    return sparse.csr_array(held[held.any(axis=1)].astype(float))


def all_scores(matrix):
    if sparse.issparse(matrix):
        overlap, sizes = (matrix @ matrix.T).toarray(), matrix.sum(axis=1)
        scores = overlap / (sizes[:, None] + sizes - overlap)
    else:
        scores = 1 / (1 + cdist(matrix, matrix))
    np.fill_diagonal(scores, 0)
    return scores


SHAPES = {
    "few codes, many ties": lambda: random_sets(1500, 12, 3),
    "rare codes": lambda: random_sets(2500, 4000, 6),
    "large sets": lambda: random_sets(400, 900, 300),
    "fewer rows than neighbours": lambda: random_sets(6, 9, 3),
    "points": lambda: np.random.default_rng(0).normal(size=(1500, 5)),
    "a grid of ties": lambda: np.random.default_rng(0).integers(0, 5, (1500, 4)).astype(float),
    "wide points": lambda: np.random.default_rng(0).normal(size=(500, 40)),
    "three points": lambda: np.array([[0.0], [1.0], [3.0]]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_neighbours_are_those_of_brute_force(shape):
    network = similarity_network(SHAPES[shape](), 10)
    scores = all_scores(network.profiles.rows)
    best = -np.sort(-np.pad(scores, ((0, 0), (0, 10))), axis=1)[:, :10]
    assert np.allclose(network.scores, best)
    filled = network.neighbours >= 0
    assert (filled == (best > 0)).all()
    assert np.allclose(np.take_along_axis(scores, network.neighbours, axis=1)[filled], best[filled])


@pytest.mark.parametrize("shape", SHAPES)
def test_each_row_is_joined_to_its_most_similar_rows(shape):
    matrix = SHAPES[shape]()
    rows, others, scores = similar_rows(similarity_network(matrix, 10))
    truth = all_scores(matrix)
    best = -np.sort(-truth, axis=1)[:, :10]
    assert np.allclose(scores, best[best > 0])
    assert np.allclose(truth[rows, others], scores)
    assert len(set(zip(rows, others, strict=True))) == len(rows)


def test_identical_rows_take_those_that_follow_them_so_none_is_a_hub():
    rows, others, _ = similar_rows(similarity_network(sparse.csr_array(np.ones((50, 1))), 3))
    assert others[rows == 48].tolist() == [49, 0, 1]
    assert set(np.bincount(others)) == {3}


def test_an_edge_weighs_its_similarity_times_the_root_of_the_counts():
    network = similarity_network(sparse.csr_array([[1, 0]] * 4 + [[1, 1]] * 9))
    assert network.to_igraph().es["weight"] == [0.5 * 6]
    assert networkx.get_node_attributes(network.to_networkx(), "patients") == {0: 4, 1: 9}


@pytest.mark.parametrize("data", [sparse.csr_array([[2.5, 0], [1, 1]]), [[np.nan], [1]], np.empty((0, 2))])
def test_counts_gaps_and_nothing_are_refused(data):
    with pytest.raises(InputError):
        similarity_network(data)
