import pytest

import graphpheno as gp
from graphpheno.simulate import inpatients
from tests.examples import table

PATIENTS = table("""
    id | died | months | status | visits
    a  | 1    | 2      | Dead   | 0
    b  | 0    | 5      | alive  | 1
    c  | 1    | 12     | Dead   | 1
    d  | 1    | 13     | Dead   | 1
    e  | 0    | 12     | alive  | 9
    f  |      | 12     |        |
""")


@pytest.fixture
def cohort(embedded):
    gp.load(embedded, patients=gp.Patients(file=PATIENTS, id="id"))
    return gp.select(embedded)


def test_censored_is_not_no_event(cohort):
    outcome = gp.read_outcome(cohort, "o", event="died", time="months", within=12)
    assert outcome.known["event"].tolist() == [True, False, True, False, False]
    assert outcome.known["weight"].tolist() == pytest.approx([1, 0, 4 / 3, 4 / 3, 4 / 3])
    assert outcome.observed["event"].isna().tolist() == [False, True, False, False, False]


def test_a_landmark_keeps_only_those_still_at_risk(cohort):
    assert gp.read_outcome(cohort, "o", event="died", time="months", within=12, landmark=5).known.index.tolist() == [
        "c",
        "d",
        "e",
    ]


def test_counts_are_strictly_above_the_cut_and_text_needs_equals(cohort):
    outcome = gp.read_outcome(cohort, "o", column="visits", above="upper quartile")
    assert (outcome.settings.above, outcome.known["event"].sum()) == (1, 1)
    assert gp.read_outcome(cohort, "o", column="status", equals="dead").known["event"].tolist() == [1, 0, 1, 1, 0]
    with pytest.raises(gp.InputError, match="`above` or `equals`"):
        gp.read_outcome(cohort, "o", column="status")


def test_an_outcome_cannot_be_its_own_feature(cohort):
    outcome = gp.read_outcome(cohort, "o", event="died", time="months", within=12)
    found = gp.find_phenotypes(gp.read_view(cohort, "v", columns=["visits", "Months"]), "kmeans")
    with pytest.raises(gp.InputError, match="'months' defines the outcome"):
        gp.compare(outcome, [found])
    with pytest.raises(gp.InputError, match="'died' defines the outcome"):
        gp.compare(outcome, [], baseline=["died"])


def test_few_events_are_stated_and_not_scored(cohort):
    scores = gp.compare(gp.read_outcome(cohort, "o", column="died"), [], baseline=["visits"])
    assert scores.auc["auc"].isna().all() and "under 10" in scores.auc.loc["baseline", "note"]


def test_planted_groups_predict_and_noise_does_not(embedded):
    tables = inpatients(1500)
    patients = tables["patients"].assign(
        frail=tables["truth"]["group"] == "dementia", coin=lambda frame: frame.index % 2
    )
    gp.load(embedded, patients=gp.Patients(file=patients, id="patient_id"))
    cohort = gp.select(embedded)
    found = [gp.find_phenotypes(gp.read_view(cohort, "v", columns=["adl", "iadl", "spmsq"]), "kmeans")]
    frail, coin = (gp.compare(gp.read_outcome(cohort, name, column=name), found).auc for name in ("frail", "coin"))
    assert frail.loc["kmeans", "low"] > frail.loc["baseline", "high"]
    assert (coin["low"] < 0.5).all() and (coin["high"] > 0.5).all()
