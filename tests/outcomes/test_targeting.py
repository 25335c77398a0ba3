"""The numerics of targeting, against brute force, the libraries' own predictions and known answers."""

from itertools import permutations

import numpy as np
import pytest
import xgboost
from scipy.special import expit
from scipy.stats import chi2_contingency
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from graphpheno.outcomes.calibration import recalibration
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.targeting.capture import Ranking, credit, resampled
from graphpheno.outcomes.targeting.fairness import gap
from graphpheno.outcomes.targeting.models import MODELS
from graphpheno.outcomes.targeting.pruning import CONSTANT, KEPT, Pruning
from graphpheno.packing import pack, unpack

BUDGETS = np.array([0.01, 0.05, 0.37, 1])


def patients(events, persons=None, weights=None):
    rows = np.arange(len(events))
    weights = np.ones(len(rows)) if weights is None else weights
    return Target(rows, np.asarray(events, bool), weights, rows if persons is None else persons)


def test_a_constant_score_captures_its_budget_even_if_the_events_come_first():
    target = patients(np.arange(1000) < 30)
    assert np.allclose(Ranking.of(np.zeros(1000), target).captured(BUDGETS), BUDGETS)
    assert np.allclose(credit(np.zeros(1000), target.weights, 0.05), 0.05)


def test_ties_get_the_mean_over_every_order():
    scores, events = np.array([3, 2, 2, 2, 1, 1, 0]), np.array([0, 1, 0, 1, 0, 1, 0])
    orders = [sorted(order, key=lambda row: -scores[row]) for order in permutations(range(7))]
    expected = np.mean([events[order].cumsum() for order in orders], axis=0) / 3
    assert np.allclose(Ranking.of(scores, patients(events)).captured(np.arange(1, 8) / 7), expected)
    assert np.allclose([credit(scores, np.ones(7), count / 7) @ events / 3 for count in range(1, 8)], expected)


def test_a_weight_or_a_draw_counts_as_that_many_patients():
    rng = np.random.default_rng(0)
    scores, times = rng.normal(size=400).round(1), rng.integers(3, size=400)
    events = rng.random(400) < expit(scores - 2)
    expected = Ranking.of(scores.repeat(times), patients(events.repeat(times))).captured(BUDGETS)
    assert np.allclose(Ranking.of(scores, patients(events, weights=times.astype(float))).captured(BUDGETS), expected)
    assert np.allclose(Ranking.of(scores, patients(events)).captured(BUDGETS, times), expected)


def test_the_band_covers_the_true_capture_also_when_each_person_has_three_rows():
    rng, budget = np.random.default_rng(0), np.array([0.1])
    risks = np.sort(expit(1.5 * rng.normal(size=10**6) - 3))
    truth, covered = risks[-(10**5) :].sum() / risks.sum(), []
    for seed in range(150):
        own = rng.choice(risks, 1500)
        target = patients((rng.random(1500) < own).repeat(3), np.arange(1500).repeat(3))
        low, high = np.quantile(resampled([Ranking.of(own.repeat(3), target)], budget, 200, seed), [0.025, 0.975])
        covered.append(low <= truth <= high)
    assert 0.9 <= np.mean(covered) <= 0.99


def test_two_groups_show_a_gap_that_the_part_against_its_whole_misses():
    is_member = np.arange(8500) < 5100
    caught = np.concatenate([np.arange(5100) < 0.84 * 5100, np.arange(3400) < 0.87 * 3400])
    found = gap(caught.astype(float), is_member, patients(np.ones(8500)))
    counts = [[np.sum((is_member == a) & (caught == b)) for b in (0, 1)] for a in (0, 1)]
    assert found.p == pytest.approx(chi2_contingency(counts, correction=False).pvalue)
    assert found.p < 0.001 and found.p_against_whole > 0.1
    assert found.low < found.difference == pytest.approx(-0.03, abs=1e-3) and found.high < 0


def test_newcombes_own_example():
    """Newcombe 1998, Stat Med 17:873, table II: 56/70 against 48/80."""
    caught = np.concatenate([np.arange(70) < 56, np.arange(80) < 48]).astype(float)
    found = gap(caught, np.arange(150) < 70, patients(np.ones(150)))
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_pruning():
    one, other = np.random.default_rng(0).normal(size=(2, 5000))
    features = np.column_stack([one, np.arange(5000) < 3, other, 5 - one + other / 100, np.arange(5000) < 50])
    pruning = Pruning.fit(features, 0.999, 0.95)
    assert pruning.fate.tolist() == [KEPT, CONSTANT, KEPT, 0, KEPT]
    assert np.allclose(pruning.apply(features).std(axis=0), 1)


def cohort(rows=6000, kinds=3):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(rows, 6)).astype(np.float32)
    margins = np.column_stack([np.zeros(rows), 2 * features[:, 0] - 3, 2 * features[:, 1] - 3])[:, :kinds]
    chances = np.exp(margins) / np.exp(margins).sum(axis=1, keepdims=True)
    return features, (margins + rng.gumbel(size=margins.shape)).argmax(axis=1), chances[:, 1]


@pytest.mark.parametrize("kinds", [2, 3])
@pytest.mark.parametrize("name", MODELS)
def test_every_model_learns_repeats_itself_and_survives_storage(name, kinds):
    features, classes, truth = cohort(kinds=kinds)
    model = MODELS[name](**{"forest": {"trees": 60}, "xgboost": {"rounds": 30}}.get(name, {}))
    learnt, again = (model.fit(features[:3000], classes[:3000], np.ones(3000), 1) for _ in range(2))
    log_odds, events = model.log_odds(learnt, features[3000:]), classes[3000:] == 1
    assert roc_auc_score(events, log_odds) > roc_auc_score(events, truth[3000:]) - 0.05
    assert (model.log_odds(unpack(pack(again)), features[3000:]) == log_odds).all()
    assert model.log_odds(learnt, features[3007:3008]) == log_odds[7]


def test_the_arrays_predict_what_the_libraries_do():
    features, classes, _ = cohort()
    linear = LogisticRegression(alpha=0.01, tol=1e-8).fit(features.astype(float), classes)
    boosted = xgboost.XGBClassifier(n_estimators=250, learning_rate=0.3, max_depth=4, max_delta_step=1)
    for name, peer in {"logistic": linear, "xgboost": boosted.fit(features, classes)}.items():
        model = MODELS[name]()
        risks = expit(model.log_odds(model.fit(features, classes, np.ones(6000), 0), features))
        assert np.allclose(risks, peer.predict_proba(features)[:, 1], atol=2e-3)


@pytest.mark.parametrize(("name", "mix"), [("lasso", 1), ("elastic_net", 0.5)])
def test_the_penalty_is_on_glmnets_scale(name, mix):
    """At the optimum, the mean loss's gradient balances the penalty's, or is too weak to move a zero."""
    features, classes, _ = cohort(kinds=2)
    model = MODELS[name](penalty=0.02)
    learnt = model.fit(features, classes, np.ones(6000), 0)
    weights, pull = learnt["weights_0"][:, 0], features.T @ (classes - expit(model.log_odds(learnt, features))) / 6000
    assert pull[0] == pytest.approx(0.02 * (mix + (1 - mix) * weights[0]), abs=5e-4)
    assert not weights[1:].any() and (abs(pull[1:]) < 0.02 * mix).all()


def test_recalibration_undoes_undersampling_and_never_reverses_a_ranking():
    rng = np.random.default_rng(0)
    truth = rng.normal(-4, 1.5, 100_000)
    events, weights = rng.random(100_000) < expit(truth), np.ones(100_000)
    assert recalibration(truth + 3, events, weights) == pytest.approx([1, -3], abs=0.06)
    slope, intercept = recalibration(-truth, events, weights)
    assert slope == 0 and expit(intercept) == pytest.approx(events.mean())
