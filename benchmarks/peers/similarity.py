"""Each patient's 20 most similar patients."""

from functools import partial

import numpy as np
from scipy import sparse

from benchmarks.inputs import code_sets, discharges, measurements
from benchmarks.peers.contest import Contender, Job
from graphpheno.similarity import similar_rows, similarity_network


def ours(matrix):
    return similar_rows(similarity_network(matrix, 20))[2]


def nn_descent(sets):
    from pynndescent import NNDescent

    return 1 - NNDescent(sets, metric="jaccard", n_neighbors=21, n_jobs=-1).neighbor_graph[1][:, 1:]


def scikit_learn(points):
    from sklearn.neighbors import NearestNeighbors

    return 1 / (1 + NearestNeighbors(n_neighbors=20, n_jobs=-1).fit(points).kneighbors()[0])


def mean_score(matrix, scores):
    return scores.sum(dtype=float) / (20 * matrix.shape[0])


JOBS = {
    "jaccard": Job(
        "Top-20 Jaccard",
        {"discharges": discharges, "simulated 100k": partial(code_sets, 100_000)},
        partial(code_sets, 3000),
        [
            Contender("graphpheno, exact", ours),
            Contender("pynndescent", nn_descent, partial(sparse.csr_matrix, dtype=np.float32)),
        ],
        "Mean score",
        mean_score,
    ),
    "jaccard-million": Job(
        "Top-20 Jaccard of a million patients",
        {"simulated 1M": partial(code_sets, 1_000_000)},
        partial(code_sets, 3000),
        [Contender("graphpheno, exact", ours)],
        "Mean score",
        mean_score,
    ),
    "nearest": Job(
        "20 nearest neighbours",
        {"simulated 100k x 8": partial(measurements, 100_000)},
        partial(measurements, 3000),
        [Contender("graphpheno", ours), Contender("scikit-learn", scikit_learn)],
        "Mean score",
        mean_score,
    ),
}
