"""`graphpheno load`, in a fresh process: each format, and the discharges at ten times their size."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.harness import command, heading, row
from benchmarks.inputs import shared

WIDE = """[patients]
file = "{file}"
id = "id"

[diagnoses]
file = "{file}"
patient = "id"
code = "dx*"
primary = "dx01"
age = "age_years"
system = "icd9cm"
"""


def load(label, text, folder):
    (study := folder / "study.toml").write_text(text)
    with tempfile.TemporaryDirectory() as empty:
        row(label, *command("load", study, "--graph", Path(empty, "graph.duckdb")))


def report():
    data = shared("data").resolve()
    heading("Loading", "Input", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), pd.read_csv(data / "nhds/discharges.csv.gz", dtype=str)
        for times in (1, 10):
            for copy in range(times):
                rows.assign(id=f"{copy}-" + rows["id"]).to_csv(
                    folder / f"{times}.csv", mode="a", header=not copy, index=False
                )
            load(f"{times * len(rows):,} discharges, CSV", WIDE.format(file=f"{times}.csv"), folder)
        rows.to_excel(folder / "1.xlsx", index=False)
        load(f"{len(rows):,} discharges, xlsx", WIDE.format(file="1.xlsx"), folder)
        for format, own in (("mimic", "csv"), ("omop", "omop"), ("fhir", "fhir")):
            load(
                f"MIMIC-IV demo, {format}",
                f'[source]\nformat = "{format}"\nfolder = "{data / "mimic-demo" / own}"',
                folder,
            )
