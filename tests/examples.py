"""Small inputs that several tests share."""

import io
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
from scipy import sparse

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.graph.bolt import Bolt
from graphpheno.simulate import births, inpatients
from graphpheno.simulate.infants import NUTRIENTS
from graphpheno.study.analysing import analysed
from graphpheno.study.file import read_study

STUDY = """
[patients]
file = "patients.csv"
id = "patient_id"

[diagnoses]
file = "diagnoses.csv"
patient = "patient_id"
code = "icd10"

[drugs]
file = "drugs.csv"
patient = "patient_id"
code = "atc"
name = "name"

[cohort]
where = "age >= 70"

[views]
diagnoses = { codes = "diagnoses", level = "category" }
labs = { columns = ["creatinine", "albumin", "crp"] }

[phenotypes]
methods = [{ name = "louvain", restarts = 8 }, { name = "kmeans", k = 3 }]
resamples = 4

[outcomes]
died_12m = { event = "died", time = "follow_up_days", within = 365 }

[prediction]
repeats = 1
forest = { trees = [30] }
"""


def write_study(folder, size=200, seed=0):
    folder.mkdir()
    for name, rows in inpatients(size, seed).items():
        rows.to_csv(folder / f"{name}.csv", index=False)
    (folder / "small.toml").write_text(STUDY)
    return folder / "small.toml"


def stored_run(study, graph, seed=0):
    """What `run_study` does to a graph. Its files would take as long again."""
    audit, read = gp.load_study(study, graph), read_study(study)
    gp.save_run(graph, run := analysed(read, read.phenotypes.estimators(seed), graph, seed, audit))
    return run


def born(graph, size=20_000, seed=0):
    """The cohort of some simulated births, with their tables."""
    tables = births(size, seed)
    death = gp.Link(
        file=tables["deaths"], key="birth_id", not_before={"date": "birth_date"}, otherwise={"cause": "alive"}
    )
    patients = gp.Patients(file=tables["births"], id="birth_id", duplicates="drop")
    gp.load(graph, patients=patients, links={"death": death})
    return gp.select(graph), tables


def fed(graph, tables):
    """The cohort of some simulated infants."""
    nutrition = gp.Nutrition(file=tables["daily"], patient="infant", day="day", nutrients=NUTRIENTS)
    gp.load(graph, patients=gp.Patients(file=tables["patients"], id="infant"), nutrition=nutrition)
    return gp.select(graph)


def emptied(server):
    with closing(Bolt.to(server.uri)) as bolt:
        bolt.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS", write=True)
    return server.uri


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new, 1))


def table(text):
    """A DataFrame of text, from columns that `|` separates."""
    frame = pd.read_csv(io.StringIO(text.strip()), sep="|", dtype=str, keep_default_na=False)
    return frame.rename(columns=str.strip).map(str.strip)


def rows(graph, kind, *columns, **where):
    return sorted((tuple(row.values()) for row in graph.read(kind, columns or None, **where).to_pylist()), key=repr)


def contents(graph):
    """Everything in the graph but the marks of when it was written."""
    whole = {kind.name: rows(graph, kind) for kind in schema.KINDS if kind is not schema.DATASET}
    whole["Run"] = rows(graph, schema.RUN, *(name for name in schema.RUN.columns if name != "stored"))
    return whole | {"columns": graph.patient_columns()}


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "graphpheno", *map(str, arguments)], capture_output=True, text=True, **options
    )


def planted_points(sizes=(120, 90, 60), columns=4, gap=12.0, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return gap * np.eye(len(sizes), columns)[truth] + np.random.default_rng(seed).normal(
        size=(len(truth), columns)
    ), truth


def planted_sets(sizes=(120, 90, 60), codes=12, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    chances = np.where(np.repeat(np.eye(len(sizes), dtype=bool), codes, axis=1), 0.75, 0.02)[truth]
    return sparse.csr_array((np.random.default_rng(seed).random(chances.shape) < chances).astype(float)), truth
