"""Each call of the Python API, in the order of an analysis and in a fresh process."""

import tempfile
from dataclasses import replace
from functools import partial
from itertools import count

import graphpheno as gp
from benchmarks.harness import heading, in_own_process, row, timed
from benchmarks.product.cohorts import FURTHER_TABLES, write_cohort
from benchmarks.stores import STORES, embedded

REPEATED_UNDER = 3  # seconds. Beyond that, imports and caches are too little of the time to tell cold from warm.
METHODS = ["louvain", "snn_louvain", "leiden", "kmeans", "kmodes", "ward", "lca", "dbscan", "dpgmm"]


def step(name, call, *arguments, may_repeat=True, **keys):
    """Yields its name and its two times, and returns its result."""
    work = partial(call, *arguments, **keys)
    cold, result = timed(work)
    yield name, cold, timed(work)[0] if may_repeat and cold < REPEATED_UNDER else ""
    return result


def views_of(cohort):
    return {
        "diagnoses": {"codes": "diagnoses"},
        "labs": {"columns": list(cohort.patients.filter(like="lab"))},
        "feeding": {"nutrition": "share", "days": (0, 2)},
        "ages": {"ages_of": "diagnoses"},
    }


def on_the_graph(study, location):
    """The calls that read or write it."""
    graph, views, names = gp.open(location), {}, (study.with_name(f"copy {number}") for number in count())
    yield from step("load_study", lambda: gp.load_study(study, graph))
    yield from step("graph.patients", graph.patients)
    yield from step("select, with a score", gp.select, graph, where="x >= 0", derived={"x": {"score": "charlson"}})
    cohort = yield from step("select", gp.select, graph, where="age >= 18")
    for name, keys in views_of(cohort).items():
        views[name] = yield from step(f"read_view, {name}", gp.read_view, cohort, name, **keys)
    run = gp.Run("timed", cohort, [gp.find_phenotypes(views["labs"], gp.Louvain(restarts=1), resamples=0)])
    yield  # which keeps that memory out of the next step's peak
    yield from step("save_run, of one view", gp.save_run, graph, run)
    new = gp.Patients(file=cohort.patients[:1000], id="id")
    yield from step("assign, 1,000 patients", gp.assign, graph, run.name, patients=new)
    yield from step("list_runs", gp.list_runs, graph)
    yield from step("export", lambda: gp.export(graph, next(names)))
    yield from step("copy, to a file", lambda: gp.copy(graph, gp.open(next(names))))
    ids = iter(cohort.ids)
    yield from step("erase", lambda: gp.erase(graph, [next(ids)]))
    yield from step("drop_run", gp.drop_run, graph, run.name, may_repeat=False)


def computing(study, location):
    """The calls that leave the graph alone, and so take as long on either store."""
    gp.load_study(study, graph := gp.open(location))
    cohort, found = gp.select(graph), {}
    views = {name: gp.read_view(cohort, name, **keys) for name, keys in views_of(cohort).items()}
    both, find = [views["diagnoses"], views["labs"]], partial(gp.find_phenotypes, resamples=0)
    yield
    for view in both:
        yield from step(f"network, {view.name}", view.network, may_repeat=False)  # the methods then share it
        for method in METHODS:
            found[view.name, method] = yield from step(f"{method}, {view.name}", find, view, method)
        yield from step(f"kmeans with stability, {view.name}", gp.find_phenotypes, view, "kmeans")
        yield from step(f"judge_view, {view.name}", gp.judge_view, view)
    yield from step("fused", find, gp.fuse(both), "fused")
    feeding, ages = (find(views[name], method) for name, method in (("feeding", "dpgmm"), ("ages", "kmeans")))
    yield
    yield from step("describe_codes", gp.describe_codes, found["diagnoses", "louvain"])
    yield from step("describe_ages", gp.describe_ages, ages)
    yield from step("vary", gp.vary, ages, [{"primary_only": False}])
    yield from step("describe_feeding", gp.describe_feeding, feeding, columns=["age", "sex"])
    yield from step("reproduce", gp.reproduce, feeding, columns=["age", "sex"])
    groups = yield from step("group_by_admission", gp.group_by_admission, feeding, ["age", "sex"])
    yield from step("associate", gp.associate, feeding, "died", groups, adjust_for=["age", "sex"])
    died, first = gp.read_outcome(cohort, "died", column="died"), [found[view.name, "louvain"] for view in both]
    scores = yield from step("compare", gp.compare, died, first)
    targeting = yield from step("target", gp.target, died, both[1:])
    run = gp.Run("timed", cohort, first, [scores], targeting=targeting)
    yield from step("write_results", lambda: gp.write_results(replace(run), study.with_name("results")))


def report_steps(steps, title, size, store):
    heading(f"Python, {size:,} patients, {title}", "Call", "First, s", "Again, s", "Peak MB")
    with tempfile.TemporaryDirectory() as folder, store(folder) as location:
        for cells, peak in in_own_process(steps, write_cohort(folder, size, more=FURTHER_TABLES), location):
            if cells:
                row(*cells, peak)


def report_graph(sizes, stores):
    for size in sizes:
        for name in stores:
            report_steps(on_the_graph, name, size, STORES[name])


def report_computing(sizes):
    for size in sizes:
        report_steps(computing, "computing", size, embedded)
