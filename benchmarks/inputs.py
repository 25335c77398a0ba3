"""Real and simulated inputs. The real ones need GRAPHPHENO_SHARED."""

import os
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

import graphpheno as gp


def shared(path):
    if "GRAPHPHENO_SHARED" not in os.environ:
        raise SystemExit("Set GRAPHPHENO_SHARED to the folder that holds data/ and studies/.")
    return Path(os.environ["GRAPHPHENO_SHARED"], path)


@cache
def discharges():
    """151,551 real discharges by ICD-9 category."""
    with tempfile.TemporaryDirectory() as folder, gp.open(Path(folder, "graph.duckdb")) as graph:
        file = shared("data/nhds/discharges.csv.gz")
        diagnoses = gp.Diagnoses(file=file, patient="id", code="dx*", system="icd9cm")
        gp.load(graph, patients=gp.Patients(file=file, id="id"), diagnoses=diagnoses)
        return gp.read_view(gp.select(graph), "diagnoses", codes="diagnoses", level="category").matrix


def code_sets(rows, codes=1000, size=8, groups=20, seed=0):
    """Each patient draws about `size` codes by Zipf's law: half from all patients' ranking, half from their group's."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(rows), 1 + rng.poisson(size - 1, rows))
    chances = 1 / np.arange(1, codes + 1)
    rank = rng.choice(codes, len(patient), p=chances / chances.sum())
    rankings = np.array([rng.permutation(codes) for _ in range(groups)])
    code = np.where(rng.random(len(patient)) < 0.5, rank, rankings[patient % groups, rank])
    held = sparse.csr_array(
        (np.ones(len(code), bool), (patient.astype(np.int32), code.astype(np.int32))), (rows, codes)
    )
    return held.astype(float)


def measurements(rows, columns=8, groups=6, seed=0):
    """Overlapping groups of correlated measurements, scaled."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(rows, 2)) @ rng.normal(size=(2, columns)) + rng.normal(size=(rows, columns))
    points = 1.5 * rng.normal(size=(groups, columns))[np.arange(rows) % groups] + noise
    return (points - points.mean(axis=0)) / points.std(axis=0)
