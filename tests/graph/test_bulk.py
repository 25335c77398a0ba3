import pytest

import graphpheno as gp
from graphpheno.graph import copying
from tests.examples import contents, emptied


@pytest.fixture
def always_bulk(monkeypatch):
    monkeypatch.setattr(copying, "BULK_ROWS", 0)


@pytest.mark.long
def test_a_run_into_an_empty_local_server_is_imported_and_equals_any_other(always_bulk, server, study, tmp_path):
    expected = contents(gp.run_study(study, tmp_path / "embedded").cohort.graph)
    first = server.process()
    with gp.open(emptied(server)) as graph:
        run = gp.run_study(study, tmp_path / "out", graph=graph)
        assert server.process() != first  # the import tool needs a restart
        assert contents(graph) == expected
        assert run.cohort.graph.location == server.uri
        assert "IndexSeek" in graph.profile("patient_history", {"id": "sim007"})
    assert not list((server.home / "import").iterdir())


@pytest.mark.parametrize(
    ("own", "seen"),
    [
        ("CREATE (:Note)", "MATCH (n:Note) RETURN n"),
        ("CREATE INDEX own FOR (n:Note) ON n.text", "SHOW INDEXES WHERE name = 'own'"),
    ],
)
def test_a_server_that_holds_anything_is_never_replaced(always_bulk, server, uri, study, own, seen):
    first = server.process()
    with gp.open(uri) as graph:
        graph.query(own, write=True)
        gp.load_study(study, graph)
        assert len(graph.query(seen)) == 1 and len(graph.patients()) == 200
        graph.query("DROP INDEX own IF EXISTS", write=True)
    assert server.process() == first
