"""`graphpheno load`, in a fresh process: each format, and the discharges at ten times their size."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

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
    graph, start = folder / f"{time.monotonic_ns()}.duckdb", time.perf_counter()
    command = psutil.Popen(
        [sys.executable, "-m", "graphpheno", "load", study, "--graph", graph], stdout=subprocess.DEVNULL
    )
    peak = 0
    with suppress(psutil.NoSuchProcess):
        while command.poll() is None:
            peak = max(peak, command.memory_info().rss)
            time.sleep(0.01)
    assert command.wait() == 0
    print(f"| {label} | {time.perf_counter() - start:.1f} | {peak / 1e9:.2f} |", flush=True)


def report():
    data = shared("data").resolve()
    print("\n### Loading\n\n| Input | Seconds | Peak GB |\n|---|---|---|")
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
