import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import expit
from sklearn.metrics import brier_score_loss

from graphpheno.outcomes.calibration import calibration, calibration_curve
from graphpheno.outcomes.giveaways import giveaways
from graphpheno.outcomes.incidence import cumulative_incidence


def test_without_a_competing_event_the_risk_is_kaplan_meiers():
    rng, at = np.random.default_rng(0), np.array([3.0, 12.0])
    death, loss = np.ceil(rng.exponential(20, 2000)), np.ceil(rng.exponential(15, 2000))
    curve = cumulative_incidence(np.minimum(death, loss), (death <= loss) * 1, at, 2000)
    expected = stats.ecdf(stats.CensoredData.right_censored(np.minimum(death, loss), death > loss)).cdf
    assert curve["risk"] == pytest.approx(expected.evaluate(at))
    assert curve["high"] == pytest.approx(expected.confidence_interval().high.evaluate(at), abs=0.002)


def test_a_competing_event_lowers_the_risk_as_theory_says():
    times = np.random.default_rng(0).exponential([[15], [10], [5]], (3, 20_000))  # lost, the event, death
    curve = cumulative_incidence(times.min(axis=0), times.argmin(axis=0), np.array([8.0]), 20_000)
    assert curve["low"] < (1 - np.exp(-0.3 * 8)) / 3 < curve["high"] < curve["low"] + 0.02


@pytest.mark.parametrize("events", [0, 7, 30])
def test_a_plain_share_has_wilsons_interval(events):
    curve = cumulative_incidence(np.zeros(30), (np.arange(30) < events) * 1, np.zeros(1), 30)
    assert (*curve["low"], *curve["high"]) == pytest.approx(stats.binomtest(events, 30).proportion_ci(method="wilson"))


def test_no_risk_is_given_beyond_the_last_follow_up():
    assert np.isnan(cumulative_incidence(np.array([1.0, 2.0]), np.array([1, 0]), np.array([5.0]), 2)["risk"]).all()


def test_calibration_sees_risks_that_are_too_extreme():
    rng, ones = np.random.default_rng(0), np.ones(20_000)
    odds = rng.normal(-1, 1, 20_000)
    events = rng.random(20_000) < expit(odds)
    expected = {"brier": brier_score_loss(events, expit(odds)), "observed_to_expected": 1, "slope": 1}
    assert calibration(expit(odds), events, ones) == pytest.approx(expected, rel=0.05)
    assert calibration(expit(2 * odds), events, ones)["slope"] == pytest.approx(0.5, abs=0.03)
    curve = calibration_curve(expit(odds), events, ones)
    assert curve["observed"] == pytest.approx(curve["expected"], abs=0.03)


def test_a_rare_code_that_always_means_the_event_is_a_giveaway():
    rows = np.arange(1000)
    codes = sparse.csr_array(np.column_stack([rows % 2, rows < 12, rows < 95, rows < 3]).astype(float))
    assert list(giveaways(codes, rows < 100)) == [1, 2]
