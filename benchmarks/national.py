"""The births study at the paper's size, from CSV files to stored risks, by the command that a user types."""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from graphpheno import simulate
from graphpheno.simulate.births import BIRTHS


def write_births(folder, size=BIRTHS):
    """Returns the study file, and what the true risks would capture in their top 5%."""
    tables = simulate.births(size)
    risks = np.sort(tables.pop("truth")["risk"])[::-1]
    for name, rows in tables.items():
        days = ", ".join(f"{column}::DATE AS {column}" for column in rows.select_dtypes("datetime"))
        duckdb.from_df(rows).select(f"* REPLACE ({days})" if days else "*").write_csv(str(Path(folder, f"{name}.csv")))
    study = shutil.copy(Path(simulate.__file__).with_name("births.toml"), folder)
    return study, risks[: size // 20].sum() / risks.sum()


def report():
    with tempfile.TemporaryDirectory() as folder:
        (study, ceiling), start = write_births(folder), time.perf_counter()
        subprocess.run([sys.executable, "-m", "graphpheno", "run", study, "--out", folder], check=True)
        minutes, peak = (time.perf_counter() - start) / 60, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        print(pd.read_csv(Path(folder, "shareable", "models.csv")).to_string())
        print(f"\n{minutes:.1f} minutes, {peak * 1024 / 1e9:.1f} GB. The true risks capture {ceiling:.1%} at 5%.")
