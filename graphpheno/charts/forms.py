"""The few forms that the charts take. Colours are Okabe and Ito's, or ramps that do not set red against green."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
lazy import altair as alt

lazy from graphpheno.charts.marks import Marks

type Chart = Any  # Altair has a class for each way of composing one
BLUE, ORANGE, GREY, INK = "#0072B2", "#D55E00", "#8A929B", "#1C2530"
COLOURS = [BLUE, "#E69F00", "#009E73", ORANGE, "#56B4E9", "#CC79A7", INK, GREY]
DASHES = [[1, 0], [6, 2], [2, 2], [8, 2, 2, 2]]
DIVERGING = ["#2166AC", "#F7F7F7", "#C2500A"]
WIDTH, HEIGHT, ROW = 260, 190, 18
PANEL = {"width": 130, "height": 85}
LONGEST = 42  # characters in a label


def themed(chart: Chart) -> Chart:
    text = {"labelFontSize": 11, "titleFontSize": 11, "titleFontWeight": "normal", "labelLimit": 0}  # cutting is slow
    return chart.configure(
        font="Liberation Sans, Arial, Helvetica, sans-serif",
        aria=False,
        background="transparent",
        view={"stroke": None},
        axis={**text, "gridColor": "#E8EBEE", "domainColor": GREY, "tickColor": GREY},
        legend={**text, "orient": "top", "gradientThickness": 8, "gradientLength": 150, "titleLimit": 0},
        header={"labelFontSize": 11, "labelFontWeight": "bold", "labelLimit": 0, "title": None},
        range={"category": COLOURS},
    )


def base(rows: pd.DataFrame | None = None) -> Chart:
    return Marks() if rows is None else Marks(rows)


def along(field: str, title: str | None, form: str = "~f", ticks: int = 5, **scale: Any) -> dict[str, Any]:
    """An axis of numbers."""
    axis = {"format": form, "tickCount": ticks}
    return {"field": field, "type": "quantitative", "title": title, "axis": axis, "scale": scale}


def named(field: str, order: Iterable[object] | None = None, title: str | None = None) -> dict[str, Any]:
    """An axis, colour or panel of names; by default in the order of the rows."""
    return {"field": field, "type": "nominal", "title": title, "sort": None if order is None else list(order)}


def numerically(phenotypes: pd.Series) -> list[str]:
    return sorted(phenotypes.astype("str").unique(), key=lambda name: (not name.isdigit(), len(name), name))


def coded(codes: pd.Series, titles: pd.Series) -> pd.Series:
    """A code with as much of its title as fits."""
    pairs = zip(codes, titles, strict=True)
    labels = pd.Series([title if title.startswith(code) else f"{code} {title}" for code, title in pairs], codes.index)
    return labels.where(labels.str.len() <= LONGEST, labels.str[: LONGEST - 1] + "…")


def heat_map(
    rows: pd.DataFrame,
    x: dict,
    y: dict,
    shade: str,
    title: str,
    form: str,
    step: int = 28,
    text: str | None = None,
    reach: tuple[float, ...] | None = None,
) -> Chart:
    """Three values in `reach` make a scale that diverges from the middle one. Cells show `text`, if it is given."""
    reach = reach or (0, max(rows[shade].max(), 1e-9))
    scale = {"domain": reach, "range": DIVERGING if len(reach) == 3 else ["#F3F7FB", BLUE], "clamp": True}
    middle, span = reach[-2], reach[-1] - reach[-2]
    rows = rows[[x["field"], y["field"], shade, *filter(None, [text])]].assign(
        is_dark=(rows[shade] - middle).clip(None if len(reach) == 3 else 0).abs() > 0.75 * span
    )
    cells = base(rows).encode(
        x={"axis": {"labelAngle": 0, "orient": "top", "ticks": False, "domain": False}} | x,
        y={"axis": {"ticks": False, "domain": False}} | y,
    )
    colour = {
        "field": shade,
        "type": "quantitative",
        "title": title,
        "scale": scale | {"interpolate": "lab"},
        "legend": {"format": form, "orient": "bottom"},
    }
    layers = [cells.mark_rect(stroke="white").encode(color=colour)]
    if text:
        ink = {"condition": {"test": "datum.is_dark", "value": "white"}, "value": INK}
        layers.append(cells.mark_text(fontSize=10).encode(text={"field": text, "type": "nominal"}, color=ink))
    return alt.layer(*layers).properties(width={"step": step}, height={"step": ROW})


def intervals(rows: pd.DataFrame, label: str, x: dict, null: float | None, is_marked: pd.Series | None = None) -> Chart:
    """A point with a line from `low` to `high` for each row; and a rule where nothing would be going on."""
    rows = rows[[label, x["field"], "low", "high"]].assign(
        colour=BLUE if is_marked is None else is_marked.map({True: BLUE, False: GREY})
    )
    marks = base(rows).encode(
        y=named(label) | {"axis": {"ticks": False, "domain": False}},
        color={"field": "colour", "type": "nominal", "scale": None},
    )
    layers = [
        marks.mark_rule(strokeWidth=2).encode(x=x | {"field": "low"}, x2="high"),
        marks.mark_point(filled=True, size=55, opacity=1).encode(x=x),
    ]
    if null is not None:
        layers.insert(0, base(pd.DataFrame({x["field"]: [null]})).mark_rule(strokeDash=[3, 3], color=INK).encode(x=x))
    return alt.layer(*layers).properties(width=WIDTH - 40, height={"step": ROW + 2})


def lines(rows: pd.DataFrame, x: dict, y: dict, by: str | None = None, **mark: Any) -> Chart:
    """Lines differ in their dashes as well as their colour."""
    chart = base(rows).mark_line(color=BLUE, **mark).encode(x=x, y=y).properties(width=WIDTH, height=HEIGHT)
    if not by:
        return chart
    own = named(by) | {
        "scale": {"domain": rows[by].unique().tolist()},
        "legend": {"columns": 3, "symbolSize": 350, "symbolType": "stroke"},
    }
    return chart.encode(color=own, strokeDash=own | {"scale": own["scale"] | {"range": DASHES}})


def band(rows: pd.DataFrame, x: dict, y: dict, low: str = "lower_quartile", high: str = "upper_quartile") -> Chart:
    return base(rows).mark_area(color=BLUE, opacity=0.2).encode(x=x, y=y | {"field": low}, y2=high)


def panels(chart: Chart, by: str, order: Iterable[object], columns: int = 4, **size: int) -> Chart:
    return chart.properties(**PANEL | size).facet(alt.Facet(**named(by, order)), columns=columns, spacing=14)
