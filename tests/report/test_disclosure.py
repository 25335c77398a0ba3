import os

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

import graphpheno as gp
from graphpheno.charts import draw
from graphpheno.graph.graph import in_memory
from graphpheno.report.disclosure.permitted import PERMITTED
from graphpheno.report.disclosure.settings import WITHHELD
from tests.report.checking import check_release, text_of

SIZES, DEATHS = [203, 98, 7], [42, 9, 2]


def ward(**columns):
    """Three groups that nothing could mistake, with known numbers of deaths."""
    group = np.repeat(range(3), SIZES)
    died = np.concatenate([np.arange(size) < deaths for size, deaths in zip(SIZES, DEATHS, strict=True)])
    table = {"id": [f"secret{row:03}" for row in range(308)], "age": 60 + np.arange(308) % 30, "died": died}
    return pd.DataFrame(
        table | {"crp": 100.0 * group - 50 + np.arange(308) % 7, "mrn": 7_654_321 + np.arange(308)} | columns
    )


def run_of(table, columns=("crp",), where=None):
    gp.load(graph := in_memory(), patients=gp.Patients(file=table, id="id"))
    cohort = gp.select(graph, where=where)
    found = gp.find_phenotypes(gp.read_view(cohort, "labs", columns=list(columns)), gp.KMeans(k=3), resamples=0)
    scores = gp.compare(gp.read_outcome(cohort, "died", column="died"), [found], repeats=1, forest={"trees": [10]})
    return gp.Run("ward", cohort, [found], [scores])


def cells(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.fixture(scope="module")
def run():
    return run_of(ward())


def test_counts_are_hidden_or_rounded_and_risks_come_from_them(run, tmp_path):
    tables = gp.write_results(run, tmp_path).tables
    assert cells(tables["phenotypes"]["size"]) == [205, 100, None] and pd.isna(tables["phenotypes"]["name"][2])
    assert cells(tables["rates"]["events"]) == [40, None, None]
    assert cells(tables["rates"]["risk"]) == [round(40 / 205, 4), None, None]
    assert tables["rates"].loc[0, ["low", "high"]].tolist() == pytest.approx(
        proportion_confint(40, 205, method="wilson"), abs=2e-4
    )
    assert tables["auc"][["n", "events"]].drop_duplicates().to_numpy().tolist() == [[308, 53]]
    assert set(tables["profiles"]["phenotype"]) == {"1", "2"}
    assert pd.read_csv(tmp_path / "private/phenotypes.csv")["size"].tolist() == SIZES
    assert "20% (15% to 25%)" in text_of(tmp_path) and "Too small to show: 1 phenotype" in text_of(tmp_path)
    check_release(run, tmp_path)


def test_the_check_itself_fails_on_exact_tables(run, tmp_path):
    gp.write_results(run, tmp_path)
    for name in ("phenotypes", "rates", "methods", "calibration"):
        released = (file := tmp_path / f"shareable/{name}.csv").read_text()
        file.write_text((tmp_path / f"private/{name}.csv").read_text())
        with pytest.raises(AssertionError, match=name):
            check_release(run, tmp_path)
        file.write_text(released)


@pytest.mark.parametrize(("threshold", "sizes", "events"), [(5, [205, 100, 5], 53), (100, [205, None, None], None)])
def test_the_threshold_is_a_setting(run, tmp_path, threshold, sizes, events):
    tables = gp.write_results(run, tmp_path, hide_below=threshold).tables
    assert cells(tables["phenotypes"]["size"]) == sizes and cells(tables["outcomes"]["events"]) == [events]
    assert tables["auc"]["auc"].isna().all() == (events is None)
    check_release(run, tmp_path, threshold)


def test_charts_embed_released_rows_alone(run):
    def risks(result):
        rows = [*own for own in result.charts[name].chart.to_dict()["datasets"].values()]
        return {row["risk"] for row in rows}

    name = "risk: died, labs, kmeans"
    assert risks(gp.Report(run)) == {round(40 / 205, 4)}
    assert risks(run) == {round(deaths / size, 4) for deaths, size in zip(DEATHS, SIZES, strict=True)}


def test_a_rare_value_is_named_nowhere(tmp_path):
    disease = np.where(np.arange(308) >= 301, "kuru", np.where(np.arange(308) % 2, "flu", "gout"))
    run = run_of(ward(disease=disease), ["crp", "disease", "mrn"])
    assert run.tables["cohort"]["feature"].str.contains("kuru").any()
    gp.write_results(run, tmp_path)
    shared = "".join(file.read_text() for file in (tmp_path / "shareable").iterdir())
    assert "kuru" not in shared and "gout" in shared
    assert not [number for number in ward()["mrn"] if str(number) in shared]


def test_a_name_rests_on_enough_patients():
    table = pd.DataFrame({"id": range(60), "x": np.repeat([0, 50, 100], 20), "hiv": np.arange(60) < 6})
    gp.load(graph := in_memory(), patients=gp.Patients(file=table, id="id"))
    view = gp.read_view(gp.select(graph), "v", columns=["x", "hiv"])
    found = gp.Phenotyping.of(view, "by x", gp.KMeans(k=3).fit(view.matrix[:, 1:]))
    assert found.phenotypes["name"].str.contains("(?<!no )hiv").any()
    names = gp.Report(gp.Run("r", view.cohort, [found])).tables["phenotypes"]["name"]
    assert names.notna().all() and not names.str.contains("(?<!no )hiv").any()


@pytest.mark.parametrize(
    ("where", "is_shown"),
    [
        ("age >= 61 and mrn > 0", True),
        ("age <> 61 and dose is null", True),
        ("id <> 'secret007'", False),
        ("mrn not in (7654322)", False),
        ("7654322 <> MRN", False),
        ("mrn < 7654322 or mrn > 7654322", False),
        ("dose is distinct from 777.7", False),
        ("age > 0 -- not Mr Smith", False),
    ],
)
def test_criteria_are_shown_unless_they_could_name_a_patient(where, is_shown):
    gp.load(graph := in_memory(), patients=gp.Patients(file=ward(dose=[777.7] + [None] * 307), id="id"))
    report = gp.Report(gp.Run("r", gp.select(graph, where=where)))
    assert (WITHHELD not in report.html) == is_shown
    assert report.tables["flow"]["patients"].is_monotonic_decreasing


def test_a_cohort_of_a_few_shows_nothing(tmp_path):
    run = run_of(ward(), where="mrn % 40 = 0")
    tables = gp.write_results(run, tmp_path).tables
    assert cells(tables["flow"]["patients"]) == [310, None] and tables["cohort"].empty
    check_release(run, tmp_path)


def test_a_table_that_is_not_listed_stays_private(run, tmp_path, monkeypatch):
    monkeypatch.delitem(PERMITTED, "calibration")
    gp.write_results(run, tmp_path)
    assert (tmp_path / "private/calibration.csv").exists() and not (tmp_path / "shareable/calibration.csv").exists()


def test_rounding_never_contradicts_the_cohorts_size_or_tells_of_a_few_survivors():
    gp.load(
        graph := in_memory(), patients=gp.Patients(file=ward(odd=np.arange(308) < 6, dies=np.arange(308) >= 6), id="id")
    )
    cohort = gp.select(graph, where="mrn > 7654323")
    found = gp.find_phenotypes(gp.read_view(cohort, "v", columns=["odd"]), gp.KModes(k=(1, 2)), resamples=0)
    scores = gp.compare(gp.read_outcome(cohort, "dies", column="dies"), [found])
    tables = gp.Report(gp.Run("r", cohort, [found], [scores])).tables
    assert cells(tables["flow"]["patients"]) == [310, 305] and cells(tables["methods"]["n"]) == [305]
    assert cells(tables["outcomes"]["events"]) == [300]
    assert found.curve[1] == 3 and 1 not in tables["choices"]["at"].tolist()


def test_a_mean_that_a_few_patients_make_is_hidden():
    run = run_of(ward(lines=2 * np.isin(np.arange(308), [0, 1, 250])))
    groups = gp.group_by_admission(run.phenotypings[0], ["lines", "age"])
    means = gp.Report(gp.Run("r", run.cohort, run.phenotypings, findings=[groups])).tables["admission_means"]
    assert means.groupby("variable")["mean"].count().to_dict() == {"age": 2, "lines": 0}


def test_targeting_names_no_rare_code_and_rounding_decides_no_verdict():
    rng, size = np.random.default_rng(0), 3000
    table = pd.DataFrame({"id": range(size), "x": rng.normal(size=size), "noise": rng.normal(size=size)})
    ends, lost = rng.exponential(np.exp(4 - 1.5 * table["x"])), rng.uniform(0, 25, size)
    table = table.assign(died=ends < lost, days=np.minimum(ends, lost))
    codes = pd.DataFrame({"id": [*range(size), *range(6)], "code": ["I10", "E11"] * (size // 2) + ["B20"] * 6})
    given = {
        "patients": gp.Patients(file=table, id="id"),
        "diagnoses": gp.Diagnoses(file=codes, patient="id", code="code"),
    }
    gp.load(graph := in_memory(), **given)
    cohort = gp.select(graph)
    views = [gp.read_view(cohort, "v", columns=["x", "noise"]), gp.read_view(cohort, "dx", codes="diagnoses")]
    outcome = gp.read_outcome(cohort, "died", event="died", time="days", within=10)
    found = gp.target(outcome, views, models="logistic", baseline="x", resamples=200)
    tables = gp.Report(gp.Run("r", cohort, targeting=found)).tables
    assert "B20" in set(found.features["feature"]) and "B20" not in tables["targeting_features"].to_csv()
    shown = tables["capture_curves"].dropna(subset="difference")
    exact = found.curves.loc[shown.index]
    assert (shown["difference"] != exact["difference"]).any()
    assert (shown["difference_low"] <= exact["difference_low"]).all()
    assert (shown["difference_high"] >= exact["difference_high"]).all()
    assert shown["ppv"].tolist() == pytest.approx(exact["ppv"].tolist(), rel=0.25) and found.models["n"].max() < 450


@pytest.mark.parametrize(
    ("failure", "is_shown"),
    [
        ("There is nothing to cluster: no patient has any of these features.", True),
        ("Only 7 patients differ.", False),
        ("The value 'kuru' is too rare.", False),
        ("It failed with KeyError: kuru", False),
    ],
)
def test_a_note_leaves_only_if_it_has_no_number_and_no_value(run, failure, is_shown):
    failed = gp.Phenotyping.of(run.phenotypings[0].view, "kmeans", gp.KMeans(), failure=failure)
    tables = gp.Report(gp.Run("r", run.cohort, [failed])).tables
    assert {(tables[name]["note"] == failure).all() for name in ("methods", "phenotypes")} == {is_shown}
    assert tables["methods"]["note"].notna().all()


def test_shareable_files_follow_the_umask(run, tmp_path):
    before = os.umask(0o027)
    try:
        gp.write_results(run, tmp_path)
    finally:
        os.umask(before)
    modes = {(file.parent.name, file.stat().st_mode & 0o777) for file in tmp_path.glob("*/*")}
    assert modes == {("shareable", 0o640), ("private", 0o600)}


def test_a_chart_with_nothing_left_to_draw_says_so():
    capture = pd.DataFrame({"model": ["m"], "budget": 0.05, "chosen": True, "difference": np.nan})
    curves = pd.DataFrame({"model": ["m"], "budget": 0.9, "captured": 0.9, "low": 0.8, "high": 1.0})
    assert "Too few patients" in draw({"capture": capture, "capture_curves": curves})["capture_curve"].svg
