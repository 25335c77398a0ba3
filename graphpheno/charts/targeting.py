"""What a budget captures, and for whom."""

import pandas as pd
lazy import altair as alt

from graphpheno.charts.figure import figure
from graphpheno.charts.forms import BLUE, GREY, Chart, along, band, base, intervals, lines

REACH = 0.3  # of the budgets drawn, unless larger ones were asked for


@figure(
    "Events captured by each budget", "The chosen model, with its 95% band, and the baseline.", needs="captured", per=()
)
def capture_curve(capture_curves: pd.DataFrame, capture: pd.DataFrame) -> Chart:
    chosen = capture.query("chosen")["model"].iloc[0]
    rows = capture_curves[capture_curves["budget"] <= max(REACH, capture["budget"].max())]
    own, x, y = (
        rows[rows["model"] == chosen],
        along("budget", "Patients reached", ".0%"),
        along("captured", "Events captured", ".0%", domain=[0, 1]),
    )
    curves = lines(pd.concat([own, rows.query("model == 'baseline'")]), x, y, "model")
    return alt.layer(band(own, x, y, "low", "high"), curves)


@figure(
    "Each model against the baseline",
    "The difference in events captured at the first budget, with its 95% band. The chosen model is in blue.",
    needs="difference",
    per=(),
)
def over_baseline(capture: pd.DataFrame) -> Chart:
    rows = capture[(capture["budget"] == capture["budget"].min()) & (capture["model"] != "baseline")]
    rows = rows.assign(low=rows["difference_low"], high=rows["difference_high"])
    return intervals(
        rows, "model", along("difference", "Events captured, over the baseline", "+.0%"), 0, rows["chosen"]
    )


@figure(
    "Each group against everyone else",
    "The difference in events captured, with its 95% interval. Left of the line, a group is missed more often.",
    needs="difference",
    per=("model",),
)
def group_gaps(fairness: pd.DataFrame) -> Chart:
    rows = fairness.assign(label=fairness["group"] + (100 * fairness["budget"]).map(", at {:g}%".format))
    return intervals(
        rows,
        "label",
        along("difference", "Events captured, against the others", "+.0%", 4),
        0,
        rows["verdict"].str.startswith("captured"),
    )


@figure(
    "Calibration",
    "Observed against predicted risk. True risks lie on the diagonal. Points with too few events are left out.",
    needs="observed",
    per=("model",),
)
def risk_calibration(targeting_calibration: pd.DataFrame) -> Chart:
    rows = targeting_calibration[["expected", "observed"]]
    x, y = (
        along(name, title, ".2~%", 4, type="sqrt")
        for name, title in (("expected", "Predicted"), ("observed", "Observed"))
    )
    diagonal = pd.DataFrame(dict.fromkeys(rows, (0, rows.max(axis=None))))
    dots = base(rows).mark_circle(color=BLUE, opacity=1, size=45).encode(x=x, y=y)
    return alt.layer(lines(diagonal, x, y).mark_line(color=GREY, strokeDash=[3, 3], strokeWidth=1), dots)
