import json

import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from tests.examples import contents, edit, rows, stored_run, write_study


def test_both_stores_hold_the_same_run(uri, study, tmp_path):
    embedded = gp.run_study(study, tmp_path / "a").cohort.graph
    with gp.run_study(study, tmp_path / "b", graph=uri).cohort.graph as graph:
        assert contents(graph) == contents(embedded)


def test_stored_edges_are_the_jaccard_of_the_files(graph, study):
    run = stored_run(study, graph)
    diagnoses = pd.read_csv(study.with_name("diagnoses.csv")).set_index("patient_id")["icd10"].str[:3]
    held = diagnoses[diagnoses.index.isin(run.cohort.ids)].groupby("patient_id").agg(set).to_dict()
    edges = pd.DataFrame(rows(graph, schema.SIMILAR_TO, "source", "target", "score", view="diagnoses"))
    assert set(edges[0]) == set(held)
    for patient, own in edges.groupby(0):
        scores = {
            other: len(held[patient] & codes) / len(held[patient] | codes)
            for other, codes in held.items()
            if other != patient
        }
        assert [scores[other] for other in own[1]] == own[2].tolist()
        assert sorted(own[2]) == sorted(filter(None, scores.values()))[-20:]


def test_running_again_replaces_the_run_and_keeps_other_runs(graph, embedded, study):
    other = study.with_name("other.toml")
    other.write_text(study.read_text().replace("labs =", "blood =").replace("within = 365", "within = 200"))
    stored_run(other, graph)
    stored_run(study, graph)
    edit(study, 'labs = { columns = ["creatinine", "albumin", "crp"] }', 'blood = { columns = ["urea"] }')
    edit(study, "died_12m", "died")
    stored_run(study, graph, seed=3)
    stored_run(other, embedded)
    stored_run(study, embedded, seed=3)
    assert contents(graph) == contents(embedded)
    assert rows(graph, schema.RUN, "name", "seed") == [("other", 0), ("small", 3)]
    assert {
        json.loads(text)["random_state"]
        for [text] in rows(graph, schema.MODEL, "parameters", run="small", method="kmeans")
    } == {3}


def test_unchanged_edges_are_left_alone_and_an_analysts_marks_are_never_lost(uri, study):
    with gp.open(uri) as graph:
        stored_run(study, graph)
        graph.query("MATCH ()-[s:SIMILAR_TO {view: 'diagnoses'}]->() SET s.seen = true", write=True)
        edit(study, '"albumin", ', "")
        stored_run(study, graph, seed=1)
        edit(study, '"category"', '"chapter"')
        with pytest.raises(gp.GraphError, match="seen"):
            stored_run(study, graph)
        kept = graph.query("MATCH ()-[s:SIMILAR_TO]->() RETURN DISTINCT s.view, s.seen IS NOT NULL ORDER BY s.view")
    assert kept.to_numpy().tolist() == [["diagnoses", True], ["labs", False]]


def test_a_run_cannot_be_saved_onto_other_data(embedded, study, tmp_path):
    run = stored_run(study, gp.open(tmp_path / "own.duckdb"))
    gp.load_study(write_study(tmp_path / "other", seed=1), embedded)
    with pytest.raises(gp.GraphError, match="does not hold the data"):
        gp.save_run(embedded, run)
