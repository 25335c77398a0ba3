from .analyses import Comparison, Outcome, Run, compare, read_outcome, save_run
from .clustering import KMeans, Louvain
from .errors import GraphError, GraphphenoError, InputError
from .graph.copying import copy
from .graph.graph import Graph, open
from .graph.local.server import LocalServer
from .loading import Audit, Diagnoses, Drugs, Nutrition, Patients, load
from .phenotypes import Phenotyping, find_phenotypes
from .report import summary, write_results
from .study.running import load_study, run_study
from .views import Cohort, View, read_view, select

__all__ = [
    "Audit",
    "Cohort",
    "Comparison",
    "Diagnoses",
    "Drugs",
    "Graph",
    "GraphError",
    "GraphphenoError",
    "InputError",
    "KMeans",
    "LocalServer",
    "Louvain",
    "Nutrition",
    "Outcome",
    "Patients",
    "Phenotyping",
    "Run",
    "View",
    "compare",
    "copy",
    "find_phenotypes",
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
