"""Reproducible patient phenotypes, kept in a graph that analysts query in Cypher."""

lazy from graphpheno.analyses import Assignment, Comparison, Outcome, Run, assign, compare, read_outcome, save_run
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
lazy from graphpheno.errors import GraphError, GraphphenoError, InputError
lazy from graphpheno.graph.copying import copy
lazy from graphpheno.graph.erasing import erase
lazy from graphpheno.graph.exporting import export
lazy from graphpheno.graph.graph import Graph, open
lazy from graphpheno.graph.local.server import LocalServer
lazy from graphpheno.graph.queries.library import queries
lazy from graphpheno.graph.runs import drop_run, list_runs
lazy from graphpheno.loading import Audit, Diagnoses, Drugs, Nutrition, Patients, load
lazy from graphpheno.phenotypes import Phenotyping, find_phenotypes, judge_view
lazy from graphpheno.report import summary, write_results
lazy from graphpheno.study.running import assign_study, load_study, run_study
lazy from graphpheno.views import Cohort, View, fuse, read_view, select

__all__ = [
    "Assignment",
    "Audit",
    "Browser",
    "Cohort",
    "Comparison",
    "Dbscan",
    "Diagnoses",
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
    "LocalServer",
    "Louvain",
    "Nutrition",
    "Outcome",
    "Patients",
    "Phenotyping",
    "Run",
    "SnnLouvain",
    "View",
    "Ward",
    "assign",
    "assign_study",
    "associate",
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
    "vary",
    "write_results",
]
