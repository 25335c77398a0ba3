import pytest

import graphpheno as gp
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
    assert gp.read_outcome(cohort, "o", column="died", equals="no").known["event"].tolist() == [0, 1, 0, 0, 1]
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


def test_a_competing_event_is_no_event_and_no_censoring(cohort):
    keys = {"event": "visits", "above": 5, "time": "months", "within": 12}
    assert gp.read_outcome(cohort, "o", **keys).known["weight"].tolist()[:2] == [0, 0]
    known = gp.read_outcome(cohort, "o", **keys, competing="died").known
    assert (known["weight"].tolist()[:2], known["event"].tolist()) == ([1, 0], [False, False, False, False, True])


def test_a_time_that_only_the_dead_have_is_refused(embedded):
    gp.load(embedded, patients=gp.Patients(file=PATIENTS.assign(months=["2", "", "12", "13", "", ""]), id="id"))
    with pytest.raises(gp.InputError, match="most patients without the event have no 'months'"):
        gp.read_outcome(gp.select(embedded), "o", event="died", time="months", within=12)


@pytest.mark.parametrize("landmark", [None, 1])
def test_feeding_is_related_to_an_outcome_only_from_the_end_of_its_window(embedded, landmark):
    daily = table("id | day | milk \n a | 2 | 10 \n b | 4 | 30 \n c | 4 | 50")
    nutrition = gp.Nutrition(file=daily, patient="id", day="day", nutrients=["milk"])
    gp.load(embedded, patients=gp.Patients(file=PATIENTS, id="id"), nutrition=nutrition)
    cohort, keys = gp.select(embedded), {"event": "died", "time": "months", "within": 12}
    found = [gp.find_phenotypes(gp.read_view(cohort, "v", nutrition="mean", days=[1, 4]), "kmeans")]
    assert gp.compare(gp.read_outcome(cohort, "o", **keys, landmark=4), found).auc["events"].max() == 1
    with pytest.raises(gp.InputError, match="needs a `landmark`"):
        gp.compare(gp.read_outcome(cohort, "o", **keys, landmark=landmark), found)
