"""`graphpheno browser` in a real, headless Chromium."""

import re
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import graphpheno as gp
from graphpheno.browser.guide import pictures

pytestmark = pytest.mark.long

PHENOTYPE, PATIENT = "#E69F00", "#DDDDDD"


@pytest.fixture
def shown(jars, study, tmp_path):
    """What the command prints, for as long as it runs."""
    graph = gp.run_study(study, tmp_path).cohort.graph
    command = [sys.executable, "-m", "graphpheno", "browser", graph.location, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield dict(process.stdout.readline().strip().split(": ") for _ in range(3))
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 0)


def run_from(page, link):
    """Click a query, run it, and give its frame."""
    count = page.get_by_test_id("frame").count()
    link.click()
    page.get_by_test_id("editor-Run").click()
    expect(page.get_by_test_id("frame")).to_have_count(count + 1)
    return page.get_by_test_id("frame").first


def test_log_in_follow_the_guide_and_see_styled_nodes_with_no_outside_request(page, shown):
    reached = []
    page.on("requestfinished", lambda request: reached.append(request.url))
    page.on("requestfailed", lambda request: request.failure == "csp" or reached.append(request.url))
    page.on("websocket", lambda socket: reached.append(socket.url))
    page.goto(shown["Neo4j Browser"])
    page.get_by_test_id("username").fill(shown["Username"])
    page.get_by_test_id("password").fill(shown["Password"])
    page.get_by_test_id("connect").click()

    guide, colours = page.get_by_test_id("carousel"), set()
    for picture in pictures():
        expect(guide).to_contain_text(picture.title)
        frame = run_from(page, guide.locator("pre.runnable"))
        expect(frame.locator("g.node").nth(3)).to_be_visible()
        assert frame.locator("g.node").count() <= 40
        assert all(caption.strip() for caption in frame.locator("g.node").all_text_contents())
        colours |= {circle.get_attribute("fill") for circle in frame.locator("g.node circle.b-outline").all()}
        guide.get_by_test_id("nextSlide").first.click()
    assert {PHENOTYPE, PATIENT} < colours

    expect(run_from(page, guide.locator("pre.runnable"))).to_contain_text("died_12m")
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_test_id("expandFolder-graphpheno").click()
    for name, cell in {"outcome_by_phenotype": "censored", "highest_risks": "sim", "patient_history": "drug"}.items():
        frame = run_from(page, page.get_by_test_id(re.compile(f"scriptTitle-.*{gp.queries()[name].title}")))
        expect(frame.locator("table")).to_contain_text(cell)

    assert {urlsplit(url).hostname for url in reached if not url.startswith(("data:", "blob:"))} <= {
        "localhost",
        "127.0.0.1",
    }
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert "neo4j.settings" in stored and shown["Password"] not in stored
