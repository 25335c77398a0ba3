"""Reproducible patient phenotypes, kept in a graph that analysts query in Cypher."""

lazy from graphpheno.analyses import (
    Assignment,
    Comparison,
    Outcome,
    Run,
    Targeting,
    assign,
    compare,
    read_outcome,
    save_run,
    target,
)
lazy from graphpheno.analyses.findings import (
    associate,
    describe_ages,
    describe_codes,
    describe_feeding,
    group_by_admission,
    reproduce,
    vary,
)
lazy from graphpheno.browser.server import Browser
lazy from graphpheno.clustering import Dbscan, Dpgmm, Fused, KMeans, KModes, Lca, Leiden, Louvain, SnnLouvain, Ward
lazy from graphpheno.errors import ClusterError, GraphError, GraphphenoError, InputError
lazy from graphpheno.graph.copying import copy
lazy from graphpheno.graph.erasing import erase
lazy from graphpheno.graph.exporting import export
lazy from graphpheno.graph.graph import Graph, open
lazy from graphpheno.graph.local.server import LocalServer
lazy from graphpheno.graph.queries.library import queries
lazy from graphpheno.graph.runs import drop_run, list_runs
lazy from graphpheno.loading import (
    Audit,
    Database,
    Diagnoses,
    Dictionary,
    Drugs,
    Link,
    Measurements,
    Nutrition,
    Patients,
    load,
)
lazy from graphpheno.parallel.dask import cluster
lazy from graphpheno.phenotypes import Phenotyping, find_phenotypes, judge_view
lazy from graphpheno.report import Report, summary, write_results
lazy from graphpheno.study.init import init_study
lazy from graphpheno.study.running import assign_study, load_study, run_study
lazy from graphpheno.views import Cohort, View, fuse, read_view, select

__all__ = [
    "Assignment",
    "Audit",
    "Browser",
    "ClusterError",
    "Cohort",
    "Comparison",
    "Database",
    "Dbscan",
    "Diagnoses",
    "Dictionary",
    "Dpgmm",
    "Drugs",
    "Fused",
    "Graph",
    "GraphError",
    "GraphphenoError",
    "InputError",
    "KMeans",
    "KModes",
    "Lca",
    "Leiden",
    "Link",
    "LocalServer",
    "Louvain",
    "Measurements",
    "Nutrition",
    "Outcome",
    "Patients",
    "Phenotyping",
    "Report",
    "Run",
    "SnnLouvain",
    "Targeting",
    "View",
    "Ward",
    "assign",
    "assign_study",
    "associate",
    "cluster",
    "compare",
    "copy",
    "describe_ages",
    "describe_codes",
    "describe_feeding",
    "drop_run",
    "erase",
    "export",
    "find_phenotypes",
    "fuse",
    "group_by_admission",
    "init_study",
    "judge_view",
    "list_runs",
    "load",
    "load_study",
    "open",
    "queries",
    "read_outcome",
    "read_view",
    "reproduce",
    "run_study",
    "save_run",
    "select",
    "summary",
    "target",
    "vary",
    "write_results",
]
