"""A real scheduler on this machine, with two worker processes."""

import re
import threading
import time

import dask
import distributed
import psutil
import pytest
from distributed.diagnostics.plugin import SchedulerPlugin

import graphpheno as gp
from graphpheno.parallel import run_each
from graphpheno.parallel.dask import check_private, installed
from tests.examples import command, contents, edit, write_study

pytestmark = pytest.mark.long

LOCAL = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
TARGETING = """
[targeting]
phenotypes = ["labs"]
models = ["logistic", "lasso", { name = "forest", trees = 50 }, { name = "xgboost", rounds = 20 }, "network"]
"""


class Tap(SchedulerPlugin):
    """What the scheduler is sent, and which workers do the work."""

    def __init__(self, scheduler):
        self.scheduler, self.parcels, self.workers = scheduler, [], []

    def transition(self, key, start, finish, *_, **details):
        if str(key).startswith("Parcel") and finish == "waiting":
            self.parcels.append(self.scheduler.tasks[key].run_spec.args[0])
        if str(key).startswith("apply") and finish == "memory":
            self.workers.append(details["worker"])


@pytest.fixture(scope="module")
def local():
    with distributed.LocalCluster(n_workers=2, **LOCAL) as cluster:
        yield cluster


@pytest.fixture
def tap(local):
    local.scheduler.add_plugin(tap := Tap(local.scheduler), name="tap")
    yield tap
    local.scheduler.remove_plugin("tap")


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """A study with every kind of fit, and its results from one process."""
    study = write_study(tmp_path_factory.mktemp("dask") / "study", 900)
    edit(study, '{ name = "kmeans", k = 3 }]', '"kmeans", "lca", { name = "dpgmm", runs = 3 }]')
    study.write_text(study.read_text() + TARGETING)
    gp.run_study(study, study.parent / "alone")
    return study, results(study.parent / "alone")


def results(out):
    with gp.open(out / "private/graph.duckdb") as graph:
        return {file.relative_to(out): file.read_text() for file in out.rglob("*.csv")}, contents(graph)


def test_the_command_gives_the_same_results_and_sends_no_id(local, tap, alone, tmp_path):
    ran = command("run", alone[0], "--out", tmp_path, "--scheduler", local.scheduler_address)
    assert ran.returncode == 0 and "Traceback" not in ran.stderr, ran.stderr
    assert results(tmp_path) == alone[1]
    assert len(set(tap.workers)) == 2 and len(tap.parcels) > 20
    assert not any(re.search(rb"sim\d\d\d", parcel.replace(b"\0", b"")) for parcel in tap.parcels)


def test_also_when_a_worker_is_killed_in_a_task(local, tap, alone, tmp_path):
    killed, has_ended = [], threading.Event()

    def kill_a_busy_worker():
        while not killed and not has_ended.wait(0.005):
            for nanny in list(local.workers.values()):
                state = local.scheduler.workers.get(nanny.worker_address)
                if not killed and len(tap.workers) > 30 and state and state.processing:
                    psutil.Process(nanny.pid).kill()
                    killed.append(nanny.worker_address)

    threading.Thread(target=kill_a_busy_worker).start()
    try:
        with gp.cluster(local.scheduler_address):
            gp.run_study(alone[0], tmp_path)
    finally:
        has_ended.set()
    assert killed and killed[0] not in local.scheduler.workers
    assert results(tmp_path) == alone[1]


def test_tls_comes_from_dasks_configuration(tmp_path):
    security = distributed.Security.temporary()
    for name, text in {
        "ca": security.tls_ca_file,
        "cert": security.tls_client_cert,
        "key": security.tls_client_key,
    }.items():
        (tmp_path / name).write_text(text)
    files = {"ca-file": "ca", "client.cert": "cert", "client.key": "key"}
    with distributed.LocalCluster(n_workers=1, security=security, **LOCAL) as secure:
        settings = {f"distributed.comm.tls.{key}": str(tmp_path / name) for key, name in files.items()}
        with dask.config.set(settings), gp.cluster(secure.scheduler_address):
            assert set(run_each(lambda _: psutil.Process().pid, range(3))) == {secure.workers[0].pid}
        with pytest.raises(gp.ClusterError, match="Cannot connect"), gp.cluster(secure.scheduler_address):
            pass


def test_a_scheduler_that_dies_ends_the_run_with_an_error(study, tmp_path):
    with distributed.LocalCluster(n_workers=1, **LOCAL) as doomed:
        doomed.scheduler.add_plugin(tap := Tap(doomed.scheduler))

        def close():
            while len(tap.workers) < 6:
                time.sleep(0.01)
            doomed.close()

        threading.Thread(target=close, daemon=True).start()
        ran = command("run", study, "--out", tmp_path, "--scheduler", doomed.scheduler_address, timeout=120)
    assert ran.returncode == 1 and "Error: The Dask cluster failed" in ran.stderr
    assert not (tmp_path / "shareable").exists()


def test_a_worker_with_other_code_is_refused(local, monkeypatch):
    monkeypatch.setitem(installed(), "numpy", "1.0")
    with pytest.raises(gp.ClusterError, match="another version of numpy"), gp.cluster(local.scheduler_address):
        pass


def test_rows_leave_this_machine_only_by_tls():
    """The check reads the text of an address, and connects to nothing."""
    check_private(["tcp://127.0.0.1:8786", "localhost:8786", "tls://elsewhere.invalid:8786"])
    with pytest.raises(gp.ClusterError, match="unencrypted"):
        check_private(["elsewhere.invalid:8786"])
    with dask.config.set({"distributed.comm.require-encryption": False}):
        check_private(["elsewhere.invalid:8786"])
