import pytest

from graphpheno.simulate import inpatients


def test_the_cohort_has_the_published_margins():
    tables = inpatients(20_000)
    patients = tables["patients"]
    means = {
        "age": 79.6,
        "bmi": 27.5,
        "albumin": 31.9,
        "died": 0.274,
        "delirium": 0.096,
        "fall": 0.0285,
        "medications": 10.1,
    }
    assert patients[list(means)].mean().to_dict() == pytest.approx(means, rel=0.1)
    assert patients[["creatinine", "urea", "crp"]].median().tolist() == pytest.approx([97, 7.9, 29], rel=0.02)
    assert 1 - tables["diagnoses"]["patient_id"].nunique() / 20_000 == pytest.approx(0.442, abs=0.04)
    assert (tables["drugs"]["atc"] == "N02BE01").sum() / 20_000 == pytest.approx(0.665, abs=0.02)
