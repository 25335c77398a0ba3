"""The similarity network coloured by phenotype. Each mark is a patient, so it is for private/ alone."""

import pandas as pd

from graphpheno.analyses import Run
from graphpheno.charts import draw
from graphpheno.report.page import private_page


def network_page(run: Run) -> str | None:
    """For the first method on each view."""
    first = {each.view.name: each for each in reversed(run.phenotypings)}
    tables = [each.network().assign(view=name, method=each.method) for name, each in reversed(first.items())]
    figures = draw({"network": pd.concat(tables)}) if tables else {}
    return private_page(run.title or run.name, list(figures.values())) if figures else None
