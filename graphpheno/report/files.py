"""The files of a run: released tables and the page in shareable/, and exact ones in private/."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from graphpheno.analyses import Run
from graphpheno.analyses.findings import Finding
from graphpheno.drafts import Drafts, drafting
from graphpheno.files import private_folder
from graphpheno.progress import step, waiting_for
from graphpheno.report.disclosure.permitted import PERMITTED
from graphpheno.report.network import network_page
from graphpheno.report.report import Report
from graphpheno.spreadsheet import to_csv

PAGE, NETWORK = "report.html", "network.html"


def write_results(run: Run, out: str | Path, **keys: Any) -> Report:
    """The keys are those of [report] in a study file. If it fails, the earlier files stay as they were."""
    with holding_folder(out), drafting() as drafts:
        return draft_results(run, out, drafts, **keys)


def holding_folder(out: str | Path) -> AbstractContextManager[None]:
    """One run at a time writes into a folder. Another waits."""
    return waiting_for(FileLock(private_folder(Path(out, "private")) / ".lock", mode=0o600), str(out))


def draft_results(run: Run, out: str | Path, drafts: Drafts, **keys: Any) -> Report:
    with step("Writing the report"):
        report = Report(run, **keys)
        always = {"phenotypes": run.phenotypes[:0], "auc": run.auc[:0]}
        each_patient = {"memberships": run.memberships.reset_index(), "risks": run.risks.reset_index()}
        shareable = _as_texts(always | report.tables) | {PAGE: report.html}
        private = _as_texts({**run.tables, **each_patient, "set_aside": run.audit.set_aside})
        private |= {NETWORK: page} if (page := network_page(run)) else {}
        _replace(private_folder(Path(out, "private")), private, drafts, private=True)
        _replace(Path(out, "shareable"), shareable, drafts, private=False)
    return report


def _as_texts(tables: dict[str, pd.DataFrame]) -> dict[str, str]:
    return {f"{name}.csv": to_csv(table) for name, table in tables.items()}


def _replace(folder: Path, texts: dict[str, str], drafts: Drafts, private: bool) -> None:
    """An earlier run's files must not pass for this one's, so any others that a run can write go."""
    folder.mkdir(exist_ok=True)
    found = (f"{each.name}_{table}" for each in Finding.__subclasses__() for table in each.table_names())
    for name in {NETWORK, *(f"{table}.csv" for table in (*PERMITTED, *found, "auc_by_method"))} - texts.keys():
        drafts.remove(folder / name)
    for name, text in texts.items():
        drafts.write(folder / name, text, private)
