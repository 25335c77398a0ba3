"""The files of a run: released tables and the page in shareable/, and exact ones in private/."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from graphpheno.analyses import Run
from graphpheno.analyses.findings import Finding
from graphpheno.files import private_folder, write_private
from graphpheno.progress import step
from graphpheno.report.disclosure.permitted import PERMITTED
from graphpheno.report.network import network_page
from graphpheno.report.report import Report
from graphpheno.spreadsheet import to_csv

PAGE, NETWORK = "report.html", "network.html"


def write_results(run: Run, out: str | Path, **keys: Any) -> Report:
    """The keys are those of [report] in a study file."""
    with step("Writing the report"):
        report = Report(run, **keys)
        always = {"phenotypes": run.phenotypes[:0], "auc": run.auc[:0]}
        each_patient = {"memberships": run.memberships.reset_index(), "risks": run.risks.reset_index()}
        shareable = _as_texts(always | report.tables) | {PAGE: report.html}
        private = _as_texts({**run.tables, **each_patient, "set_aside": run.audit.set_aside})
        private |= {NETWORK: page} if (page := network_page(run)) else {}
        _replace(private_folder(Path(out, "private")), private, write_private)
        _replace(Path(out, "shareable"), shareable, partial(Path.write_text, encoding="utf-8", newline=""))
    return report


def _as_texts(tables: dict[str, pd.DataFrame]) -> dict[str, str]:
    return {f"{name}.csv": to_csv(table) for name, table in tables.items()}


def _replace(folder: Path, texts: dict[str, str], write: Callable[[Path, str], object]) -> None:
    """An earlier run's files must not pass for this one's, so any others that a run can write go."""
    folder.mkdir(exist_ok=True)
    found = (f"{each.name}_{table}" for each in Finding.__subclasses__() for table in each.table_names())
    for name in {NETWORK, *(f"{table}.csv" for table in (*PERMITTED, *found, "auc_by_method"))} - texts.keys():
        (folder / name).unlink(missing_ok=True)
    for name, text in texts.items():
        write(folder / name, text)
