from .analyses import Assignment, Comparison, Outcome, Run, assign, compare, read_outcome, save_run
from .clustering import Dbscan, Dpgmm, Fused, KMeans, KModes, Lca, Leiden, Louvain, SnnLouvain, Ward
from .errors import GraphError, GraphphenoError, InputError
from .graph.copying import copy
from .graph.graph import Graph, open
from .graph.local.server import LocalServer
from .loading import Audit, Diagnoses, Drugs, Nutrition, Patients, load
from .phenotypes import Phenotyping, find_phenotypes, judge_view
from .report import summary, write_results
from .study.running import assign_study, load_study, run_study
from .views import Cohort, View, fuse, read_view, select

__all__ = [
    "Assignment",
    "Audit",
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
    "find_phenotypes",
    "fuse",
    "judge_view",
    "load",
    "load_study",
    "open",
    "read_outcome",
    "read_view",
    "run_study",
    "save_run",
    "select",
    "summary",
    "write_results",
]
