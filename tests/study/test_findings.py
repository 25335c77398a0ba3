"""[feeding], [associations] and [sensitivity] in a study file."""

import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.simulate import infants
from tests.examples import edit

STUDY = """
patients = { file = "patients.csv", id = "infant" }
nutrition = { file = "daily.csv", patient = "infant", day = "day", nutrients = ["formula", "glucose", "parenteral"] }
views = { feeding = { nutrition = "share", days = [0, 20] } }
phenotypes = { methods = [{ name = "dpgmm", runs = 2, truncation = 4 }], stability = "none", verdicts = false }
feeding = { by = "region" }
sensitivity = { feeding = [{ days = [0, 13] }] }
[associations]
outcome = "weight_z_36"
admission = ["gestation_weeks"]
adjust_for = ["gestation_weeks", "birth_weight_z", "region"]
site = "unit"
"""


def written(folder, change=lambda rows: rows):
    folder.mkdir()
    for name, rows in infants(500).items():
        change(rows).to_csv(folder / f"{name}.csv", index=False)
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


def test_row_order_and_ids_change_no_table(tmp_path):
    def disguised(rows):
        return rows.assign(infant=rows["infant"].astype("str").str[::-1]).sample(frac=1, random_state=0)

    for study in (written(tmp_path / "one"), written(tmp_path / "other", disguised)):
        gp.run_study(study, study.parent)
    files = [file.relative_to(tmp_path / "one") for file in (tmp_path / "one/private").glob("*_*.csv")]
    assert len(files) == 21
    for file in files:
        one, other = (pd.read_csv(tmp_path / side / file) for side in ("one", "other"))
        pd.testing.assert_frame_equal(one, other, atol=2e-6, obj=str(file))


def test_pairs_that_were_not_found_lose_no_run_and_leave_no_old_table(tmp_path):
    study = written(tmp_path / "study")
    gp.run_study(study, tmp_path)
    edit(study, "[associations]", "[associations]\npairs = [[1, 40]]")
    with pytest.warns(match="not two of the"):
        assert "Runs agree" in gp.summary(gp.run_study(study, tmp_path))
    assert not (tmp_path / "private/associations_estimates.csv").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sensitivity = { feeding", "sensitivity = { feding", "Did you mean 'feeding'"),
        ("{ days = [0, 13] }", "{ min_patients = 3 }", "goes with `ages_of`"),
        ('by = "region"', 'split = "region"', "needs a flag"),
        ('by = "region"', 'by = "birth_weight_z"', "over 100"),
        ('"weight_z_36"', '"weight_z"', "Did you mean 'weight_z_36'"),
        ('site = "unit"', 'method = "lca"', "no method 'lca'"),
        (", days = [0, 20]", "", "covers whole stays"),
    ],
)
def test_a_mistake_shows_before_anything_is_written(tmp_path, old, new, message):
    edit(study := written(tmp_path / "study"), old, new)
    with pytest.raises(gp.InputError, match=message):
        gp.run_study(study, tmp_path / "out")
    assert not (tmp_path / "out").exists()
