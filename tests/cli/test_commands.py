import io
import json
import subprocess
import sys

import pandas as pd
import pytest

import graphpheno as gp
from tests.examples import command, edit, stored_run

SIZES = """
MATCH (p:Patient)-[:MEMBER_OF]->(f:Phenotype {view: $view, method: 'kmeans'}) WHERE p.age >= $age
RETURN f.phenotype AS phenotype, count(p) AS size ORDER BY phenotype
"""


@pytest.mark.long
def test_the_demo_runs_and_never_overwrites_an_edited_study(tmp_path):
    done = command("demo", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Simulated" in done.stdout and "737 in the graph" in done.stdout
    study = tmp_path / "graphpheno-demo/simulated/inpatients.toml"
    edit(study, "Simulated older", "My")
    assert "Move it away" in command("demo", cwd=tmp_path).stderr
    assert "My inpatients" in study.read_text()


@pytest.mark.long
def test_run_query_copy_and_the_local_server(jars, study, tmp_path):
    assert command("run", study, "--out", tmp_path).returncode == 0
    embedded, home = tmp_path / "private/graph.duckdb", tmp_path / "home"
    phenotypes = pd.read_csv(tmp_path / "private/phenotypes.csv", dtype={"phenotype": str})
    expected = phenotypes.query("view == 'labs' and method == 'kmeans'")[["phenotype", "size"]]

    uri = command("neo4j", "start", "--home", home).stdout.strip()
    assert command("copy", embedded, uri).returncode == 0
    question = (SIZES, "--param", "view=labs", "--param", "age=70")
    assert json.loads(command("query", uri, *question, "--format", "json").stdout) == expected.to_dict("records")
    assert command("query", embedded, *question, "--format", "csv").stdout == expected.to_csv(index=False)
    assert command("query", uri, "RETURN [1] AS a, null AS b").stdout == "a    b\n[1]  null\n(1 row)\n"

    assert command("query", uri, "RETURN [1.0 / 0] AS a", "--format", "json").stdout == '[{"a":["Infinity"]}]\n'

    mistake = command("query", uri, "MATCH (n RETURN n")
    assert mistake.returncode == 1 and "line 1, column 10" in mistake.stderr and "Traceback" not in mistake.stderr
    assert "outcome_by_phenotype" in command("queries").stdout
    named = command("query", uri, "highest_risks", "--param", "limit=3", "--format", "json")
    risks = pd.read_csv(tmp_path / "private/risks.csv").sort_values(["probability", "id"], ascending=[False, True])
    assert [row["id"] for row in json.loads(named.stdout)] == risks["id"][:3].tolist()
    (tmp_path / "many.CYPHER").write_text("UNWIND range(1, 20001) AS n RETURN n")
    for format, read in {"csv": pd.read_csv, "json": pd.read_json}.items():
        printed = command("query", uri, tmp_path / "many.CYPHER", "--format", format).stdout
        assert read(io.StringIO(printed))["n"].tolist() == list(range(1, 20_002))

    assert uri in command("neo4j", "status").stdout
    assert "Stopped" in command("neo4j", "stop", "--home", home).stdout
    assert command("neo4j", "status", "--home", home).returncode == 1
    assert command("neo4j", "start", "--home", home).stdout.strip() == uri
    assert "200" in command("query", uri, "MATCH (p:Patient) RETURN count(p)").stdout
    assert "Stopped" in command("neo4j", "stop", "--home", home).stdout


def test_runs_export_erase_and_drop(study, tmp_path):
    stored_run(study, graph := gp.open(tmp_path / "graph.duckdb"))
    assert command("export", graph.location, tmp_path / "tables").returncode == 0
    assert len(pd.read_parquet(tmp_path / "tables/Patient.parquet")) == 200
    assert "Erased 2 patients" in command("erase", graph.location, "sim007", "sim008", input="").stdout
    assert json.loads(command("runs", graph.location, "--format", "json").stdout)[0]["state"] == "stale"
    assert command("drop", graph.location, "small").returncode == 0
    assert gp.list_runs(graph).empty and len(graph.patients()) == 198


def test_an_error_is_a_line_with_no_traceback(study, tmp_path):
    edit(study.with_name("patients.csv"), "sim002,", "sim001,")
    done = command("load", study, "--graph", tmp_path / "graph.duckdb")
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and "line 3" in done.stderr and "duplicate id" in done.stderr
    assert not (tmp_path / "graph.duckdb").exists()


def test_a_table_is_not_taken_for_a_graph(study):
    assert "not a valid DuckDB database" in command("runs", study.with_name("patients.csv")).stderr


def test_help_needs_none_of_the_slow_libraries():
    code = "import sys, graphpheno.cli; print({'numpy', 'pandas', 'duckdb', 'neo4j'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
