"""The files of a run. Whatever names a patient goes under private/."""

from pathlib import Path

from graphpheno.analyses import Run
from graphpheno.files import private_folder, write_private
from graphpheno.spreadsheet import to_csv


def write_results(run: Run, out: str | Path) -> None:
    shareable, private = Path(out, "shareable"), private_folder(Path(out, "private"))
    shareable.mkdir(exist_ok=True)
    for name, table in {
        "memberships": run.memberships.reset_index(),
        "risks": run.risks.reset_index(),
        "set_aside": run.audit.set_aside,
        "audit": run.audit.counts,
    }.items():
        write_private(private / f"{name}.csv", to_csv(table))
    for name, table in {"phenotypes": run.phenotypes, "auc": run.auc, "flow": run.cohort.flow.reset_index()}.items():
        (shareable / f"{name}.csv").write_text(to_csv(table), encoding="utf-8", newline="")
