import pandas as pd
import pytest

import graphpheno as gp
from tests.examples import command, edit


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("births")
    ran = command("demo", "births", "--out", folder)
    assert ran.returncode == 0 and not ran.stderr, ran.stderr
    return folder, ran.stdout


@pytest.mark.long
def test_the_demo_finds_what_was_planted(demo):
    fairness = pd.read_csv(demo[0] / "private/fairness.csv").query("model != 'baseline'")
    assert set(fairness.query("verdict != 'no clear difference'")["group"]) == {"little_schooling"}
    assert "little_schooling: captured less often" in demo[1] and "of the rows linked" in demo[1]
    features = pd.read_csv(demo[0] / "private/targeting_features.csv")["feature"]
    assert features.str.endswith(" missing").sum() == 26


@pytest.mark.long
def test_new_births_need_no_table_of_deaths(demo):
    folder = demo[0] / "simulated"
    pd.read_csv(folder / "births.csv", nrows=300).to_csv(folder / "new.csv", index=False)
    (folder / "new.toml").write_text(
        'patients = { file = "new.csv", id = "birth_id" }\n'
        'links.facility = { file = "facilities.csv", key = "facility" }'
    )
    assert command("assign", demo[0], folder / "new.toml", "--out", folder / "assigned.csv").returncode == 0
    both = pd.read_csv(folder / "assigned.csv").merge(pd.read_csv(demo[0] / "private/risks.csv"), on="id")
    assert len(both) > 30 and both["risk_preventable_death"].tolist() == pytest.approx(
        both["probability"].tolist(), abs=1e-6
    )


def test_both_stores_give_the_same_tables_and_none_outlives_its_section(study, uri, tmp_path):
    edit(study, "died_12m = ", 'old = { column = "age", above = 84 }\ndied_12m = ')
    edit(study, "[prediction]", '[prediction]\nbaseline = ["sex"]')
    plain = study.read_text()
    study.write_text(plain + '[targeting]\noutcome = "old"\nvalidation = 0.4\nphenotypes = ["labs"]\nmodels = "lasso"')
    with gp.open(uri) as graph:
        one, other = gp.run_study(study, tmp_path).targeting, gp.run_study(study, tmp_path, graph=graph).targeting
    for name in ("risks", "curves", "models", "features"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)
    study.write_text(plain)
    gp.run_study(study, tmp_path)
    assert not [*tmp_path.glob("*/capture*"), *tmp_path.glob("*/targeting_*")]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('outcome = "died"', "Did you mean 'died_12m'"),
        ('views = ["lab"]', "Did you mean 'labs'"),
        ("views = []", "needs a view"),
        ("budget = 0.05", "Did you mean 'budgets'"),
        ("", "Targeting needs 10 of each"),
    ],
)
def test_mistakes_show_before_anything_is_written(study, tmp_path, keys, message):
    study.write_text(f"{study.read_text()}[targeting]\n{keys}")
    with pytest.raises(gp.InputError, match=message):
        gp.run_study(study, tmp_path / "out")
    assert not (tmp_path / "out").exists()
