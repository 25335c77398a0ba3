"""One run of community detection on a similarity network. Building each library's graph is not timed."""

from operator import attrgetter, methodcaller

import numpy as np
from scipy import sparse

from benchmarks.inputs import code_sets, discharges, measurements
from benchmarks.peers.contest import Contender, Job
from graphpheno.clustering.graphs.communities import louvain_on, modularity
from graphpheno.similarity import similarity_network


def ours(adjacency):
    return louvain_on(adjacency)(np.random.randint(2**31))


def multilevel(graph):
    return graph.community_multilevel("weight").membership


def leiden(graph):
    return graph.community_leiden("modularity", "weight").membership


def to_networkit(network):
    import networkit

    edges = sparse.triu(network.adjacency, format="coo")
    ends = tuple(each.astype(np.uint64) for each in edges.coords)
    return networkit.GraphFromCoo((edges.data.astype(float), ends), n=edges.shape[0], weighted=True)


def plm(graph):
    import networkit

    return networkit.community.PLM(graph, refine=True).run().getPartition().getVector()


JOBS = {
    "louvain": Job(
        "One Louvain run",
        {
            "discharges": lambda: similarity_network(discharges()),
            "simulated codes, 100k": lambda: similarity_network(code_sets(100_000)),
            "simulated numbers, 100k": lambda: similarity_network(measurements(100_000)),
        },
        lambda: similarity_network(code_sets(3000)),
        [
            Contender("graphpheno", ours, attrgetter("adjacency")),
            Contender("igraph multilevel", multilevel, methodcaller("to_igraph")),
            Contender("igraph Leiden", leiden, methodcaller("to_igraph")),
            Contender("NetworKit PLM, refined", plm, to_networkit),
        ],
        "Modularity",
        lambda network, labels: modularity(network.adjacency, np.array(labels)),
    )
}
