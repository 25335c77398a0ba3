"""A run as it may be released: tables, charts and one page."""

from functools import cached_property
from html import escape
from typing import Any

from graphpheno.analyses import Run
from graphpheno.charts import Figure, draw
from graphpheno.charts.renderer import warm_up
from graphpheno.report.disclosure import ReportSettings, release
from graphpheno.report.page import page


class Report:
    """Small counts are hidden in all that it holds. The keys are those of [report] in a study file."""

    def __init__(self, run: Run, **keys: Any) -> None:
        warm_up()
        self._released = release(run, ReportSettings(**keys))
        self.tables = self._released.tables

    @cached_property
    def charts(self) -> dict[str, Figure]:
        return draw(self.tables)

    @cached_property
    def html(self) -> str:
        return page(self._released, list(self.charts.values()))

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{escape(self.html)}" style="width: 100%; height: 80vh; border: 0"></iframe>'
