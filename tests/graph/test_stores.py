import warnings
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.graph.graph import LOADING
from tests.examples import contents, rows, stored_run


def test_a_copy_there_and_back_is_whole(graph, study, tmp_path):
    source = stored_run(study, gp.open(tmp_path / "source.duckdb")).cohort.graph
    back = gp.open(tmp_path / "back.duckdb")
    gp.copy(source, graph)
    gp.copy(graph, back)
    assert contents(back) == contents(source)
    assert rows(back, schema.AT_RISK_OF)
    with pytest.raises(gp.GraphError, match="--replace"):
        gp.copy(source, graph)
    with pytest.raises(gp.GraphError, match="same graph"):
        gp.copy(graph, gp.open(graph.location), replace=True)
    assert contents(graph) == contents(source)


def test_an_interrupted_load_is_invisible_or_reported_and_loading_again_mends_it(graph, study):
    gp.load_study(study, graph)
    whole = contents(graph)
    clear = [(schema.SOURCE, {schema.KEY: "drugs"}), (schema.DRUG, {})]
    with pytest.raises(KeyboardInterrupt), graph.writing(LOADING, clear):
        raise KeyboardInterrupt
    with warnings.catch_warnings(record=True) as reported:
        warnings.simplefilter("always", UserWarning)
        gp.open(graph.location).close()
    if contents(graph) != whole:
        assert "'load' has not finished" in str(reported[0].message)
        with pytest.raises(gp.GraphError, match="interrupted"):
            gp.select(graph)
    gp.load_study(study, graph)
    assert contents(graph) == whole


def test_a_graph_from_a_newer_release_is_refused(graph, study):
    gp.load_study(study, graph)
    with graph.writing("upgrade") as writer:
        writer.put(schema.DATASET, "dataset", format=schema.FORMAT_VERSION + 1)
    with pytest.raises(gp.GraphError, match="newer graphpheno"):
        gp.open(graph.location)


def test_more_nodes_than_a_page(graph):
    frame = pd.DataFrame({"id": range(20_007), "n": range(20_007)})
    gp.load(graph, patients=gp.Patients(file=frame, id="id"))
    assert sorted(graph.patients()["n"]) == list(range(20_007))


def test_threads_that_read_and_write_one_file_take_turns(embedded):
    def visit(turn):
        with gp.open(embedded.location) as graph:
            if turn % 4 == 0:
                gp.load(
                    graph, patients=gp.Patients(file=pd.DataFrame({"id": [1, 2], "n": turn}), id="id"), replace=True
                )
            return len(graph.patients())

    visit(0)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(visit, range(12))) == [2] * 12


def test_reading_a_missing_file_creates_none(tmp_path):
    with pytest.raises(gp.GraphError, match="There is no graph at"):
        gp.open(tmp_path / "typo.duckdb").query("RETURN 1")
    assert not list(tmp_path.iterdir())


def test_a_file_that_is_no_graph_is_left_alone(study):
    file = study.with_name("patients.csv")
    before = file.read_bytes()
    with pytest.raises(gp.GraphError, match=r"patients\.csv"):
        gp.load_study(study, gp.open(file))
    assert file.read_bytes() == before
