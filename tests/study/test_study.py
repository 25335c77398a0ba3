import pandas as pd
import pytest

import graphpheno as gp
from tests.examples import edit, write_study


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    study = write_study(tmp_path_factory.mktemp("loaded") / "study")
    gp.load_study(study, file := study.with_name("graph.duckdb"))
    return file


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"drugs.csv"', '"gone.csv"', r"no file .*gone\.csv. Check `file` in \[drugs\]"),
        ('code = "icd10"', 'code = "icd"', r"diagnoses\.csv has no column 'icd'. Did you mean 'icd10'"),
        ('"albumin"', '"albumen"', "no column 'albumen'. Did you mean 'albumin'"),
        ('time = "follow_up_days"', 'time = "days"', "no column 'days'"),
        ("age >= 70", "years >= 70", "years"),
        ("[cohort]", "[cohorts]", "Unknown key 'cohorts'. Did you mean 'cohort'"),
        ("level =", "levels =", "views.diagnoses: Unknown key 'levels'. Did you mean 'level'"),
        ('id = "patient_id"', "", "patients: id: This key is required"),
        ('"louvain"', '"louvian"', "Did you mean 'louvain'"),
        ("restarts = 8", "restart = 8", "Did you mean 'restarts'"),
        ("restarts = 8", "restarts = 0", "restarts = 0"),
        ('"kmeans", k = 3', '"louvain"', "own `label`"),
        ('"albumin"', '"died"', "'died' defines the outcome"),
        ("within = 365", "within = -1", "outcomes.died_12m: within: .*greater than 0"),
        ("age >= 70", "age >= 700", "The cohort is empty"),
        ('"category"', '"categry"', "Did you mean 'category'"),
        ("within = 365", 'within = 365, exclude_codes = ["fall"]', "'fall' is not a code"),
        ("within = 365", 'within = 365, exclude_codes = ["I5O"]', "'I5O' is not a code"),
        ("within = 365", 'within = 365, exclude_codes = ["I51-I50"]', "'I51-I50' is not a code"),
        ("[outcomes]", "names.lab.kmeans.1 = 'x'\n[outcomes]", "Did you mean 'labs'"),
        ("[views]", "[views", "not TOML.*line"),
    ],
)
def test_a_mistake_is_named_before_the_graph_changes(loaded, study, tmp_path, old, new, message):
    before = loaded.read_bytes()
    edit(study.with_name("patients.csv"), "male", "other")
    edit(study, old, new)
    with pytest.raises(gp.InputError, match=message):
        gp.run_study(study, tmp_path / "out", graph=loaded, replace=True)
    assert loaded.read_bytes() == before


def test_the_tables_of_a_run(study, tmp_path):
    gp.run_study(study, tmp_path)
    patients = pd.read_csv(study.with_name("patients.csv")).query("age >= 70")
    memberships, risks = (pd.read_csv(tmp_path / f"private/{name}.csv") for name in ("memberships", "risks"))
    phenotypes, auc = (pd.read_csv(tmp_path / f"private/{name}.csv") for name in ("phenotypes", "auc"))
    assert memberships.groupby(["view", "method"])["id"].agg(list).tolist() == [patients["patient_id"].tolist()] * 4
    keys = ["view", "method", "phenotype"]
    assert phenotypes.set_index(keys)["size"].to_dict() == memberships.value_counts(keys).to_dict()
    assert risks["id"].tolist() == patients["patient_id"].tolist()
    assert {"louvain", "kmeans", "baseline", "raw"} <= set(auc["features"])
    assert set(auc["events"]) == {patients["died"].sum()}
    assert (tmp_path / "private").stat().st_mode & 0o077 == 0
    assert not any("sim0" in file.read_text() for file in (tmp_path / "shareable").iterdir())


def test_a_runs_own_graph_follows_the_files(study, tmp_path):
    gp.run_study(study, tmp_path)
    edit(study.with_name("patients.csv"), "sim001,", "=SUM(A1),")
    edit(study, "age >= 70", "true")
    run = gp.run_study(study, tmp_path)
    assert "sim001" not in run.cohort.graph.patients().index
    assert "\n'=SUM(A1)," in (tmp_path / "private/memberships.csv").read_text()
    assert set(pd.read_csv(tmp_path / "private/set_aside.csv")["value"]) == {"sim001"}


def test_assign_finds_the_runs_graph_from_any_folder(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = gp.run_study(study, "out", graph="graph.duckdb")  # which is also the name of a run's own graph
    monkeypatch.chdir(study.parent)
    assert gp.assign_study(tmp_path / "out", study).in_cohort.sum() == len(run.cohort.ids)


def test_only_patients_are_required(study, tmp_path):
    study.write_text(study.read_text().split("[diagnoses]")[0])
    assert "200 in the graph" in gp.summary(gp.run_study(study, tmp_path))


def test_degenerate_views_and_outcomes_are_stated_and_the_rest_is_kept(graph, study, tmp_path):
    edit(study, "[cohort]", '[derived]\nnone = "null::double"\none = "1"\nnever = "false"\n[cohort]')
    edit(
        study,
        "[phenotypes]",
        'empty.columns = ["none"]\nconstant.columns = ["one"]\n[phenotypes]\nnames.labs.kmeans.1 = "Mine"',
    )
    edit(study, "[prediction]", 'never.column = "never"\nrare.column = "fall"\n[prediction]')
    run = gp.run_study(study, tmp_path, graph=graph)
    methods, auc = run.tables["methods"].set_index(["view", "method"]), run.auc.set_index(["outcome", "features"])
    assert methods.loc["empty", "note"].str.contains("nothing to cluster").all()
    assert methods.loc[("constant", "louvain"), "phenotypes"] == 1
    assert "more than the 1 different" in methods.loc[("constant", "kmeans"), "note"]
    assert run.verdicts["empty"].verdict == run.verdicts["constant"].verdict == "not tested"
    assert (
        auc.loc["died_12m", "auc"].notna().all()
        and "without empty, constant" in auc.loc[("died_12m", "kmeans"), "note"]
    )
    assert auc.loc[["never", "rare"], "note"].str.contains("under 10").all()
    assert len(run.memberships) == 8 * len(run.cohort.ids) and "Mine" in set(run.phenotypes["name"])
    assert "nothing to cluster" in gp.summary(run)
    assert gp.assign_study(tmp_path, study).risks.columns.tolist() == ["died_12m"]
