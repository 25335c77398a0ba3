"""Questions asked of phenotypes, and the run that holds the answers."""

from graphpheno.analyses.assigning import Assignment, assign
from graphpheno.analyses.compare import Comparison, PredictionSettings, compare
from graphpheno.analyses.outcome import Outcome, OutcomeSettings, read_outcome
from graphpheno.analyses.run import Run
from graphpheno.analyses.saving import save_run
from graphpheno.analyses.targeting import Targeting, target

__all__ = [
    "Assignment",
    "Comparison",
    "Outcome",
    "OutcomeSettings",
    "PredictionSettings",
    "Run",
    "Targeting",
    "assign",
    "compare",
    "read_outcome",
    "save_run",
    "target",
]
