import numpy as np
import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from tests.examples import rows, table

PATIENTS = table("id | seen \n a | 2021-03-14 \n b | 2021-03-14 \n c | 2021-03-14")
RESULTS = table("""
id | test    | result   | unit   | taken
a  | NA      | 140      | mmol/L | 2021-03-14 9:05 PM
a  | NA      | 131      | mmol/l | 2021-03-14 10:30
a  | NA      | 131      | mmol/L | 2021-03-14 10:30
a  | NA      | 146      |        | 2021-03-20 08:00
b  | NA      | 135      | mmol/L | 2021-03-01 08:00
b  | NA      | 137      | mmol/L | 2021-03-01 08:00
b  | CRP     | <5       | mg/L   | 2021-03-01 08:00
c  | CRP     | 1.2      | mg/dL  | 2021-03-01 08:00
c  | CRP     | NULL     |        | 2021-03-02 08:00
c  | Culture | negative |        | 2021-03-02 08:00
""")


def load(graph, results=RESULTS, time_zero=None, **keys):
    keys = {"name": "test", "value": "result", "unit": "unit", "date": "taken"} | keys
    measurements = gp.Measurements(file=results, patient="id", **keys)
    return gp.load(graph, patients=gp.Patients(file=PATIENTS, id="id", time_zero=time_zero), measurements=measurements)


def by_rule(graph, measure, rule):
    return gp.select(graph, derived={"x": {"measure": measure, "rule": rule}}).column("x").fillna(-1).tolist()


def test_a_long_table(graph):
    counts = load(graph).counts.query("table == 'measurements'").set_index("what")["count"]
    assert counts.to_dict() == {
        "rows": 10,
        "rows with no value": 1,
        "set aside (a test whose results are words)": 1,
        "bounds such as <5, read as the bound": 1,
        "repeats merged": 1,
        "loaded": 7,
        "distinct measures": 3,
    }
    assert rows(graph, schema.MEASURE, "name", "unit") == [("CRP", "mg/L"), ("CRP", "mg/dL"), ("NA", "mmol/L")]
    assert [by_rule(graph, "na", rule) for rule in ("first", "last", "mean")] == [
        [131, 136, -1],
        [146, 136, -1],
        [139, 136, -1],
    ]


def test_units_are_never_pooled(embedded):
    load(embedded)
    with pytest.raises(gp.InputError, match=r"several units.*'CRP \[mg/L\]', 'CRP \[mg/dL\]'"):
        by_rule(embedded, "CRP", "mean")
    assert by_rule(embedded, "CRP [mg/L]", "last") == [-1, 5, -1]


def test_results_after_time_zero_are_no_features(embedded):
    load(embedded, time_zero="seen")
    assert by_rule(embedded, "NA", "last") == [140, 136, -1]


def test_without_dates_there_is_no_first(embedded):
    load(embedded, date=None)
    assert by_rule(embedded, "NA", "mean")[0] == 137 and by_rule(embedded, "CRP [mg/L]", "first")[1] == 5
    with pytest.raises(gp.InputError, match="have no date"):
        by_rule(embedded, "NA", "first")


def test_a_word_among_numbers_is_an_error_until_it_is_listed(embedded):
    results = RESULTS.replace("146", "haemolysed")
    with pytest.raises(gp.InputError, match="row 4, column 'result': 'haemolysed' is not a number"):
        load(embedded, results)
    load(embedded, results, missing={"result": ["haemolysed"]})
    assert by_rule(embedded, "NA", "last")[0] == 140


def test_erasing_takes_the_measures_that_nobody_else_has(embedded):
    load(embedded)
    gp.erase(embedded, ["c"])
    assert rows(embedded, schema.MEASURE, "unit") == [("mg/L",), ("mmol/L",)]


def test_a_view_of_long_or_wide_results_is_that_of_columns_and_assigns_new_patients(embedded, tmp_path):
    rng = np.random.default_rng(0)
    first = pd.DataFrame({"id": range(60), "k": rng.normal(4, 1, 60).round(2), "urea": rng.gamma(2, 3, 60).round(2)})
    wide = pd.concat([first.assign(on="2020-01-01"), first.assign(on="2020-02-01", k=9.0)])
    long = wide.melt(["id", "on"])
    patients, same = gp.Patients(file=first, id="id"), {"patient": "id", "date": "on"}
    for measurements in (
        gp.Measurements(file=wide, columns=["*"], **same),
        gp.Measurements(file=long, name="variable", value="value", **same),
    ):
        gp.load(embedded, patients=patients, measurements=measurements)
        cohort = gp.select(embedded, derived={"high": {"measure": "K", "rule": "last"}})
        view = gp.read_view(cohort, "labs", measures=["urea", "k"], rule="first")
        pd.testing.assert_frame_equal(view.to_frame(), gp.read_view(cohort, "c", columns=["k", "urea"]).to_frame())
    found = gp.find_phenotypes(view, gp.KMeans(k=2))
    with pytest.raises(gp.InputError, match="'k' defines the outcome"):
        gp.compare(gp.read_outcome(cohort, "high", column="high", above=5), [found])
    gp.save_run(embedded, gp.Run("r", cohort, [found]))
    assigned = gp.assign(embedded, "r", patients=patients, measurements=measurements)
    assert assigned.memberships["phenotype"].tolist() == found.members["phenotype"].tolist()
    only_k = measurements.model_copy(update={"file": long.query("variable == 'k'")})
    with pytest.warns(UserWarning, match="No patient has a result of 'urea'"):
        assert gp.assign(embedded, "r", patients=patients, measurements=only_k).memberships["unlike"].all()
    respelt = measurements.model_copy(update={"file": long.assign(variable=long["variable"].str.upper())})
    assert gp.assign(embedded, "r", patients=patients, measurements=respelt).memberships.equals(assigned.memberships)
