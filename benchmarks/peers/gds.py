"""Beside Neo4j GDS on the discharges: Jaccard, one Louvain run, and the whole way from files to a stored graph."""

import statistics
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.harness import heading, row, timed
from benchmarks.inputs import discharges, shared
from benchmarks.peers import communities, routes, similarity
from graphpheno.clustering.graphs.communities import modularity
from graphpheno.graph.bolt import Bolt
from graphpheno.similarity.network import as_igraph
from tests.gds import GdsServer

LOAD = (
    "CREATE CONSTRAINT FOR (p:Patient) REQUIRE p.id IS UNIQUE",
    "CREATE CONSTRAINT FOR (c:Code) REQUIRE c.id IS UNIQUE",
    """LOAD CSV WITH HEADERS FROM 'file:///patients.csv' AS row CALL (row) {
      CREATE (p:Patient) SET p = row, p.id = toInteger(row.id),
        p.codes = toIntegerList(split(coalesce(row.codes, ''), ';'))
    } IN TRANSACTIONS OF 50000 ROWS""",
    "LOAD CSV WITH HEADERS FROM 'file:///codes.csv' AS row CREATE (:Code {id: toInteger(row.code)})",
    """LOAD CSV WITH HEADERS FROM 'file:///links.csv' AS row CALL (row) {
      MATCH (p:Patient {id: toInteger(row.patient)}), (c:Code {id: toInteger(row.code)}) CREATE (p)-[:HAS]->(c)
    } IN TRANSACTIONS OF 50000 ROWS""",
)
TOP = "topK: 20, mutateRelationshipType: 'SIMILAR', mutateProperty: 'score', concurrency: 2"
WEIGHTED = "relationshipWeightProperty: 'score', nodeLabels: ['Patient'], concurrency: 2"
SEARCHES = {  # a projection, and the search in it
    "knn": (
        "CALL gds.graph.project('knn', {Patient: {properties: 'codes'}}, '*')",
        f"CALL gds.knn.mutate('knn', {{nodeProperties: {{codes: 'JACCARD'}}, {TOP}}})",
    ),
    "nodeSimilarity": (
        "CALL gds.graph.project('nodeSimilarity', ['Patient', 'Code'], 'HAS')",
        f"CALL gds.nodeSimilarity.mutate('nodeSimilarity', {{{TOP}}})",
    ),
}
STORE = (
    f"CALL gds.louvain.write('knn', {{relationshipTypes: ['SIMILAR'], writeProperty: 'community', {WEIGHTED}}})",
    "CALL gds.graph.relationship.write('knn', 'SIMILAR', 'score')",
)
UNDIRECTED = """CALL gds.graph.relationships.toUndirected('nodeSimilarity',
  {relationshipType: 'SIMILAR', mutateRelationshipType: 'BOTH', aggregation: 'MAX'})"""
EDGES = """CALL gds.graph.relationshipProperty.stream($graph, 'score', ['SIMILAR'])
YIELD sourceNodeId, targetNodeId, propertyValue
WITH sourceNodeId % 32 AS page, collect(sourceNodeId) AS a, collect(targetNodeId) AS b, collect(propertyValue) AS scores
RETURN a, b, scores"""


def report():
    matrix = discharges()
    with tempfile.TemporaryDirectory() as folder:
        server = GdsServer(Path(folder, "gds"))
        try:
            with closing(Bolt.to(server.start())) as bolt:
                _write_files(matrix, server.home / "import")
                loading = _seconds(bolt, *LOAD)
                searches = {name: [_seconds(bolt, each) for each in steps] for name, steps in SEARCHES.items()}
                storing = _seconds(bolt, *STORE)
                edges = {name: _edges(bolt, name) for name in SEARCHES}
                _report_jaccard(matrix, {name: (searches[name][1], edges[name].data) for name in SEARCHES})
                _report_louvain(bolt, edges["nodeSimilarity"])
        finally:
            server.stop()
    print(f"\nGDS: LOAD CSV {loading:.1f} s; Louvain and writing {storing:.1f} s, measured once, on knn's edges.")
    routes.report({f"GDS, {name}": loading + sum(seconds) + storing for name, seconds in searches.items()})


def _write_files(matrix, folder):
    """GDS is spared reading the codes: it is given each patient's categories as numbers."""
    folder.mkdir(exist_ok=True)
    patients = pd.read_csv(shared("data/nhds/discharges.csv.gz"), usecols=lambda name: not name.startswith("dx"))
    links = pd.DataFrame(dict(zip(["patient", "code"], matrix.nonzero(), strict=True)))
    codes = links["code"].astype(str).groupby(links["patient"]).agg(";".join)
    patients.head(len(codes)).assign(id=codes.index, codes=codes).to_csv(folder / "patients.csv", index=False)
    links[["code"]].drop_duplicates().to_csv(folder / "codes.csv", index=False)
    links.to_csv(folder / "links.csv", index=False)


def _report_jaccard(matrix, peers):
    _heading("Top-20 Jaccard", "Mean score")
    found = {"graphpheno": _median_of_three(lambda: similarity.ours(matrix))} | peers
    for name, (seconds, scores) in found.items():
        _row(name, seconds, found["graphpheno"][0], similarity.mean_score(matrix, scores))


def _report_louvain(bolt, directed):
    _heading("One run on nodeSimilarity's edges, undirected", "Modularity")
    adjacency = sparse.csr_array(directed.maximum(directed.T))
    graph = as_igraph(adjacency)
    bolt.run(UNDIRECTED, write=True)

    def gds(method):
        """Only GDS's own computing is timed."""
        [[milliseconds]] = bolt.run(
            f"CALL gds.{method}.mutate('nodeSimilarity', {{relationshipTypes: ['BOTH'], mutateProperty: 'c', "
            f"{WEIGHTED}}}) YIELD computeMillis RETURN computeMillis"
        )
        [[nodes, found]] = bolt.run(
            "CALL gds.graph.nodeProperty.stream('nodeSimilarity', 'c', ['Patient']) YIELD nodeId, propertyValue "
            "RETURN collect(nodeId), collect(propertyValue)"
        )
        bolt.run("CALL gds.graph.nodeProperties.drop('nodeSimilarity', ['c'])")
        return milliseconds / 1000, pd.Series(found, nodes).reindex(range(adjacency.shape[0]), fill_value=0)

    communities.ours(adjacency[:99, :99])
    runs = {
        "graphpheno": lambda: timed(lambda: communities.ours(adjacency)),
        "GDS Louvain": lambda: gds("louvain"),
        "GDS Leiden": lambda: gds("leiden"),
        "igraph Leiden": lambda: timed(lambda: communities.leiden(graph)),
    }
    ours = None
    for name, run in runs.items():
        times, labels = zip(*(run() for _ in range(5)), strict=True)
        ours = ours or statistics.median(times)
        _row(
            name,
            statistics.median(times),
            ours,
            statistics.median(modularity(adjacency, np.array(each)) for each in labels),
        )


def _edges(bolt, graph):
    sources, targets, scores = map(np.concatenate, zip(*bolt.run(EDGES, graph=graph), strict=True))
    size = max(sources.max(), targets.max()) + 1
    return sparse.csr_array(
        (scores.astype(np.float32), (sources.astype(np.int32), targets.astype(np.int32))), (size, size)
    )


def _seconds(bolt, *statements):
    return timed(lambda: [bolt.run(each, write=True) for each in statements])[0]


def _median_of_three(work):
    return sorted((timed(work) for _ in range(3)), key=lambda pair: pair[0])[1]


def _heading(title, quality):
    heading(title, "Contender", "Seconds", "Times ours", quality)


def _row(name, seconds, ours, quality):
    row(name, seconds, seconds / ours, f"{quality:.4f}")
