from .analyses import Assignment, Comparison, Outcome, Run, assign, compare, read_outcome, save_run
from .browser.server import Browser
from .clustering import Dbscan, Dpgmm, Fused, KMeans, KModes, Lca, Leiden, Louvain, SnnLouvain, Ward
from .errors import GraphError, GraphphenoError, InputError
from .graph.copying import copy
from .graph.erasing import erase
from .graph.exporting import export
from .graph.graph import Graph, open
from .graph.local.server import LocalServer
from .graph.queries.library import queries
from .graph.runs import drop_run, list_runs
from .loading import Audit, Diagnoses, Drugs, Nutrition, Patients, load
from .phenotypes import Phenotyping, find_phenotypes, judge_view
from .report import summary, write_results
from .study.running import assign_study, load_study, run_study
from .views import Cohort, View, fuse, read_view, select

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
    "compare",
    "copy",
    "drop_run",
    "erase",
    "export",
    "find_phenotypes",
    "fuse",
    "judge_view",
    "list_runs",
    "load",
    "load_study",
    "open",
    "queries",
    "read_outcome",
    "read_view",
    "run_study",
    "save_run",
    "select",
    "summary",
    "write_results",
]
