"""The files of a run. Whatever names a patient, or tells the codes or outcomes of a few, goes under private/."""

from pathlib import Path

import pandas as pd

from graphpheno.analyses import Run
from graphpheno.analyses.findings import Finding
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
        "linkage": run.audit.linkage,
        "cohort": run.cohort_table,
        "profiles": run.profiles,
        **{name: run.by_outcome(name) for name in ("rates", "curves", "contrasts", "calibration", "giveaways")},
    }.items():
        write_private(private / f"{name}.csv", to_csv(table))
    _write_findings(run, private)
    _write_targeting(run, shareable, private)
    for name, table in {
        "flow": run.cohort.flow.reset_index(),
        "verdicts": pd.DataFrame(
            [(view, *each) for view, each in run.verdicts.items()], columns=["view", "verdict", "reason"]
        ),
        "methods": run.methods,
        "choices": run.choices,
        "sweep": run.sweep,
        "phenotypes": run.phenotypes,
        "auc": run.auc,
        "auc_by_method": run.auc_by_method.reset_index(),
        **{name: run.by_outcome(name) for name in ("differences", "importance")},
    }.items():
        (shareable / f"{name}.csv").write_text(to_csv(table), encoding="utf-8", newline="")


def _write_targeting(run: Run, shareable: Path, private: Path) -> None:
    files = {name: shareable / f"{name}.csv" for name in ("capture", "models")}
    files |= {"curves": shareable / "capture_curves.csv"}
    files |= {
        name: private / "targeting" / f"{name}.csv"
        for name in ("fairness", "classes", "calibration", "features", "parts")
    }
    for name, file in files.items():
        file.unlink(missing_ok=True)
        if run.targeting:
            table = getattr(run.targeting, name)
            table = table.reset_index(drop=not table.index.name)
            table.insert(0, "outcome", run.targeting.outcome.name)
            if file.parent == shareable:
                file.write_text(to_csv(table), encoding="utf-8", newline="")
            else:
                write_private(private_folder(file.parent) / file.name, to_csv(table))


def _write_findings(run: Run, private: Path) -> None:
    """A folder for each analysis. An earlier run's tables must not pass for this one's."""
    for analysis in Finding.__subclasses__():
        for name in analysis.table_names():
            file = private / analysis.name / f"{name}.csv"
            if (table := run.by_finding(analysis.name, name)) is None:
                file.unlink(missing_ok=True)
            else:
                write_private(private_folder(file.parent) / file.name, to_csv(table))
