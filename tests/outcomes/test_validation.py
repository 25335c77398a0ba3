from dataclasses import replace

import numpy as np
import pytest

from benchmarks.truth.known_answers import null_aucs
from graphpheno.outcomes.folds import single_split, stratified_folds
from graphpheno.outcomes.neighbours import Neighbourhood, neighbour_rates
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.tuning import Grid, tuned_forest
from graphpheno.outcomes.validation import held_out
from graphpheno.similarity import distinct_profiles

ROWS = np.arange(400)
POINTS = np.random.default_rng(0).normal(size=(400, 3))
TARGET = Target(ROWS, POINTS[:, 0] + np.random.default_rng(1).normal(size=400) > 1, 1.0 + ROWS % 3, ROWS // 2)


def neighbourhood(points, is_recorded=ROWS >= 0):
    return Neighbourhood.of(distinct_profiles(points[is_recorded]), is_recorded)


@pytest.mark.parametrize("share", [None, 0.3])
def test_folds_keep_a_person_together_and_share_out_the_events(share):
    arguments = TARGET.events, TARGET.persons, share or 5, np.random.default_rng(0)
    folds = (single_split if share else stratified_folds)(*arguments)
    assert (folds[::2] == folds[1::2]).all()
    assert (folds == 0).mean() == pytest.approx(share or 0.2, abs=0.01)
    assert TARGET.events[folds == 0].sum() == pytest.approx((share or 0.2) * TARGET.events.sum(), abs=2)


def test_held_out_outcomes_change_no_risk_of_theirs():
    learners = {
        "forest": tuned_forest({"v": POINTS}, Grid(trees=[20])),
        "near": neighbour_rates({"v": neighbourhood(POINTS)}),
    }
    folds = (TARGET.persons % 4)[None]
    flipped = replace(TARGET, events=TARGET.events ^ (folds[0] == 0))
    before, after = (held_out(lambda _: learners, target, folds, 0) for target in (TARGET, flipped))
    for name in learners:
        assert (before[name].risks[folds == 0] == after[name].risks[folds == 0]).all()
        assert (before[name].risks[folds == 1] != after[name].risks[folds == 1]).any()


def test_neighbour_rates_are_those_of_the_nearest_other_persons_in_training():
    training = TARGET.part(ROWS < 320)
    overall, rates = np.average(training.events, weights=training.weights), neighbourhood(POINTS).rates(training)
    for row in ROWS[::7]:
        others = training.part(training.persons != TARGET.persons[row])
        near = np.argsort(np.linalg.norm(POINTS[others.rows] - POINTS[row], axis=1))[:100]
        weights = others.weights[near]
        assert rates[row] == pytest.approx((weights @ others.events[near] + 5 * overall) / (weights.sum() + 5))


def test_those_with_nothing_recorded_are_each_others_neighbours():
    target = Target(ROWS[1:], ROWS[1:] < 21, np.ones(399), ROWS[1:])
    assert neighbourhood(POINTS, ROWS >= 41).rates(target)[0] == pytest.approx((20 + 5 * 20 / 399) / 45)


@pytest.mark.parametrize("events", [21, 202])
def test_intervals_cover_chance_when_nothing_predicts(events):
    intervals = np.array([auc.interval for seed in range(10) for auc in null_aucs(events, seed).values()])
    assert ((intervals[:, 0] <= 0.5) & (intervals[:, 1] >= 0.5)).mean() >= 0.85
    assert np.ptp(intervals, axis=1).mean() < 1.9 / np.sqrt(events)
