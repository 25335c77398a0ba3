"""Risk in each phenotype, and how well each method predicts it."""

import pandas as pd
lazy import altair as alt

from graphpheno.charts.figure import figure
from graphpheno.charts.forms import BLUE, GREY, ORANGE, Chart, along, base, heat_map, intervals, named, panels
from graphpheno.outcomes.auc import median_aucs
from graphpheno.outcomes.target import COMPARATORS

SLANTED = {"axis": {"labelAngle": -35, "labelAlign": "left", "orient": "top", "ticks": False, "domain": False}}


@figure(
    "Prediction on held-out patients",
    "AUC with its 95% interval: 0.5 is chance and 1 is perfect. Phenotypes are in blue, and what they must "
    "beat in grey.",
    needs="auc",
    per=("outcome",),
)
def discrimination(auc: pd.DataFrame) -> Chart:
    return intervals(auc, "features", along("auc", "AUC", zero=False), 0.5, ~auc["features"].isin(COMPARATORS))


@figure("Methods by outcomes", "AUC on held-out patients: 0.5 is chance and 1 is perfect.", needs="auc", per=())
def auc_grid(auc: pd.DataFrame) -> Chart:
    rows = auc.assign(outcome=auc.get("outcome", ""))
    if rows["outcome"].nunique() > 2:
        rows = pd.concat([rows, median_aucs(rows).reset_index().assign(outcome="median")])
    rows["text"] = rows["auc"].map("{:.2f}".format)
    return heat_map(rows, named("features") | SLANTED, named("outcome"), "auc", "AUC", "~f", 40, "text", (0.5, 1))


@figure(
    "What each view adds",
    "The AUC that is lost when a view is shuffled. Views that say the same each seem to add little.",
    needs="auc_lost",
    per=("features",),
)
def view_importance(importance: pd.DataFrame) -> Chart:
    views = importance["view"].str.replace(r" without .*", "", regex=True)
    rows = importance.assign(
        view=views,
        text=(importance["auc_lost"].round(2) + 0).map("{:.2f}".format),
        outcome=importance.get("outcome", ""),
    )
    return heat_map(
        rows, named("view") | SLANTED, named("outcome"), "auc_lost", "AUC lost", "~f", 40, "text", (-0.15, 0, 0.15)
    )


@figure(
    "Calibration",
    "Observed against predicted risk, in tenths of the patients. True risks lie on the diagonal. Tenths with too few "
    "events are left out.",
    needs="observed",
    per=("features",),
)
def calibrated(calibration: pd.DataFrame) -> Chart:
    rows = calibration.assign(outcome=calibration.get("outcome", ""))
    rows = rows.assign(diagonal=rows[["expected", "observed"]].max(axis=1))
    rows = pd.concat([rows, rows.drop_duplicates("outcome")[["outcome"]].assign(diagonal=0.0)])
    x, y = along("expected", "Predicted", ".0%", 3), along("observed", "Observed", ".0%", 3)
    chart = alt.layer(
        base()
        .mark_line(color=GREY, strokeDash=[3, 3], strokeWidth=1)
        .encode(x=x | {"field": "diagonal"}, y=y | {"field": "diagonal"}),
        base().mark_circle(color=BLUE, opacity=1).encode(x=x, y=y),
        data=rows,
    )
    return panels(chart, "outcome", rows["outcome"].unique()).resolve_scale(x="independent", y="independent")


@figure(
    "Risk over time",
    "The share who have had the event, in each phenotype (one minus survival). The highest and lowest shown "
    "are numbered. A "
    "line starts once it rests on enough events.",
    needs="risk",
    per=("outcome", "method"),
)
def survival(curves: pd.DataFrame) -> Chart:
    rows = curves.assign(phenotype=curves["phenotype"].astype("str"))[["view", "phenotype", "time", "risk"]]
    rows = rows[(rows["risk"] > 0) | (rows.groupby(["view", "phenotype"])["risk"].transform("max") == 0)]
    ends = rows[rows["time"] == rows["time"].max()].groupby("view")["risk"]
    marked = pd.concat([rows.loc[ends.idxmin()].assign(colour=BLUE), rows.loc[ends.idxmax()].assign(colour=ORANGE)])
    marked = marked.drop_duplicates(["view", "phenotype"], keep="last")
    rows = rows.merge(marked[["view", "phenotype", "colour"]], how="left").fillna({"colour": "#C5CBD1"})
    rows["label"] = rows["phenotype"].where((rows["colour"] != "#C5CBD1") & (rows["time"] == rows["time"].max()), "")
    x, y = along("time", "Time", ticks=4, nice=False), along("risk", "Risk", ".0%", 4)
    marks = base().encode(x=x, y=y, color={"field": "colour", "type": "nominal", "scale": None}, detail="phenotype:N")
    chart = alt.layer(
        marks.mark_line(strokeWidth=1.5),
        marks.mark_text(align="left", dx=4, fontWeight="bold").encode(text="label:N"),
        data=rows,
    )
    return panels(chart, "view", curves["view"].unique(), 3, width=170, height=130)


@figure("Risk by phenotype", "With 95% intervals.", needs="risk", per=("outcome", "view", "method"))
def risk(rates: pd.DataFrame) -> Chart:
    return intervals(rates.astype({"phenotype": "str"}), "phenotype", along("risk", "Risk", ".0%"), None)
