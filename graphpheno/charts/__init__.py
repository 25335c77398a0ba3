"""Plain tables to Altair charts. Results draw their exact tables with these, and the report its released ones."""

from graphpheno.charts import ages, feeding, outcomes, phenotypes, targeting  # noqa: F401  (they list their figures)
from graphpheno.charts.figure import Drawn, Figure, Tables, draw

__all__ = ["Drawn", "Figure", "Tables", "draw"]
