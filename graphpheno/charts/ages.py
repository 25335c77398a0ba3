"""Diagnoses by the age at which they are recorded."""

import pandas as pd
lazy import altair as alt

from graphpheno.charts.figure import figure
from graphpheno.charts.forms import Chart, along, band, coded, heat_map, lines, named, numerically, panels

AGE = along("age", "Age", nice=False)
MOST_CODES, MOST_CLUSTERS = 24, 12


@figure(
    "Ages in each cluster",
    "The mean, over a cluster's diagnoses, of the share of their records at each age.",
    needs="share",
)
def age_centroids(ages_centroids: pd.DataFrame) -> Chart:
    rows = ages_centroids.assign(cluster="Cluster " + ages_centroids["phenotype"].astype("str"))[
        ["cluster", "age", "share"]
    ]
    return panels(lines(rows, AGE, along("share", "Records", ".0%", 3)), "cluster", rows["cluster"].unique())


@figure(
    "How often a diagnosis is primary",
    "The share of a diagnosis's episodes in which it is ever primary: median and quartiles over diagnoses.",
    needs="median",
)
def primary_share(ages_primary: pd.DataFrame) -> Chart:
    y = along("median", "Ever primary", ".0%")
    return alt.layer(band(ages_primary, AGE, y), lines(ages_primary, AGE, y))


@figure(
    "P(age | code)",
    "Of a diagnosis's records, the share at each age. These are each cluster's commonest; an empty cell has "
    "few records or none.",
    needs="p_age_given_code",
)
def age_given_code(ages_probabilities: pd.DataFrame, ages_commonest: pd.DataFrame) -> Chart:
    return _by_age(ages_probabilities, ages_commonest, "p_age_given_code", "P(age | code)")


@figure(
    "P(code | age)",
    "Of the records at an age, the share with each diagnosis. It is no child's risk of that diagnosis.",
    needs="p_code_given_age",
)
def code_given_age(ages_probabilities: pd.DataFrame, ages_commonest: pd.DataFrame) -> Chart:
    return _by_age(ages_probabilities, ages_commonest, "p_code_given_age", "P(code | age)")


@figure(
    "Centres before and after each change",
    "The mean of each feature, in the view's order. Lines that coincide mean that the change moved little.",
    needs="value",
)
def changed_centroids(sensitivity_centroids: pd.DataFrame) -> Chart:
    rows = sensitivity_centroids.astype({"phenotype": "str"})
    order = numerically(rows["phenotype"])[:MOST_CLUSTERS]
    features = rows["feature"].unique()
    features = features[pd.Index(features).isin(rows.groupby("feature")["value"].max().nlargest(40).index)]
    rows = rows.loc[
        rows["phenotype"].isin(order) & rows["feature"].isin(features), ["change", "phenotype", "feature", "value"]
    ]
    x = named("feature", features) | {
        "axis": {"labelOverlap": True, "labelSeparation": 3, "labelLimit": 70, "ticks": False}
    }
    return panels(lines(rows, x, along("value", None, ticks=3), "change"), "phenotype", order)


def _by_age(probabilities: pd.DataFrame, commonest: pd.DataFrame, shade: str, title: str) -> Chart:
    codes = commonest.groupby("phenotype").head(max(1, MOST_CODES // max(commonest["phenotype"].nunique(), 1)))
    labels = (codes["phenotype"].astype("str") + ": " + coded(codes["code"], codes["title"])).set_axis(codes["code"])
    rows = probabilities.assign(label=probabilities["code"].map(labels)).dropna(subset="label")
    ages = sorted(probabilities["age"].unique().tolist())
    x = named("age", title="Age") | {
        "scale": {"domain": ages},
        "axis": {"labelAngle": 0, "labelOverlap": True, "orient": "top", "domain": False},
    }
    return heat_map(rows, x, named("label", labels), shade, title, ".0%", max(2, min(20, 380 // len(ages))))
