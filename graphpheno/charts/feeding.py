"""Feeding patterns, the groups that they fall into at admission, and their associations."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fclusterdata
lazy import altair as alt

from graphpheno.charts.figure import figure
from graphpheno.charts.forms import (
    BLUE,
    COLOURS,
    INK,
    ORANGE,
    ROW,
    WIDTH,
    Chart,
    along,
    base,
    heat_map,
    intervals,
    lines,
    named,
    numerically,
    panels,
)
from graphpheno.charts.outcomes import SLANTED

MOST_PATTERNS, MOST_NUTRIENTS, MOST_PAIRS = 10, 8, 30
AXES, NEAR = ["pc1", "pc2"], [0.09, 0.05]  # of each axis's span: about a label's width and height


@figure(
    "Feeding over time",
    "In the largest patterns, over twenty equal steps of each patient's days. A gap rests on too few patients.",
    needs="patients",
)
def timelines(feeding_timelines: pd.DataFrame) -> Chart:
    rows = _largest(feeding_timelines)[["pattern", "nutrient", "step", "value"]]
    x = along("step", "Step", "d", 3, nice=False)
    if feeding_timelines["statistic"].iloc[0] == "share":
        return panels(
            lines(rows, x, along("value", "Given", ".0%", 3), "nutrient"), "pattern", rows["pattern"].unique()
        )
    rows = rows[rows["pattern"].isin(rows["pattern"].unique()[: len(COLOURS)])]
    chart = lines(rows, x, along("value", "Mean", ticks=4), "pattern")
    return panels(chart, "nutrient", rows["nutrient"].unique(), 3, width=200, height=140).resolve_scale(y="independent")


@figure(
    "How much each pattern gets",
    "The share of each of the largest patterns at each amount, or share of days. The first bar is those who "
    "got none. Bars of a few patients are left out.",
    needs="patients",
)
def histograms(feeding_histograms: pd.DataFrame) -> Chart:
    rows = _largest(feeding_histograms)[["pattern", "nutrient", "up_to", "share"]].fillna({"share": 0})
    x, y = along("up_to", None, ticks=2, padding=5, nice=False), along("share", None, ".0%", 1)
    bars = base(rows).mark_bar(color=BLUE, size=6).encode(x=x, y=y).properties(width=90, height=38)
    column, row = (named(name, rows[name].unique()) for name in ("nutrient", "pattern"))
    row["header"] = {"labelAngle": 0, "labelAlign": "left"}
    scale = "shared" if rows.groupby("nutrient")["up_to"].max().nunique() == 1 else "independent"
    return bars.facet(column=alt.Column(**column), row=alt.Row(**row), spacing=12).resolve_scale(x=scale)


@figure(
    "Use by week",
    "Among those in care, the share of days with each nutrient. There is a line for each group.",
    needs="in_care",
)
def weekly_use(feeding_by_week: pd.DataFrame) -> Chart:
    rows = feeding_by_week[["group", "week", "nutrient", "share"]]
    groups = named("group", rows["group"].unique(), "Group") | {
        "type": "ordinal",
        "scale": {"scheme": "viridis"},
        "legend": {"columns": 12},
    }
    chart = lines(
        rows,
        along("week", "Week", "d", 4, zero=False, nice=False),
        along("share", "Days", ".0%", 3),
        point=rows["week"].nunique() < 4,
    )
    return panels(
        chart.encode(color=groups), "nutrient", rows["nutrient"].unique()[:MOST_NUTRIENTS], 3, width=170, height=110
    )


@figure(
    "Patterns at admission",
    "Each pattern's mean of each column, in standard deviations across the patterns. The tree joins those "
    "that are alike.",
    needs="z",
)
def dendrogram(admission_means: pd.DataFrame, admission_groups: pd.DataFrame, admission_merges: pd.DataFrame) -> Chart:
    groups = admission_groups.sort_values("place")
    labels = (groups["phenotype"] + " (group " + groups["group"].astype("str") + ")").set_axis(groups["phenotype"])
    rows = admission_means.assign(label=admission_means["phenotype"].map(labels))
    y = named("label") | {"scale": {"domain": labels.tolist()}}
    cells = heat_map(rows, named("variable") | SLANTED, y, "z", "Standard deviations", "~f", reach=(-2, 0, 2))
    ends, branches = {name: (place + 0.5, 0.0) for place, name in enumerate(labels.index)}, []
    for number, (one, other, height) in enumerate(admission_merges[["one", "other", "height"]].to_numpy(), start=1):
        if own := [ends[end] for end in (one, other) if end in ends]:
            branches += [(start, place, height, place) for place, start in own] + [
                (height, own[0][0], height, own[-1][0])
            ]
            ends[f"merge {number}"] = (own[0][0] + own[-1][0]) / 2, height
    hidden = {"axis": None}
    tree = base(pd.DataFrame(branches, columns=["x", "y", "x2", "y2"], dtype=float)).mark_rule(color=INK)
    tree = tree.encode(
        x=along("x", None) | hidden, y=along("y", None, domain=[len(labels), 0], nice=False) | hidden, x2="x2", y2="y2"
    )
    return alt.hconcat(cells, tree.properties(width=100, height=ROW * len(labels)), spacing=4, bounds="flush")


@figure(
    "Patterns on two principal axes",
    "Each number is a pattern, placed by its admission columns. Below is where each column points.",
    needs="pc1",
)
def principal_axes(admission_groups: pd.DataFrame, admission_loadings: pd.DataFrame) -> Chart:
    points = admission_groups.reindex(columns=["phenotype", *AXES]).fillna(0)
    # Numbers that would overprint share one label.
    scaled = points[AXES] / (points[AXES].max() - points[AXES].min()).replace(0, 1) / NEAR
    near = fclusterdata(scaled, 1, "distance", "chebyshev") if len(points) > 1 else [0]
    points = points.groupby(near).agg({"phenotype": ",".join, "pc1": "mean", "pc2": "mean"})
    arrows = (
        admission_loadings.pivot(index="variable", columns="axis", values="loading").reindex(columns=AXES).fillna(0)
    )
    arrows = base(
        arrows.reset_index().assign(zero=0, lift=lambda rows: rows["pc2"] + np.where(rows["pc2"] < 0, -0.1, 0.1))
    )
    explained = admission_loadings.groupby("axis")["explained"].first()
    titles = [f"Axis {name[-1]}: {explained.get(name, 0):.0%} of the variance" for name in AXES]
    patterns, columns = (
        {axis: along(name, title, **scale) for axis, name, title in zip("xy", AXES, titles, strict=True)}
        for scale in ({"padding": 25}, {"domain": [-1.3, 1.3], "nice": False})
    )
    loadings = alt.layer(
        arrows.mark_rule(color=ORANGE).encode(**columns, x2="zero", y2="zero"),
        arrows.mark_text(fontSize=10, limit=110).encode(
            x=columns["x"], y=columns["y"] | {"field": "lift"}, text="variable:N"
        ),
    )
    numbers = base(points).mark_text(color=BLUE, fontWeight="bold").encode(**patterns, text="phenotype:N")
    return alt.vconcat(numbers.properties(width=WIDTH, height=220), loadings.properties(width=WIDTH, height=180))


@figure(
    "Associations",
    "Each pattern against its reference, adjusted, with a 95% interval. Blue ones hold after correction for "
    "the pairs tried.",
    needs="estimate",
    per=("view", "method", "outcome"),
)
def associations(associations_estimates: pd.DataFrame) -> Chart:
    rows = associations_estimates.query("model == 'adjusted'").head(MOST_PAIRS)
    rows = rows.assign(pair=rows["phenotype"] + " against " + rows["reference"])
    return intervals(
        rows, "pair", along("estimate", rows["measure"].iloc[0].capitalize()), 0, rows["p_corrected"] < 0.05
    )


def _largest(table: pd.DataFrame) -> pd.DataFrame:
    is_shown = table["phenotype"].isin(numerically(table["phenotype"])[:MOST_PATTERNS])
    rows = table[is_shown & table["nutrient"].isin(table["nutrient"].unique()[:MOST_NUTRIENTS])]
    return rows.assign(pattern="Pattern " + rows["phenotype"])
