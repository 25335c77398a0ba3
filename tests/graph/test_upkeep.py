"""Listing and dropping runs, erasing patients, and exporting."""

import base64

import igraph
import networkx as nx
import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.graph.graph import Writer
from tests.examples import contents, edit, rows, stored_run, table


def other_study(study):
    other = study.with_name("other.toml")
    other.write_text(study.read_text().replace("labs =", "blood =").replace("within = 365", "within = 200"))
    return other


def without(study, patient):
    for name in ("patients", "diagnoses", "drugs"):
        file = study.with_name(f"{name}.csv")
        file.write_text("".join(line for line in file.read_text().splitlines(True) if patient not in line))


def test_runs_are_listed_and_dropping_one_leaves_the_graph_as_it_was(graph, study):
    run = stored_run(study, graph)
    before = contents(graph)
    stored_run(other_study(study), graph, seed=4)
    listed = gp.list_runs(graph)
    assert listed.loc["other", ["state", "seed", "patients", "views"]].tolist() == [
        "current",
        4,
        len(run.cohort.ids),
        ["diagnoses", "blood"],
    ]
    with pytest.raises(gp.InputError, match="Did you mean 'other'"):
        gp.drop_run(graph, "othr")
    gp.drop_run(graph, "other")
    assert contents(graph) == before
    edit(study.with_name("diagnoses.csv"), "J18.9", "J18.0")
    gp.load_study(study, graph)
    assert gp.list_runs(graph)["state"].to_dict() == {"small": "stale"}
    gp.drop_run(graph, "small")
    assert gp.list_runs(graph).empty and not rows(graph, schema.SIMILAR_TO) and len(graph.patients()) == 200


def test_a_run_never_passes_off_the_edges_of_another_as_its_own(uri, study):
    other, fit = study.with_name("other.toml"), {"run": "small", "view": "labs", "method": "kmeans"}
    other.write_text(study.read_text().replace("age >= 70", "age >= 80"))
    with gp.open(uri) as graph:
        stored_run(study, graph)
        before = contents(graph)
        stored_run(other, graph)
        with pytest.raises(gp.InputError, match="run the study again"):
            graph.query("between_phenotypes", fit)
        gp.drop_run(graph, "other")
        assert not rows(graph, schema.SIMILAR_TO)
        with pytest.raises(gp.InputError, match="run the study again"):
            graph.query("similar_patients", {"id": "sim007", "view": "labs"})
        stored_run(study, graph)
        assert contents(graph) == before


def test_a_dropped_run_leaves_no_byte_in_the_file(embedded, study, tmp_path):
    secret = base64.b16encode(bytes(range(40, 60)))
    edit(study, "age >= 70", f"age >= 70 and sex != '{secret.decode()}'")
    stored_run(study, embedded)
    assert secret in (tmp_path / "embedded.duckdb").read_bytes()
    gp.drop_run(embedded, "small")
    assert secret not in (tmp_path / "embedded.duckdb").read_bytes()


def test_what_could_mean_other_patients_erases_nobody(embedded):
    gp.load(embedded, patients=gp.Patients(file=table("id | age \n 1 | 3 \n 2 | 2 \n 3 | 2"), id="id"))
    patients = embedded.patients()
    for unclear in (patients.loc[["1"], "age"], patients > 2, pd.DataFrame({"p.age": [3]})):
        with pytest.raises(gp.InputError):
            gp.erase(embedded, unclear)
    gp.erase(embedded, patients["age"] > 2)
    assert embedded.patients().index.tolist() == ["2", "3"]


def test_an_erased_patient_is_nowhere_and_running_again_gives_the_clean_result(graph, embedded, study, tmp_path):
    with study.with_name("diagnoses.csv").open("a") as file:
        file.write("sim007,A20.1\n")
    gp.run_study(study, tmp_path, graph=graph)
    before = contents(graph)
    assert gp.erase(graph, ["sim007"]) == ["small"]

    after = contents(graph)
    assert "sim007" in str(before) and "A20" in str(before)
    assert "sim007" not in str(after) and "A20" not in str(after)
    assert set(rows(graph, schema.MODEL, "kind", "arrays")) == {("method", None)}
    for kind in (schema.SIMILAR_TO, schema.MEMBER_OF, schema.HAS_DIAGNOSIS, schema.AT_RISK_OF, schema.PATIENT):
        assert after[kind.name] == [row for row in before[kind.name] if "sim007" not in row]
    sizes = pd.Series(dict(rows(graph, schema.PHENOTYPE, schema.KEY, "size")))
    assert sizes.to_dict() == graph.read(schema.MEMBER_OF).to_pandas()["target"].value_counts().to_dict()
    assert gp.list_runs(graph)["state"].item() == "stale"
    with pytest.raises(gp.GraphError, match="was erased"):
        gp.assign_study(tmp_path, study, graph=graph)

    without(study, "sim007")
    stored_run(study, graph)
    stored_run(study, embedded)
    assert contents(graph) == contents(embedded)


@pytest.mark.long
def test_the_file_and_its_copy_for_cypher_keep_no_byte_of_them(jars, tmp_path):
    secret = base64.b16encode(bytes(range(40, 60)))  # too odd for DuckDB to compress
    patients = pd.DataFrame({"id": ["1", "2"], "note": [secret.decode(), None]})

    def files_with_it():
        return [file for file in tmp_path.rglob("*") if file.is_file() and secret in file.read_bytes()]

    with gp.open(tmp_path / "graph.duckdb") as graph:
        gp.load(graph, patients=gp.Patients(file=patients, id="id"))
        assert len(graph.query("MATCH (p:Patient) RETURN p")) == 2
        assert tmp_path / "graph.duckdb" in files_with_it()
        gp.erase(graph, [1])
        assert not files_with_it() and not list(tmp_path.glob("*.neo4j/data/*/neo4j"))
        assert graph.patients().index.tolist() == ["2"]
    assert (tmp_path / "graph.duckdb").stat().st_mode & 0o077 == 0


def test_an_erasure_that_cannot_be_whole_changes_nothing(graph):
    stays = table("id | who \n 1 | a \n 2 | a \n 3 | b")
    gp.load(graph, patients=gp.Patients(file=stays, id="id", person="who"))
    for ids, message in [(["3", "4"], "no patient '4'"), (["1"], "other stays.*2")]:
        with pytest.raises(gp.InputError, match=message):
            gp.erase(graph, ids)
    assert len(graph.patients()) == 3
    gp.erase(graph, ["1", "2"])
    assert graph.patients().index.tolist() == ["3"]


def test_an_erasure_that_was_stopped_can_be_run_again(graph, study, monkeypatch):
    def stop_after_the_patients(writer, kind, /, **where):
        delete(writer, kind, **where)
        if kind is schema.PATIENT:
            raise KeyboardInterrupt

    gp.load_study(study, graph)
    delete = Writer.delete
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Writer, "delete", stop_after_the_patients)
        gp.erase(graph, ["sim007"])
    gp.erase(graph, ["sim007"])
    assert not graph.unfinished() and rows(graph, schema.SOURCE, "rows", name="patients") == [(199,)]


@pytest.mark.filterwarnings("ignore:Could not add vertex ids")  # igraph keeps the patients' own
def test_exports_are_whole_and_other_programs_read_them(graph, study, tmp_path):
    patients = pd.read_csv(study.with_name("patients.csv"))
    text = '<b> & "é"\nnext'
    patients.assign(**{'a "<note>"': [text, "bell\a"] + [None] * 198}).to_csv(
        study.with_name("patients.csv"), index=False
    )
    run = stored_run(study, graph)
    gp.export(graph, tmp_path / "tables")
    gp.export(graph, tmp_path / "whole.graphml")

    tables = {file.stem: pd.read_parquet(file) for file in (tmp_path / "tables").iterdir()}
    assert tables["Patient"].set_index("id")["age"].to_dict() == patients.set_index("patient_id")["age"].to_dict()
    assert len(tables["Patient_MEMBER_OF_Phenotype"]) == len(run.memberships)
    network = nx.read_graphml(tmp_path / "whole.graphml", force_multigraph=True)
    nodes = {values["gp_key"]: values for _, values in network.nodes(data=True)}
    assert nodes["sim001"]['a "<note>"'] == text and 'a "<note>"' not in nodes["sim003"]
    assert (nodes["sim001"]["age"], nodes["sim001"]["died"]) == (patients["age"][0], patients["died"][0])
    edges = [
        (network.nodes[a]["id"], network.nodes[b]["id"], values["view"], values["score"])
        for a, b, values in network.edges(data=True)
        if values["gp_kind"] == "SIMILAR_TO"
    ]
    assert sorted(edges, key=repr) == rows(graph, schema.SIMILAR_TO)
    read = igraph.Graph.Read_GraphML(str(tmp_path / "whole.graphml"))
    assert read.ecount() == sum(len(each) for each in tables.values() if "source" in each)
    with pytest.raises(gp.InputError, match=r"no export to \.csv"):
        gp.export(graph, tmp_path / "whole.csv")
    for name in ("tables", "whole.graphml"):
        assert (tmp_path / name).stat().st_mode & 0o077 == 0
        with pytest.raises(gp.InputError, match="exists"):
            gp.export(graph, tmp_path / name)
