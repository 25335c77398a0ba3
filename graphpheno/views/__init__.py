"""From the graph to matrices: a cohort, and each of its data types with row ids."""

from graphpheno.views.cohort import Cohort, select
from graphpheno.views.frozen import FrozenView
from graphpheno.views.population import CohortSettings, Derived
from graphpheno.views.reading import ViewSettings, fuse, read_view, reread
from graphpheno.views.view import View

__all__ = [
    "Cohort",
    "CohortSettings",
    "Derived",
    "FrozenView",
    "View",
    "ViewSettings",
    "fuse",
    "read_view",
    "reread",
    "select",
]
