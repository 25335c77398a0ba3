"""Fill the templates. Every value is escaped; only our own SVG is let through."""

import re
from collections.abc import Sequence
from functools import cache

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from graphpheno.charts import Figure
from graphpheno.clustering.checks.stability import DISSOLVED, STABLE
from graphpheno.fingerprint import fingerprint
from graphpheno.report.disclosure import Released
from graphpheno.report.page import wording
from graphpheno.report.page.headlines import headlines
from graphpheno.report.page.reading import Reading

SCALE, LEAST_SCALE = 1.15, 0.75  # a chart that would have to shrink further scrolls


def page(released: Released, figures: Sequence[Figure]) -> str:
    read = Reading(released.tables, released.about)

    def figures_of(kind: str, **keys: str) -> list[Figure]:
        return [each for each in figures if each.kind == kind and (each.of | keys) == (keys | each.of)]

    template = _templates().get_template("report.html")
    return template.render(
        read=read, about=read.about, table=read.table, count=read.count, figures=figures_of, headlines=headlines(read)
    )


def private_page(title: str, figures: Sequence[Figure]) -> str:
    return _templates().get_template("private.html").render(about={"title": title}, figures=figures)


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
    templates.filters |= {"inline": _inline, "rows": lambda table: table.to_dict("records")}
    templates.tests["known"] = lambda value: bool(pd.notna(value))
    templates.globals |= {"STABLE": STABLE, "DISSOLVED": DISSOLVED}
    return templates


def _inline(figure: Figure) -> Markup:
    """Each chart numbers its gradients for itself, and in one page they must differ."""
    names: dict[str, str] = {}
    own = fingerprint(figure.title)
    svg = re.sub(
        r'( id="|"url\(#)(\w+)', lambda found: found[1] + names.setdefault(found[2], f"_{own}{len(names)}"), figure.svg
    )
    width = float(re.findall(r' width="([\d.]+)"', svg)[0])
    return Markup(
        svg.replace("<svg ", f'<svg style="width:{SCALE * width:.0f}px;min-width:{LEAST_SCALE * width:.0f}px" ', 1)
    )
