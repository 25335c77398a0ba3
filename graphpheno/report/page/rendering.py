"""Fill the templates. Every value is escaped; only our own SVG is let through."""

import re
from collections.abc import Sequence
from functools import cache

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from graphpheno.charts import Figure
from graphpheno.clustering.checks.stability import DISSOLVED, STABLE
from graphpheno.report.disclosure import Released
from graphpheno.report.page import wording
from graphpheno.report.page.headlines import headlines
from graphpheno.report.page.reading import Reading

SCALE, LEAST_SCALE = 1.15, 0.75  # a chart that would have to shrink further scrolls


def page(released: Released, figures: Sequence[Figure]) -> str:
    read = Reading(released.tables, released.about)

    def figures_of(kind: str, **keys: str) -> list[Figure]:
        return [each for each in figures if each.kind == kind and (each.of | keys) == (keys | each.of)]

    names = {
        "read": read,
        "table": read.table,
        "count": read.count,
        "figures": figures_of,
        "headlines": headlines(read),
    }
    return _filled("report.html", figures, about=read.about, **names)


def private_page(title: str, figures: Sequence[Figure]) -> str:
    return _filled("private.html", figures, about={"title": title}, figures=figures)


def _filled(template: str, among: Sequence[Figure], **names: object) -> str:
    """A chart is begun where the template asks for it, and put in at the end, so that both cores work."""

    def place(figure: Figure) -> Markup:
        figure.drawing  # noqa: B018
        return Markup(f"<chart {among.index(figure)}>")

    text = _templates().get_template(template).render(place=place, **names)
    return re.sub(r"<chart (\d+)>", lambda found: _inline(among[int(found[1])].svg, found[1]), text)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        name: getattr(wording, name) for name in ("percent", "points", "fixed", "number", "p_value", "listed", "plural")
    }
    templates.filters |= {"rows": lambda table: table.to_dict("records")}
    templates.tests["known"] = lambda value: bool(pd.notna(value))
    templates.globals |= {"STABLE": STABLE, "DISSOLVED": DISSOLVED}
    return templates


def _inline(svg: str, number: str) -> str:
    """Each chart numbers its gradients for itself, and in one page they must differ."""
    names: dict[str, str] = {}
    svg = re.sub(r'( id="|"url\(#)(\w+)', lambda at: at[1] + names.setdefault(at[2], f"_{number}_{len(names)}"), svg)
    width = float(re.findall(r' width="([\d.]+)"', svg)[0])
    return svg.replace("<svg ", f'<svg style="width:{SCALE * width:.0f}px;min-width:{LEAST_SCALE * width:.0f}px" ', 1)
