"""Each named query on the discharges, from Python, on an embedded graph whose Neo4j is warm."""

import statistics
import tempfile
import time

import numpy as np

import graphpheno as gp
from benchmarks.peers.routes import ONE_RUN, write_study

OUTCOME = """
outcomes = { died = { column = "died", exclude_codes = ["V66.7", "427.5"] } }
prediction = { baseline = ["age_years", "sex"], repeats = 1, forest = { trees = [10] } }
"""
VALUES = {"diagnosis": "250", "later_diagnosis": "428", "phenotype": "1", "text": "heart", "other_view": "diagnoses"}
NO_DATA = {"patients_on_drug", "diagnosis_then_drug", "phenotype_drugs", "coprescription_pairs", "feeding_timeline"}
NO_DATA |= {"pattern_associations", "targeted_patients", "run_capture"}


def report():
    with tempfile.TemporaryDirectory() as folder:
        graph = gp.run_study(write_study(folder, ONE_RUN + OUTCOME), folder).cohort.graph
        try:
            time_queries(graph)
        finally:
            graph.close()
            gp.LocalServer(f"{graph.location}.neo4j").stop()


def time_queries(graph):
    ids, rng = graph.patients([]).index, np.random.default_rng(0)

    def milliseconds(query):
        values = VALUES | {"id": ids[rng.integers(len(ids))], "other_id": ids[rng.integers(len(ids))]}
        given = {each.name: values[each.name] for each in query.parameters if each.name in values}
        start = time.perf_counter()
        graph.query(query.name, given)
        return 1000 * (time.perf_counter() - start)

    print(
        f"\n### Named queries\n\nThe first, with the import: {milliseconds(gp.queries()['phenotypes']) / 1000:.0f} s\n"
    )
    print("| Query | First, ms | Median, ms | Slowest twentieth, ms |\n|---|---|---|---|")
    for query in gp.queries().values():
        if query.name not in NO_DATA:
            is_look_up = any(each.name == "id" for each in query.parameters)
            first, *times = (milliseconds(query) for _ in range(201 if is_look_up else 4))
            print(
                f"| {query.name} | {first:.0f} | {statistics.median(times):.1f} | {np.quantile(times, 0.95):.1f} |",
                flush=True,
            )
