"""The demos' own studies, at the papers' sizes."""

import pytest

from benchmarks.truth import planted
from graphpheno.simulate import children, infants
from graphpheno.simulate.infants import NUTRIENTS


@pytest.mark.long
def test_ten_patterns_both_effects_and_the_error_at_one_site(tmp_path):
    found = planted.nutrition(0, tmp_path)
    assert found["least F1 of the ten"] > 0.9 and found["the error alone is flagged"]
    for outcome, (_, effect, _) in planted.EFFECTS.items():
        _, low, high = found[outcome]
        assert low < effect < high < 0


@pytest.mark.parametrize(("name", "count"), [("ages", 4), ("profiles", 3)])
@pytest.mark.long
def test_bands_and_profiles(name, count, tmp_path):
    found = planted.clusters(name, 0, tmp_path)
    assert found["clusters"] == count and found["ARI"] > 0.9


def test_the_cohorts_have_the_published_figures():
    tables = infants()
    patients, daily = tables["patients"], tables["daily"]
    assert (len(patients), len(daily)) == (45_679, pytest.approx(2_535_062, rel=0.02))
    assert patients[["died", "lung_disease"]].mean().tolist() == pytest.approx([0.08, 0.27], abs=0.02)
    shares = daily.groupby("infant")[NUTRIENTS].mean().groupby(tables["truth"]["pattern"].to_numpy()).mean()
    assert shares.loc["5"].tolist() == pytest.approx([0.30, 0.24, 0, 0.69, 0.19, 0.11], abs=0.01)
    records = children()["diagnoses"]
    assert records[["child", "icd10"]].nunique().tolist() == [61_522, 3315]
    assert len(records) == pytest.approx(618_124, rel=0.02)
