import numpy as np
import pytest

import graphpheno as gp
from benchmarks.truth.known_answers import (
    CHOOSERS,
    GRAPHS,
    NULLS,
    PLANTED,
    blob,
    independent_codes,
    recovery,
    share_claimed,
)
from graphpheno.clustering.checks.nulls import same_totals
from graphpheno.clustering.checks.stability import DISSOLVED, STABLE, stability
from graphpheno.clustering.checks.structure import judge
from graphpheno.similarity import distinct_profiles
from tests.examples import planted_points


@pytest.mark.parametrize("name", NULLS)
def test_no_structure_is_claimed_in_null_data(name):
    assert share_claimed(name, 5) <= 0.2


@pytest.mark.parametrize("name", PLANTED)
def test_planted_groups_are_claimed(name):
    assert share_claimed(name, 5) == 1


@pytest.mark.parametrize("name", PLANTED)
@pytest.mark.parametrize("method", CHOOSERS + GRAPHS)
def test_planted_groups_are_recovered(method, name):
    assert recovery(method, name, 0) >= 0.9


def test_flags_alone_get_no_verdict():
    flags = np.random.default_rng(0).random((400, 8)) < 0.3
    assert judge(distinct_profiles(flags.astype(float)), list("abcdefgh")).verdict == "not tested"


def test_shuffled_codes_keep_both_totals():
    sets = independent_codes(np.random.default_rng(0))
    before, after = sets.toarray(), same_totals(sets)(np.random.default_rng(0)).toarray()
    assert all((before.sum(axis) == after.sum(axis)).all() for axis in (0, 1))
    assert after.max() == 1 and (before * after).sum() < before.sum() / 2


def test_real_groups_are_stable_and_slices_of_a_blob_are_not():
    assert stability(gp.KMeans().fit(planted_points()[0]), np.arange(270), 10).min() > STABLE
    assert stability(gp.KMeans(k=8).fit(blob(np.random.default_rng(0))), np.arange(737), 10).mean() < DISSOLVED
