"""The births study: timed at the paper's size from CSV files to stored risks, and checked on smaller cohorts."""

import shutil
import tempfile
from pathlib import Path

import duckdb
import pandas as pd

import graphpheno as gp
from benchmarks.harness import command
from graphpheno import simulate
from graphpheno.simulate.births import BIRTHS


def write_births(folder, size=BIRTHS, seed=0):
    """Returns the study file, and each birth's true risk."""
    tables = simulate.births(size, seed)
    truth = tables.pop("truth").astype({"birth_id": "str"}).set_index("birth_id")["risk"]
    for name, rows in tables.items():
        days = ", ".join(f"{column}::DATE AS {column}" for column in rows.select_dtypes("datetime"))
        duckdb.from_df(rows).select(f"* REPLACE ({days})" if days else "*").write_csv(str(Path(folder, f"{name}.csv")))
    study = shutil.copy(Path(simulate.__file__).with_name("births.toml"), folder)
    return Path(study), truth


def report():
    with tempfile.TemporaryDirectory() as folder:
        study, truth = write_births(folder)
        seconds, peak = command("run", study, "--out", folder)
        print(pd.read_csv(Path(folder, "private", "models.csv")).to_string())
        ceiling = truth.nlargest(BIRTHS // 20).sum() / truth.sum()
        print(f"\n{seconds / 60:.1f} minutes, {peak / 1000:.1f} GB. The true risks capture {ceiling:.1%} at 5%.")


def deficits(seed, size=200_000):
    """Known-answer check 7, and the band against the share of the true risks that the flagged patients hold."""
    with tempfile.TemporaryDirectory() as folder:
        study, truth = write_births(folder, size, seed)
        study.write_text(
            study.read_text().replace("[targeting]", '[targeting]\nmodels = "elastic_net"\nbudgets = [0.05]')
        )
        found = gp.run_study(study, folder).targeting
    risks = truth[found.risks.index]
    expected = risks[found.risks["top"] <= 0.05].sum() / risks.sum()
    low, high = found.capture.loc[0, ["low", "high"]]
    verdicts = found.fairness.query("model != 'baseline'").set_index("group")["verdict"]
    return {
        "the planted deficit is found": verdicts.pop("little_schooling") == "captured less often",
        "another group is flagged": verdicts.str.startswith("captured").any(),
        "the band covers the true capture": low <= expected <= high,
    }


def report_deficits(cohorts=40):
    print(f"\n### Targeting, in {cohorts} cohorts\n\n{pd.DataFrame(map(deficits, range(cohorts))).sum().to_string()}")
