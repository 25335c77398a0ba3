"""A chart with its title and caption, and the list of all that can be drawn."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd
lazy from altair.utils.schemapi import debug_mode

from graphpheno.charts.forms import Chart, themed
from graphpheno.charts.renderer import render

Tables = Mapping[str, pd.DataFrame]
FIT = ("view", "method")
EMPTY = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="260" height="24" viewBox="0 0 260 24">'
    '<text y="16" font-family="sans-serif" font-size="11">Too few patients or events to draw.</text></svg>'
)
AT_ONCE = 3  # figures that a result shows of itself in a notebook


@dataclass(frozen=True, eq=False, repr=False)
class Figure:
    """In a notebook it shows as SVG, which needs no network, as Altair's own display would."""

    kind: str
    of: dict[str, str]  # such as its view and method
    title: str
    caption: str
    build: Callable[[], Chart]

    def __repr__(self) -> str:
        return f"Figure({self.title!r})"

    @cached_property
    def chart(self) -> Chart:
        """The Altair chart, to restyle or save. It embeds the rows that it draws."""
        with debug_mode(False):  # or each part is checked against the schema as it is made
            return themed(self.build())

    @cached_property
    def drawing(self) -> Future[str]:
        return render(self.chart.to_dict(validate=False))

    @property
    def svg(self) -> str:
        svg = self.drawing.result()
        return svg if re.match(r'<svg [^>]* width="[\d.]+"', svg) else EMPTY  # with no rows, Vega's size is infinite

    def _repr_html_(self) -> str:
        words = f"<b>{escape(self.title)}</b><p>{escape(self.caption)}</p>"
        return f'<figure style="background: white; color: black">{words}{self.svg}</figure>'


class Kind(NamedTuple):
    build: Callable[..., Chart]
    title: str
    caption: str
    needs: str
    per: Sequence[str]


KINDS: dict[str, Kind] = {}


def figure(title: str, caption: str, needs: str, per: Sequence[str] = FIT) -> Callable[[Any], Any]:
    """Lists a function whose parameters are named after tables. It is drawn for each value of `per`, from the rows of
    its first table that have a value under `needs`.
    """

    def listed(build: Any) -> Any:
        KINDS[build.__name__] = Kind(build, title, caption, needs, per)
        return build

    return listed


def draw(tables: Tables) -> dict[str, Figure]:
    """Every figure that those tables allow, by a name such as "map: labs, louvain". None is built until it is shown."""
    figures = {}
    for name, kind in KINDS.items():
        first, *others = (tables.get(table) for table in inspect.signature(kind.build).parameters)
        if first is None or first.empty or any(each is None for each in others):
            continue
        rows, keys = first.dropna(subset=kind.needs), [key for key in kind.per if key in first]
        for values, own in rows.groupby(keys, sort=False) if keys else [((), rows)] * bool(len(rows)):
            of = dict(zip(keys, values, strict=True))
            suffix = f": {', '.join(values)}" if keys else ""
            figures[name + suffix] = Figure(
                name, of, kind.title + suffix, kind.caption, partial(_built, kind, own, others, of)
            )
    return figures


def rows_of(table: pd.DataFrame, /, **values: object) -> pd.DataFrame:
    """Those with these values, in whichever of these columns the table has."""
    for column, value in values.items():
        table = table[table[column] == value] if column in table else table
    return table


def _built(kind: Kind, first: pd.DataFrame, others: list, of: dict[str, str]) -> Chart:
    return kind.build(first, *(rows_of(table, **of) for table in others))


class Drawn(ABC):
    """A result that has tables, and so draws itself."""

    @property
    @abstractmethod
    def tables(self) -> Tables:
        """By the name of the file that a run writes each to. They are exact, and not for release."""

    @property
    def charts(self) -> dict[str, Figure]:
        return draw(self.tables)

    def _repr_html_(self) -> str:
        shown = (each._repr_html_() for each in islice(self.charts.values(), AT_ONCE))
        return f"<pre>{escape(repr(self))}</pre>{''.join(shown)}"
