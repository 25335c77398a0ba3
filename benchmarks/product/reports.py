"""Every demo and shared study: the time of its run and of its report, which must pass known-answer check 8."""

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

import graphpheno as gp
from benchmarks.harness import heading, row, timed
from graphpheno.study.demo import DEMOS, write_demo
from tests.conftest import QUIET
from tests.report.checking import check_page, check_release


def measured(study, out, browser):
    seconds, run = timed(lambda: gp.run_study(study, out))
    # Copies have nothing cached, so their tables are made again too.
    fresh = replace(
        run, phenotypings=list(map(replace, run.phenotypings)), comparisons=list(map(replace, run.comparisons))
    )
    writing, page = timed(lambda: gp.Report(fresh).html)
    check_release(run, out)
    check_page(browser.new_page(), out)
    return seconds, writing, len(page.encode()) / 1e6


def report():
    heading("Reports", "Study", "Run, s", "Report, s", "MB")
    shared = sorted(Path(os.environ["GRAPHPHENO_SHARED"], "studies").glob("*.toml"))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        studies = {f"demo {name}": write_demo(name, Path(folder, "simulated", name)) for name in DEMOS}
        studies |= {file.stem: file for file in shared}
        for name, study in studies.items():
            row(name, *measured(study, Path(folder, name), browser))
