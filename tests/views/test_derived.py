"""Derived columns, stays of one person, and time zero."""

import pytest

import graphpheno as gp
from tests.examples import table

PATIENTS = table("""
    id | who | urea | creatinine | admitted
    a  | x   | 10   | 100        | 2020-06-01
    b  | x   | 6    | 0          | 2020-06-01
    c  |     | 4    | 80         | 2021-01-01
    d  |     | 4    | 80         |
""")
DIAGNOSES = table("""
    id | code  | day
    a  | E11.9 | 2020-06-01
    a  | I50.0 | 2020-06-02
    a  | C78.0 | 2015-01-01
    b  | E11   | 2020-01-01
    c  | F00.0 | 2020-12-01
""")


def select(graph, roles=None, diagnoses=DIAGNOSES, **keys):
    diagnoses = gp.Diagnoses(file=diagnoses, patient="id", code="code", date="day")
    gp.load(graph, patients=gp.Patients(file=PATIENTS, id="id", **roles or {}), diagnoses=diagnoses, replace=True)
    return gp.select(graph, **keys)


def test_scores_have_their_published_weights(embedded):
    scores = select(embedded, derived={name: {"score": name} for name in ("charlson", "elixhauser", "hfrs")}).patients
    assert scores["charlson"].tolist() == [1 + 1 + 6, 0, 1, 0]
    assert scores["elixhauser"].tolist() == [0 + 7 + 12, 0, 0, 0]
    assert scores["hfrs"].tolist() == [0, 0, 7.1, 0]


def test_an_expression_may_use_earlier_ones_and_narrow_the_cohort(embedded):
    cohort = select(embedded, derived={"ratio": "urea / creatinine", "high": "ratio > 0.06"}, where="high")
    assert (cohort.ids.tolist(), cohort.flow.tolist()) == (["a"], [4, 3, 1])


def test_flags_can_be_summed(embedded):
    derived = {"high": "urea > 5", "low": "creatinine < 90", "score": "high + 2 * low"}
    assert select(embedded, derived=derived).patients["score"].tolist() == [1, 3, 2, 2]


def test_stays_of_one_person_share_a_number(graph):
    assert select(graph, {"person": "who"}).persons.tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize(("look_back", "codes"), [(None, ["C78.0", "E11", "E11.9", "F00.0"]), (31, ["E11.9", "F00.0"])])
def test_only_events_up_to_time_zero_are_features(graph, look_back, codes):
    cohort = select(graph, {"time_zero": "admitted"}, look_back=look_back)
    assert cohort.ids.tolist() == ["a", "b", "c"]
    assert gp.read_view(cohort, "v", codes="diagnoses").features["name"].tolist() == codes


def test_undated_events_are_not_silently_taken_as_earlier(embedded):
    with pytest.raises(gp.InputError, match="5 diagnoses have no date"):
        select(embedded, {"time_zero": "admitted"}, DIAGNOSES.assign(day="")).codes("diagnoses")
