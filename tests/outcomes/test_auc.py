import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from graphpheno.outcomes.auc import cross_validated_auc
from graphpheno.outcomes.censoring import within_horizon
from graphpheno.outcomes.target import Target


def one_fold(risks, events, weights):
    rows = np.arange(len(risks))
    return cross_validated_auc(risks[None], np.zeros((1, len(risks)), int), Target(rows, events, weights, rows))


def test_the_auc_is_scikit_learns_with_ties_and_weights():
    rng = np.random.default_rng(0)
    events, weights = rng.random(500) < 0.2, rng.choice([0, 1, 2.5], 500)
    risks = (rng.normal(size=500) + events).round()
    assert one_fold(risks, events, weights).value == pytest.approx(roc_auc_score(events, risks, sample_weight=weights))


def test_the_error_for_a_fixed_score_is_its_spread_over_cohorts():
    rng, events = np.random.default_rng(0), np.arange(400) < 60
    aucs = [one_fold(rng.normal(size=400) + events, events, np.ones(400)) for _ in range(500)]
    stated = np.mean([auc.error for auc in aucs])
    assert stated == pytest.approx(np.std([auc.value for auc in aucs]), rel=0.1)


def test_the_interval_of_a_paired_difference_is_its_spread_over_cohorts():
    rng, events, gaps = np.random.default_rng(0), np.arange(400) < 60, []
    for _ in range(500):
        risks = rng.normal(size=400) + events
        gaps.append(
            one_fold(risks, events, np.ones(400)).minus(
                one_fold(risks + rng.normal(size=400) / 2, events, np.ones(400))
            )
        )
    value, low, high = np.array(gaps).T
    assert (high - low).mean() == pytest.approx(2 * 1.96 * value.std(), rel=0.1)


def test_censoring_weights_give_the_kaplan_meier_risk():
    rng = np.random.default_rng(0)
    death, loss = np.ceil(rng.exponential(20, 2000)), np.ceil(rng.exponential(15, 2000))
    time = np.minimum(death, loss)
    event, weight = within_horizon(death <= loss, time, 12)
    expected = stats.ecdf(stats.CensoredData.right_censored(time, death > loss)).cdf.evaluate(12)
    assert np.average(event, weights=weight) == pytest.approx(expected)
