"""Ctrl-C, a full disk, a server that dies, and two runs at once."""

import os
import resource
import signal
import time

import pytest

import graphpheno as gp
from graphpheno.graph import schema
from tests.durability.conftest import Ward
from tests.durability.watching import Watched, drafts, eventually, results
from tests.examples import contents, rows

pytestmark = [pytest.mark.long, pytest.mark.filterwarnings("ignore:.*has not finished")]


def stored(ward):
    with gp.open(ward.location) as graph:
        return contents(graph)


def after_a_first_run(ward):
    """Its graph and files, with the study's tables changed since."""
    ward.do("run")
    ward.edit(1)
    return stored(ward), results(ward.out)


def assert_a_rerun_mends(ward):
    ward.do("run")
    mended = stored(ward), results(ward.out)
    ward.reset()
    ward.do("run")
    assert mended == (stored(ward), results(ward.out))


def test_ctrl_c(ward):
    graph, files = after_a_first_run(ward)
    command = Watched(*ward.arguments("run")).until_shown("Storing the run")
    command.signal(signal.SIGINT)
    assert command.finish() == 130 and "Traceback" not in command.output
    assert results(ward.out) == files and (ward.server or stored(ward) == graph)
    assert_a_rerun_mends(ward)


@pytest.mark.parametrize("room", [20_000, 200_000])  # too little for the tables, and then for the graph
def test_a_disk_that_takes_no_more(tmp_path, room):
    ward = Ward(tmp_path, None)
    before = after_a_first_run(ward)
    command = Watched(
        *ward.arguments("run"), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert command.finish() == 1 and "File too large" in command.output and "Traceback" not in command.output
    assert (stored(ward), results(ward.out)) == before
    assert not [file for file in ward.out.rglob("graph.duckdb*") if file.stat().st_mode & 0o077]


def test_neo4j_killed_in_mid_write(jars, tmp_path):
    server = gp.LocalServer(tmp_path / "neo4j")
    server.start()
    ward = Ward(tmp_path, server)
    _, files = after_a_first_run(ward)
    with gp.open(server.uri) as graph:
        command = Watched(*ward.arguments("run")).until_shown("Storing the run")
        assert eventually(graph.unfinished)
    server.process().kill()
    assert command.finish() == 1 and "Cannot reach Neo4j" in command.output and "Traceback" not in command.output
    assert results(ward.out) == files
    server.start()
    with pytest.warns(UserWarning, match="'run small' has not finished"):
        gp.open(server.uri).close()
    assert_a_rerun_mends(ward)
    assert server.password not in f"{command.output}{stored(ward)}{results(ward.out)}"
    server.stop()


def test_two_runs_at_once_give_what_one_after_the_other_does(ward, tmp_path):
    other = ward.study.with_name("other.toml")
    other.write_text(ward.study.read_text().replace("category", "block"))
    commands = [
        Watched("run", study, "--graph", ward.location, "--out", tmp_path / study.stem) for study in (ward.study, other)
    ]
    assert [command.finish() for command in commands] == [0, 0], [command.output for command in commands]
    together = stored(ward)
    with gp.open(ward.location) as graph:
        [(edges_of,)] = rows(graph, schema.VIEW, "definition")
    ward.reset()
    with gp.open(ward.location) as graph:
        for study in (ward.study, other)[:: 1 if "block" in edges_of else -1]:
            gp.run_study(study, tmp_path / "again", graph=graph)
    assert together == stored(ward) and len(together["Run"]) == 2


def test_a_writer_waits_for_the_one_before_it(ward):
    with gp.open(ward.location) as graph:
        with graph.exclusive():
            command = Watched(*ward.arguments("load")).until_shown("Waiting for another write")
            time.sleep(3)
            assert not graph.dataset() and not graph.unfinished()
        assert command.finish() == 0 and len(graph.patients()) == 1500


@pytest.mark.parametrize("moment", ["Importing the graph", "Starting Neo4j"])
def test_a_killed_query_leaves_no_copy_and_no_server(jars, tmp_path, moment):
    ward = Ward(tmp_path, None)
    ward.do("load")
    copy = gp.LocalServer(f"{ward.location}.neo4j")
    command = Watched("query", ward.location, "RETURN 1", env=os.environ | {"GRAPHPHENO_IDLE_SECONDS": "2"})
    command.until_shown(moment)
    assert eventually(copy.process if moment == "Starting Neo4j" else lambda: list(copy.home.rglob("*.csv")))
    command.signal(signal.SIGKILL)
    assert command.finish() == -signal.SIGKILL
    assert eventually(lambda: not copy.process() and not drafts(tmp_path))
    with gp.open(ward.location) as graph:
        assert graph.query("MATCH (p:Patient) RETURN count(p) AS n")["n"].item() == 1500
    copy.stop()
