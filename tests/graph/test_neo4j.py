import socket

import pandas as pd
import pytest

import graphpheno as gp
from tests.examples import contents, edit, write_study


def test_data_that_others_wrote_is_never_touched(uri, study, tmp_path):
    with gp.open(uri) as graph:
        graph.query("CREATE (:Patient {id: 'sim001', own: 1})-[:HAS_DIAGNOSIS]->(:Diagnosis {code: 'I10'})", write=True)
        gp.load_study(study, graph)
        assert len(graph.patients()) == 200
        other = write_study(tmp_path / "other", seed=1)
        gp.load_study(other, graph, replace=True)
        assert len(graph.query("MATCH (:Patient {own: 1})-[:HAS_DIAGNOSIS]->(:Diagnosis) RETURN 1")) == 1

        graph.query("MATCH (p:Patient {id: 'sim002'}) CREATE (p)-[:REVIEWED_BY]->(:Clinician)", write=True)
        before = contents(graph)
        with pytest.raises(gp.GraphError, match="REVIEWED_BY"):
            gp.load_study(study, graph, replace=True)
        assert contents(graph) == before


@pytest.mark.parametrize(
    "change",
    [
        "CREATE (:Note)",
        "CALL () { CREATE (:Note) } IN TRANSACTIONS",
        "CREATE INDEX note FOR (n:Note) ON n.text",
        "CALL db.createLabel('Note')",
        "CREATE USER note SET PASSWORD 'not-a-secret'",
    ],
)
def test_a_query_only_reads_unless_asked(uri, change):
    with gp.open(uri) as graph:
        with pytest.raises(gp.GraphError, match="--write"):
            graph.query(change)
        for search in ("MATCH (n:Note) RETURN n", "SHOW INDEXES WHERE name = 'note'", "SHOW USERS WHERE user = 'note'"):
            assert not graph.bolt().run(search)


def test_rows_are_fetched_as_they_are_wanted(uri):
    with gp.open(uri) as graph:
        frames = graph.stream("UNWIND range(1, 10000000000) AS n RETURN n")  # no memory would hold them all
        assert next(frames)["n"].tolist() == list(range(1, 10_001))
        frames.close()
        whole = graph.query("UNWIND range(1, 25000) AS n RETURN n, CASE WHEN n > 20000 THEN n END AS late")
    assert (whole["n"].sum(), whole["late"].count(), whole["late"].dtype) == (25_000 * 25_001 // 2, 5000, "Int64")


def test_a_misspelt_label_is_pointed_out(uri):
    with gp.open(uri) as graph, pytest.warns(UserWarning, match="Patent"):
        assert graph.query("MATCH (p:Patent) RETURN p").empty


def test_a_mistake_shows_neo4js_message(uri):
    with gp.open(uri) as graph, pytest.raises(gp.GraphError, match=r"(?s)Invalid input.*line 1, column"):
        graph.query("MATCH (n RETURN n")


def test_pandas_dates_and_indexes_are_parameters(uri):
    given = {"since": pd.Timestamp("2020-07-01"), "ids": pd.Index(["a", "b"])}
    with gp.open(uri) as graph:
        assert graph.query("RETURN date('2020-07-01') >= $since AND 'b' IN $ids", given).iloc[0].item() is True


def test_whole_numbers_survive_a_null(uri):
    with gp.open(uri) as graph:
        assert graph.query("UNWIND [$n, null] AS n RETURN n", {"n": 2**60 + 1})["n"][0] == 2**60 + 1


def test_a_wrong_password_is_named_and_not_shown(uri, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    with pytest.raises(gp.GraphError, match="refused the password") as caught:
        gp.open(uri)
    assert "not-the-password" not in str(caught.value)
    with pytest.raises(gp.GraphError, match="Take the login out") as caught:
        gp.open(uri.replace("//", "//neo4j:hunter2@"))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_an_unreachable_server(scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(gp.GraphError, match="Cannot reach Neo4j"):
            gp.open(f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")


def test_loading_changed_codes_keeps_what_an_analyst_put_on_them(uri, study):
    with gp.open(uri) as graph:
        gp.load_study(study, graph)
        graph.query("MATCH (d:Diagnosis {code: 'I50.0'}) SET d.mine = 1", write=True)
        edit(study.with_name("diagnoses.csv"), "J18.9", "J18.0")
        gp.load_study(study, graph)
        assert graph.query("MATCH (d:Diagnosis {mine: 1}) RETURN d.code").to_numpy().tolist() == [["I50.0"]]


@pytest.mark.parametrize("address", ["http://localhost:7474", "localhost:7687"])
def test_an_address_of_another_form_is_explained(address):
    with pytest.raises(gp.GraphError, match=r"(neo4j|bolt)://"):
        gp.open(address)
