"""Every demo and shared study: the time of its run and of its report, which must pass known-answer check 8."""

import os
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

import graphpheno as gp
from graphpheno.study.demo import DEMOS, write_demo
from tests.conftest import QUIET
from tests.report.checking import check_page, check_release


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def row(name, study, out, browser):
    run, seconds = timed(lambda: gp.run_study(study, out))
    # Copies have nothing cached, so their tables are made again too.
    fresh = replace(
        run, phenotypings=list(map(replace, run.phenotypings)), comparisons=list(map(replace, run.comparisons))
    )
    page, writing = timed(lambda: gp.Report(fresh).html)
    check_release(run, out)
    check_page(browser.new_page(), out)
    return f"| {name} | {seconds:.0f} | {writing:.1f} | {len(page.encode()) / 1e6:.2f} |"


def report():
    print("\n### Reports\n\n| Study | Run, s | Report, s | MB |\n|---|---|---|---|")
    shared = sorted(Path(os.environ["GRAPHPHENO_SHARED"], "studies").glob("*.toml"))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        studies = {f"demo {name}": write_demo(name, Path(folder, "simulated", name)) for name in DEMOS}
        studies |= {file.stem: file for file in shared}
        for name, study in studies.items():
            print(row(name, study, Path(folder, name), browser), flush=True)
