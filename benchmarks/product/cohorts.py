"""Simulated hospitals of any size, as CSV files with a study, in a usual shape and in awkward ones."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from benchmarks.inputs import code_sets, measurements
from graphpheno.loading.codes import code_system

DAYS = 3  # of feeding
TABLES = """
patients = { file = "patients.csv", id = "id" }
diagnoses = { file = "diagnoses.csv", patient = "id", code = "code", system = "icd10cm", age = "age", primary = "main" }
"""
FURTHER_TABLES = """
drugs = { file = "drugs.csv", patient = "id", code = "atc" }
nutrition = { file = "feeding.csv", patient = "id", day = "day", nutrients = ["milk", "formula", "glucose"] }
"""
OUTCOME = 'outcomes.died = { column = "died" }\n'


def usual(size):
    return code_sets(size), measurements(size)


def with_a_universal_code(size):
    return sparse.hstack([code_sets(size), np.ones((size, 1))], format="csr"), measurements(size)


def with_50_000_codes(size):
    each_once = sparse.csr_array((np.ones(50_000), (np.arange(50_000) % size, np.arange(50_000))), (size, 50_000))
    return code_sets(size, codes=50_000) + each_once, measurements(size)


def nearly_all_duplicates(size):
    rows = np.where(np.arange(size) % 50, np.arange(size) % 7, np.arange(size))
    return tuple(each[rows] for each in usual(size))


SHAPES = {  # each makes the patients' sets of codes, and their numbers
    "usual": usual,
    "one code that everyone has": with_a_universal_code,
    "50,000 distinct codes": with_50_000_codes,
    "300 codes a patient": lambda size: (code_sets(size, codes=5000, size=480), measurements(size)),
    "200 columns": lambda size: (code_sets(size), measurements(size, 200)),
    "nearly all duplicates": nearly_all_duplicates,
}


def write_cohort(folder, size, shape="usual", views=("diagnoses", "labs"), more=OUTCOME, seed=0):
    """Returns the study file. `more` is further text for it."""
    (sets, numbers), rng = SHAPES[shape](size), np.random.default_rng(seed)
    labs, ages = [f"lab{number}" for number in range(numbers.shape[1])], rng.integers(18, 95, size)
    died = rng.random(size) < expit(numbers[:, 0] + sets[:, 3].toarray() + (ages - 60) / 20 - 3)
    patients = {"id": range(size), "age": ages, "sex": rng.choice(["F", "M"], size), "died": died}
    (holder, code), (taker, drug) = sets.nonzero(), code_sets(size, 500, 4, seed=1).nonzero()
    codes = pd.Categorical.from_codes(code, rng.permutation(sorted(code_system("icd10cm").codes())))
    drugs = [f"{'ABCJN'[n % 5]}0{n // 5 % 9 + 1}{'ABCD'[n // 45 % 4]}A0{n // 180 + 1}" for n in range(500)]
    fed = rng.random((size * DAYS, 3)) < expit(2 * numbers[:, :3]).repeat(DAYS, axis=0)
    tables = {
        "patients": patients | dict(zip(labs, numbers.T.round(3), strict=True)),
        "diagnoses": {"id": holder, "code": codes, "age": ages[holder], "main": rng.random(len(code)) < 0.3},
        "drugs": {"id": taker, "atc": pd.Categorical.from_codes(drug, drugs)},
        "feeding": {"id": np.arange(size).repeat(DAYS), "day": np.tile(range(DAYS), size)}
        | dict(zip(["milk", "formula", "glucose"], fed.T, strict=True)),
    }
    Path(folder).mkdir(exist_ok=True)
    for name, columns in tables.items():
        duckdb.from_df(pd.DataFrame(columns)).write_csv(str(Path(folder, f"{name}.csv")))
    defined = {"diagnoses": 'views.diagnoses.codes = "diagnoses"\n', "labs": f"views.labs.columns = {labs}\n"}
    (study := Path(folder, "study.toml")).write_text(TABLES + "".join(map(defined.get, views)) + more)
    return study
