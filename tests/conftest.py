import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import graphpheno as gp
from graphpheno.graph.local.jars import JarsUnavailableError, class_path
from tests.examples import emptied, write_study

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker has the Neo4j that tests share, and any other keeps a file's tests together for its fixtures' sake."""
    for item in items:
        is_on_neo4j = "server" in item.fixturenames or "neo4j" in item.name.partition("[")[2]
        item.add_marker(pytest.mark.xdist_group("neo4j" if is_on_neo4j else item.path.stem))
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.long)


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Keeps the tests away from the servers and logins of whoever runs them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
            patch.delenv(name, raising=False)
        for name in ("XDG_STATE_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("user")))
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # no server here lives to repay a slower compiler
        yield
        for server in gp.LocalServer.running():
            if server.home.is_relative_to(tmp_path_factory.getbasetemp()):
                server.stop()


@pytest.fixture(scope="session")
def jars():
    try:
        return class_path()
    except JarsUnavailableError as error:
        pytest.skip(f"Neo4j's jars cannot be had. {error}")


@pytest.fixture(scope="session")
def server(jars, tmp_path_factory):
    server = gp.LocalServer(tmp_path_factory.mktemp("neo4j"))
    server.start()
    return server


@pytest.fixture
def uri(server):
    """That of a real Neo4j with an empty database."""
    return emptied(server)


@pytest.fixture(params=["embedded", "neo4j"])
def location(request, tmp_path):
    return request.getfixturevalue("uri") if request.param == "neo4j" else str(tmp_path / "graph.duckdb")


@pytest.fixture
def graph(location):
    """An empty graph on each store in turn."""
    with gp.open(location) as graph:
        yield graph


@pytest.fixture
def embedded(tmp_path):
    with gp.open(tmp_path / "embedded.duckdb") as graph:
        yield graph


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_page(viewport={"width": 1400, "height": 1500})
        browser.close()


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("GRAPHPHENO_SHARED")
    if not folder or not Path(folder, "data").is_dir():
        pytest.skip("Real data is not here: GRAPHPHENO_SHARED names no folder with data/ and studies/.")
    return Path(folder)
