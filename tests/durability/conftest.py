import shutil

import pandas as pd
import pytest

import graphpheno as gp
from tests.examples import emptied, write_study

COLUMNS = ["patient_id", "age", "sex", "bmi"]
ANALYSIS = """[views]
diagnoses = { codes = "diagnoses", level = "category" }

[phenotypes]
methods = [{ name = "kmodes", k = 3 }]
stability = "none"
verdicts = false
"""


class Ward:
    """A study whose files come in three editions, with a graph and an output folder."""

    def __init__(self, folder, server):
        self.folder, self.server, self.out = folder, server, folder / "out"
        self.location = server.uri if server else str(self.out / "private/graph.duckdb")
        self.study = write_study(folder / "study", size=1500)
        self.study.write_text(self.study.read_text().partition("[views]")[0] + ANALYSIS)
        self._tables = {file: pd.read_csv(file, dtype=str) for file in self.study.parent.glob("*.csv")}
        self.edit(0)
        self.reset()

    def reset(self):
        shutil.rmtree(self.out, ignore_errors=True)
        if self.server:
            emptied(self.server)

    def edit(self, edition):
        """The second has other events and a column less. The third has lost patients, so it is another dataset."""
        for file, rows in self._tables.items():
            rows = rows[COLUMNS] if file.stem == "patients" else rows
            if edition and file.stem != "patients":
                rows = rows.sample(frac=0.8, random_state=edition)
            elif edition:
                rows = rows.drop(columns="bmi")[: None if edition == 1 else -100]
            rows.to_csv(file, index=False)

    def arguments(self, verb):
        return [verb, self.study, "--graph", self.location, "--replace", *(["--out", self.out] * (verb == "run"))]

    def do(self, verb):
        with gp.open(self.location) as graph:
            if verb == "run":
                gp.run_study(self.study, self.out, graph=graph, replace=True)
            else:
                gp.load_study(self.study, graph, replace=True)


@pytest.fixture(params=["embedded", "neo4j"])
def ward(request, tmp_path):
    return Ward(tmp_path, request.getfixturevalue("server") if request.param == "neo4j" else None)
