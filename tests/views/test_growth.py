import numpy as np
import pytest

import graphpheno as gp
from tests.examples import table

LMS = "sex,age,L,M,S\nF,30,1,1400,0.15\nF,32,-1,1800,0.15\nM,30,0.5,1500,0.2\nM,32,0.5,1900,0.2\n"
INFANTS = "id,sex,weeks,grams\na,f,30,1610\nb,f,31,2000\nc,m,32,1216\nd,m,40,3000\ne,,30,1500\n"
STUDY = """
patients = { file = "infants.csv", id = "id" }
derived = { z = { lms = "lms.csv", of = "grams", at = "weeks", sex = "sex" } }
views = { size = { columns = ["z"] } }
phenotypes = { methods = [{ name = "kmeans", k = 3, min_size = 1 }] }
"""


def test_z_scores_by_hand_and_for_new_patients_without_the_file(tmp_path):
    for name, text in {"lms.csv": LMS, "infants.csv": INFANTS, "study.toml": STUDY}.items():
        (tmp_path / name).write_text(text)
    run = gp.run_study(tmp_path / "study.toml", tmp_path)
    expected = [1, np.log(2000 / 1600) / 0.15, (0.8 - 1) / (0.5 * 0.2), np.nan, np.nan]
    assert run.cohort.column("z").tolist() == pytest.approx(expected, nan_ok=True)
    (tmp_path / "lms.csv").unlink()
    new = gp.Patients(file=table("id | sex | weeks | grams \n n | M | 32 | 1216"), id="id")
    assert (
        gp.assign(run.cohort.graph, "study", patients=new).memberships["phenotype"].item()
        == run.memberships["phenotype"]["c"]
    )


@pytest.mark.parametrize(
    ("lms", "keys", "message"),
    [(LMS, {"of": "weeks"}, "table's units"), (LMS, {"sex": None}, "sexes are"), (LMS + "M,32,1,1,1\n", {}, "line 6")],
)
def test_a_table_that_does_not_fit_is_refused(embedded, tmp_path, lms, keys, message):
    (tmp_path / "lms.csv").write_text(lms)
    gp.load(embedded, patients=gp.Patients(file=table(INFANTS.replace(",", "|")), id="id"))
    rule = {"lms": tmp_path / "lms.csv", "of": "grams", "at": "weeks", "sex": "sex"} | keys
    with pytest.raises(gp.InputError, match=message):
        gp.select(embedded, derived={"z": rule}).column("z")


def test_a_sex_of_0_and_1_which_is_no_part_of_a_z_score_as_an_outcome(embedded):
    gp.load(
        embedded,
        patients=gp.Patients(file=table("id | sex | weeks | grams \n a | 0 | 30 | 1610 \n b | 1 | 32 | 1216"), id="id"),
    )
    lms = table(LMS.replace(",", "|").replace("\nF", "\n0").replace("\nM", "\n1"))
    cohort = gp.select(embedded, derived={"z": {"lms": lms, "of": "grams", "at": "weeks", "sex": "sex"}})
    assert cohort.column("z").tolist() == pytest.approx([1, -2])
    large = gp.read_outcome(cohort, "large", column="z", above=0)
    assert gp.compare(large, [], baseline=["sex", "weeks"]).auc["events"].item() == 1
    with pytest.raises(gp.InputError, match="'grams' defines the outcome"):
        gp.compare(large, [], baseline=["grams"])
