"""Known-answer check 8, read off the files by rules of its own. It shares no code with disclosure control."""

import re
from html import unescape

import numpy as np
import pandas as pd

COUNTS = {
    *("n", "size", "patients", "events", "events_others", "count", "linked", "followed", "unknown", "in_care"),
    *("covered", "n_overall", "n_reference", "incomplete", "rows_removed", "diagnoses", "records", "of_code", "of_age"),
    *("lowest_n", "highest_n", "lowest_events", "highest_events"),
}
SHARES = {  # by file: each column of shares, with that of what they are shares of
    "cohort": {"value": "n"},
    "profiles": {"value": "n", "overall": "n_overall"},
    "map": {"value": "n"},
    "methods": {"largest": "n", "unassigned": "n"},
    "flows": {"share": "size"},
    "linkage": {"rate": "n"},
    "calibration": {"observed": "n"},
    "capture": {"captured": "events"},
    "capture_curves": {"captured": "events"},
    "fairness": {"captured": "events", "captured_others": "events_others", "flagged": "n"},
    "feeding_receipt": {"share": "patients"},
    "feeding_patterns": {"value": "n"},
    "feeding_histograms": {"share": "patients"},
    "feeding_timelines": {"value": "patients"},
    "ages_probabilities": {"p_age_given_code": "of_code", "p_code_given_age": "of_age"},
    "sensitivity_transitions": {"share": "size"},
    "codes_probabilities": {"probability": "n", "overall": "n_overall"},
    "codes_combinations": {"share": "n"},
}


def check_release(run, out, threshold=10):
    exact = {len(run.cohort.ids), *(each.known["event"].sum() for each in run.outcomes)}
    ids = {each for each in run.cohort.population.roles.index if not each.isdigit() or len(each) > 6}

    def is_allowed(counts):
        return (counts == 0) | ((counts >= threshold) & ((counts % 5 == 0) | np.isin(counts, list(exact))))

    for file in (out / "shareable").iterdir():
        assert file.suffix == ".csv" or file.name == "report.html"
        assert not ids & set(re.findall(r"[\w-]+", re.sub(r"\d\.\d+", "", file.read_text()))), file.name
    for file in (out / "shareable").glob("*.csv"):
        table = pd.read_csv(file)
        assert not {"id", "person"} & set(table), file.name
        for name in COUNTS & set(table):
            assert is_allowed(table[name].dropna()).all(), (file.name, name)
        shares = table.query("statistic == 'share'") if "statistic" in table else table
        for name, whole in SHARES.get(file.stem, {}).items():
            rows = shares[shares[name].between(0, 1, "neither")]
            part = rows[name] * rows[whole]
            slack = 0.00006 * rows[whole]  # shares have four decimals
            assert ((abs(part - 5 * (part / 5).round()) <= slack) & (part >= threshold - slack)).all(), (
                file.name,
                name,
            )
        if file.stem == "curves":
            assert table.groupby("outcome")["time"].nunique().max() <= 12
            assert table.loc[table["events"].isna(), ["risk", "low", "high"]].isna().all(axis=None)
    said = re.findall(r"(?<![\d.,<])(\d[\d,]*) (?:test )?(?:patients|stays|diagnoses|events)\b", text_of(out))
    assert is_allowed(np.array([int(each.replace(",", "")) for each in said])).all(), said


def text_of(out):
    html = (out / "shareable/report.html").read_text()
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", re.sub("<td>|</text>", " | ", html))).split())


def check_page(page, out):
    """It opens with no error and no request, and nothing sticks out of a phone's screen."""
    file, complaints = out / "shareable/report.html", []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: request.url == file.as_uri() or complaints.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(file.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert not complaints and not page.locator("script").count() and file.stat().st_size < 5e6
    assert not re.findall(
        r"\b(?:nan|NaN|None|undefined)\b(?!”)|<NA>", page.locator("body").inner_text().replace("None of", "")
    )
