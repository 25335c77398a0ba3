"""What phenotypes are, how their number was chosen, and how they relate to others."""

import numpy as np
import pandas as pd
lazy import altair as alt

from graphpheno.charts.figure import figure
from graphpheno.charts.forms import (
    COLOURS,
    INK,
    Chart,
    along,
    band,
    base,
    coded,
    heat_map,
    lines,
    named,
    numerically,
    panels,
)

MOST_PHENOTYPES, MOST_FEATURES = 24, 40
SHAPES = ["circle", "square", "triangle-up", "diamond", "cross"]


@figure(
    "What sets each phenotype apart",
    "Cells give the percentage with a code or flag, or the median of a number. Orange is above the cohort, and blue "
    "below. An empty cell rests on too few patients. It has at most the largest 24 phenotypes.",
    needs="shift",
)
def phenotype_map(map: pd.DataFrame) -> Chart:
    order = numerically(map["phenotype"])[:MOST_PHENOTYPES]
    rows = map[map["phenotype"].isin(order)].astype({"phenotype": "str"})
    rows = rows.assign(label=coded(rows["feature"], rows["title"]), place=rows["phenotype"].map(order.index))
    peaks = rows.loc[rows.groupby("label", sort=False)["shift"].idxmax()]
    peaks = peaks[(peaks["value"] > 0) | (peaks["statistic"] != "share")]
    peaks = peaks.assign(turn=peaks.groupby("place")["shift"].rank(ascending=False)).sort_values(["turn", "place"])
    labels = peaks.head(MOST_FEATURES).sort_values(["place", "turn"])["label"]
    texts = [
        ("<1%" if 0 < value < 0.005 else f"{value:.0%}") if kind == "share" else _brief(value)
        for kind, value in rows[["statistic", "value"]].to_numpy()
    ]
    rows = rows.assign(text=texts)[rows["label"].isin(labels)]
    x, y = named("phenotype", order, "Phenotype"), named("label", labels)
    return heat_map(rows, x, y, "shift", "Standard deviations from the cohort", "~f", 33, "text", (-2, 0, 2))


@figure(
    "Flow between views",
    "Each row is a phenotype of the first view. Cells give the percentage of it in each phenotype of the second.",
    needs="share",
    per=("method", "view", "other_view"),
)
def flow_between(flows: pd.DataFrame) -> Chart:
    return _crossed(flows, "other_phenotype", flows["view"].iloc[0], flows["other_view"].iloc[0])


@figure(
    "Phenotypes after a change",
    "Cells give the percentage of each phenotype that ends in each new one. A full diagonal means that nothing moved.",
    needs="share",
    per=("view", "method", "change"),
)
def transitions(sensitivity_transitions: pd.DataFrame) -> Chart:
    return _crossed(sensitivity_transitions, "becomes", "Before", "After")


@figure(
    "Choice of the number of phenotypes",
    "Each method's own criterion by the number tried (for dbscan, the radius by percentile). Headings give "
    "the number found.",
    needs="value",
    per=(),
)
def choice(choices: pd.DataFrame, methods: pd.DataFrame) -> Chart:
    keys = [key for key in ("view", "method") if key in choices]
    rows = choices.merge(methods, on=keys or None, how="left" if keys else "cross")
    fit = rows["method"] + " on " + rows["view"] + ": " if keys else "Found: "
    rows = rows.assign(fit=fit + rows["phenotypes"].astype("str"))[["fit", "at", "value"]]
    chart = lines(
        rows,
        along("at", None, "d", zero=False, nice=False),
        along("value", None, "~s" if rows["value"].abs().min() > 9 else ".3~r", 3, zero=False),
    )
    return panels(chart, "fit", rows["fit"].unique()).resolve_scale(x="independent", y="independent")


@figure(
    "Silhouette of every start",
    "A dot for each start of k-means, with their mean and quartiles. Higher is better parted; under 0.25 is weak.",
    needs="silhouette",
)
def silhouettes(sweep: pd.DataFrame) -> Chart:
    x, y = (
        along("k", "Number of phenotypes", "d", zero=False, nice=False),
        along("silhouette", "Silhouette", zero=False),
    )
    starts, each_k = base(sweep[["k", "silhouette"]].round(3).drop_duplicates()), sweep.drop_duplicates("k")
    dots = starts.mark_circle(size=9, color=INK, opacity=0.35).encode(x=x, y=y)
    return alt.layer(band(each_k, x, y), dots, lines(each_k, x, y | {"field": "mean_silhouette"}))


@figure(
    "Similarity network",
    "A sample of distinct patient profiles, each joined to its nearest in the sample, and marked by phenotype.",
    needs="x",
)
def similarity(network: pd.DataFrame) -> Chart:
    place = {axis: along(axis, None, zero=False, nice=False) | {"axis": None} for axis in "xy"}
    nodes = network.drop_duplicates(["x", "y", "phenotype"])
    edges = base(network[["x", "y", "other_x", "other_y"]]).mark_rule(color="#C5CBD1", strokeWidth=0.5)
    order = numerically(nodes["phenotype"])
    own = named("phenotype", title="Phenotype") | {"legend": {"orient": "right", "symbolLimit": 40}}
    look = {
        name: own | {"scale": {"domain": order, "range": marks}}
        for name, marks in (("color", COLOURS), ("shape", SHAPES))
    }
    return alt.layer(
        edges.encode(**place, x2="other_x", y2="other_y"),
        base(nodes[["x", "y", "phenotype"]]).mark_point(filled=True, size=36, opacity=0.9).encode(**place, **look),
    ).properties(width=520, height=460)


def _crossed(table: pd.DataFrame, other: str, first: str, second: str) -> Chart:
    table = table.astype({"phenotype": "str", other: "str"}).replace(
        {other: {"not recorded": "none", "unassigned": "other"}}
    )
    table[other] = table[other].str.replace("new ", "+")
    across, down = (numerically(table[name])[:MOST_PHENOTYPES] for name in (other, "phenotype"))
    rows = table[table[other].isin(across) & table["phenotype"].isin(down)]
    rows = rows.assign(text=(100 * rows["share"]).round().astype(int).astype("str"))
    return heat_map(
        rows,
        named(other, across, second),
        named("phenotype", down, first),
        "share",
        "Share of the row",
        ".0%",
        26,
        "text",
    )


def _brief(value: float) -> str:
    return (
        f"{value / 1000:.0f}k"
        if abs(value) >= 10_000
        else np.format_float_positional(value, 3 if abs(value) >= 1 else 2, fractional=False, trim="-")
    )
