"""From the graph to matrices: a cohort, and each of its data types with row ids."""

from graphpheno.views.cohort import Cohort, CohortSettings, select
from graphpheno.views.reading import ViewSettings, read_view
from graphpheno.views.view import View

__all__ = ["Cohort", "CohortSettings", "View", "ViewSettings", "read_view", "select"]
