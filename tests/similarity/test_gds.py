"""Neo4j Graph Data Science as an independent answer, on a graph that graphpheno stored."""

import pytest

import graphpheno as gp
from graphpheno.similarity.network import as_igraph
from tests.examples import write_study
from tests.gds import GdsServer

pytestmark = pytest.mark.long

CATEGORIES = """
MATCH (p:Patient)-[:HAS_DIAGNOSIS]->()-[:IS_A*0..]->(d {level: 'category'})
WITH DISTINCT p, d RETURN gds.graph.project('codes', p, d)"""
THEIRS = """
CALL gds.nodeSimilarity.stream('codes', {topK: 20}) YIELD node1, similarity
RETURN gds.util.asNode(node1).id AS id, similarity AS score ORDER BY id, score"""
OURS = "MATCH (p)-[s:SIMILAR_TO {view: 'diagnoses'}]->() RETURN p.id AS id, s.score AS score ORDER BY id, score"
NETWORK = """
UNWIND $edges AS edge
RETURN gds.graph.project($name, edge[0], edge[1], {relationshipProperties: {weight: edge[2]}},
                         {undirectedRelationshipTypes: ['*']})"""
LOUVAIN = "CALL gds.louvain.stats($name, {relationshipWeightProperty: 'weight'}) YIELD modularity"


@pytest.fixture(scope="module")
def graph(jars, tmp_path_factory):
    server = GdsServer(tmp_path_factory.mktemp("gds"))
    with gp.open(server.start()) as graph:
        gp.load_study(write_study(tmp_path_factory.mktemp("gds") / "study", 1500), graph)
        yield graph
    server.stop()


def test_stored_scores_equal_node_similaritys(graph):
    cohort = gp.select(graph)
    view = gp.read_view(cohort, "diagnoses", codes="diagnoses", level="category")
    gp.save_run(graph, gp.Run("one", cohort, [gp.find_phenotypes(view, gp.Louvain(restarts=1), resamples=0)]))
    graph.query(CATEGORIES)
    ours, theirs = graph.query(OURS), graph.query(THEIRS)
    assert len(ours) > 10_000
    assert ours["id"].tolist() == theirs["id"].tolist()
    assert ours["score"].tolist() == pytest.approx(theirs["score"].tolist(), abs=1e-12)


@pytest.mark.parametrize("table", ["diagnoses", "drugs"])
def test_modularity_is_no_lower_than_its_louvains(graph, table):
    ours = gp.Louvain().fit(gp.read_view(gp.select(graph), table, codes=table).matrix)
    network = as_igraph(ours.network_.adjacency)
    graph.query(NETWORK, {"name": table, "edges": [[*edge.tuple, edge["weight"]] for edge in network.es]})
    theirs = graph.query(LOUVAIN, {"name": table})["modularity"].item()
    assert network.modularity(ours.communities_.tolist(), "weight") >= theirs > 0.3
