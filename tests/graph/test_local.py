import http.server
import ipaddress
import threading
import time
from datetime import date

import pandas as pd
import psutil
import pytest

import graphpheno as gp
from graphpheno.graph.local.bulk import INDEXED_FROM
from graphpheno.graph.local.jars import class_path, save_jars


def test_the_server_is_private(server):
    process = server.process()
    listening = [link.laddr.ip for link in process.net_connections() if link.status == psutil.CONN_LISTEN]
    assert [ipaddress.ip_address(each.removeprefix("::ffff:")).is_loopback for each in listening] == [True]
    assert server.home.stat().st_mode & 0o077 == 0
    assert server.password not in " ".join(process.cmdline()) + str(process.environ())
    assert not any(server.password.encode() in log.read_bytes() for log in (server.home / "logs").iterdir())
    with gp.open(server.uri) as graph:
        names = ["dbms.usage_report.enabled", "client.allow_telemetry"]
        assert graph.query("SHOW SETTINGS $names YIELD value", {"names": names})["value"].tolist() == ["false"] * 2


def test_a_folder_with_other_files_is_no_home(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(gp.GraphError, match="holds other files"):
        gp.LocalServer(tmp_path).start()
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_folder_of_jars_serves_offline_and_a_changed_jar_does_not(jars, tmp_path, monkeypatch):
    save_jars(tmp_path / "jars")
    monkeypatch.setenv("M2_REPO", str(tmp_path / "empty"))
    monkeypatch.setenv("GRAPHPHENO_NEO4J_JARS", str(tmp_path / "jars"))
    assert set(class_path()) == set((tmp_path / "jars").iterdir())
    assert len(set(class_path())) == len(jars)
    class_path()[5].write_bytes(b"other")
    with pytest.raises(gp.GraphError, match="pinned checksum"):
        class_path()


@pytest.mark.parametrize(("status", "message"), [(404, "Cannot fetch"), (200, "pinned checksum")])
def test_without_good_jars_the_message_says_what_to_do(tmp_path, monkeypatch, status, message):
    class Mirror(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b"no jar")

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.delenv("GRAPHPHENO_NEO4J_JARS", raising=False)
        monkeypatch.setenv("M2_REPO", str(tmp_path / "empty"))
        monkeypatch.setenv("GRAPHPHENO_MAVEN_URL", f"http://127.0.0.1:{mirror.server_port}")
        with pytest.raises(gp.GraphError, match=f"(?s){message}.*graphpheno neo4j jars"):
            gp.LocalServer(tmp_path / "home").start()
        mirror.shutdown()
    assert not list((tmp_path / "empty").rglob("*.jar"))


@pytest.mark.long
def test_cypher_on_an_embedded_graph(jars, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHPHENO_IDLE_SECONDS", "3")
    values = {"note": 'two\n"lines" \\', "größe (cm):int": 0.1, "seen": date(2020, 2, 29), "n": 2**55 + 1, "ill": True}
    frame = pd.DataFrame([{"id": "é,1", **values}])
    file = tmp_path / "a folder, with é/graph.duckdb"
    copy = gp.LocalServer(f"{file}.neo4j")
    with gp.open(file) as graph:
        gp.load(graph, patients=gp.Patients(file=frame, id="id"))
        assert graph.query("MATCH (p:Patient) RETURN p")["p"].item() == {"id": "é,1", "name": "é,1", **values}
        for write in (False, True):
            with pytest.raises(gp.GraphError, match="graphpheno copy"):
                graph.query("CREATE (:Note)", write=write)
        first = copy.process()
        with gp.open(file) as other:
            assert other.query("RETURN 1 AS one")["one"].item() == 1
        time.sleep(4)
        assert copy.process() == first  # shared, and kept while a client is connected

        gp.load(
            graph, patients=gp.Patients(file=pd.DataFrame({"id": range(INDEXED_FROM), "n": 7}), id="id"), replace=True
        )
        assert graph.query("MATCH (p:Patient {id: '5'}) RETURN p.n AS n")["n"].item() == 7
        assert "IndexSeek" in graph.profile("patient_history", {"id": "5"})
    deadline = time.monotonic() + 60
    while copy.process() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert not copy.process()
    assert not list(copy.home.rglob("*.csv"))
