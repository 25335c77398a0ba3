"""Each named query, from Python."""

import statistics

import numpy as np

import graphpheno as gp
from benchmarks.harness import timed

COMMON_CODE = "MATCH (:Patient)-[:{}]->(code) WITH code LIMIT 1000 RETURN code.code, count(*) AS n ORDER BY n DESC"
SECONDS_A_QUERY, MOST_TURNS = 1, 50


def time_queries(graph):
    """The name of each, its first time, and the median of further turns with other patients."""
    ids, rng, rows = graph.patients([]).index, np.random.default_rng(0), []
    diagnoses, drugs = (graph.query(COMMON_CODE.format(each)).iloc[:, 0] for each in ("HAS_DIAGNOSIS", "TAKES"))
    values = {"diagnosis": diagnoses[0], "later_diagnosis": diagnoses[1], "drug": drugs[0], "text": "heart"}
    values |= {"phenotype": "1", "other_view": "diagnoses"}
    for query in gp.queries().values():
        times = []
        while len(times) < 2 or (len(times) < MOST_TURNS and sum(times[1:]) < SECONDS_A_QUERY):
            values |= {name: ids[rng.integers(len(ids))] for name in ("id", "other_id")}
            given = {each.name: values[each.name] for each in query.parameters if each.name in values}
            times.append(timed(graph.query, query.name, given)[0])
        rows.append((query.name, 1000 * times[0], 1000 * statistics.median(times[1:])))
    return rows
