import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.clustering import METHODS
from graphpheno.graph import schema
from tests.examples import command, contents, edit, table, write_study

PATIENTS = table("""
    id      | age | creatinine | albumin | crp
    usual   | 80  | 250        | 30      | 20
    extreme | 80  | 90000      | 30      | 20
    young   | 50  |            |         |
""")
DIAGNOSES = table("id | code \n usual | I50.9 \n usual | N18.4 \n usual | Z99.2 \n extreme | Q90.0")
NEW = {
    "patients": gp.Patients(file=PATIENTS, id="id"),
    "diagnoses": gp.Diagnoses(file=DIAGNOSES, patient="id", code="code"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assign")
    study = write_study(folder / "study")
    edit(study, '[{ name = "louvain", restarts = 8 }, { name = "kmeans", k = 3 }]', str(list(METHODS)))
    edit(study, "[outcomes]", '[outcomes]\ndelirium = { column = "delirium", exclude_codes = ["F05"] }')
    edit(study, "[cohort]", '[derived]\nratio = "crp / albumin"\nweeks = "length_of_stay / 7"\n[cohort]')
    edit(study, '"crp"]', '"ratio"]')
    return gp.run_study(study, folder), study, folder


def test_a_new_process_gives_fitted_patients_their_own_phenotypes(results, tmp_path):
    run, study, folder = results
    done = command("assign", folder, study, "--out", tmp_path / "new.csv")
    assert (done.returncode, done.stderr) == (0, "")
    assigned = (
        pd.read_csv(tmp_path / "new.csv", dtype={"phenotype": str})
        .query("in_cohort")
        .set_index(["id", "view", "method"])
    )
    fitted = run.memberships.set_index(["view", "method"], append=True).loc[assigned.index]
    assert len(assigned) == len(run.memberships) and set(fitted.index.get_level_values("method")) == set(METHODS)
    assert assigned["phenotype"].tolist() == fitted["phenotype"].tolist() and not assigned["unlike"].any()
    assert assigned["confidence"].tolist() == pytest.approx(fitted["confidence"].tolist(), nan_ok=True)
    risks = assigned["risk_died_12m"].groupby("id").first()
    assert risks.mean() == pytest.approx(run.comparisons[1].outcome.known["event"].mean(), abs=0.03)
    assert risks.corr(run.comparisons[1].risks["louvain"]) > 0.5
    assert "holds something else" in command("assign", folder, study, "--out", study).stderr


def test_new_patients_need_no_outcomes_and_odd_ones_are_flagged(results):
    run, graph = results[0], results[0].cohort.graph
    before, assignment = contents(graph), gp.assign(graph, "small", **NEW)
    assert contents(graph) == before
    assert assignment.memberships.groupby("id")["unlike"].mean().to_dict() == {
        "extreme": 1,
        "usual": 0,
        "young": pytest.approx(10 / 19),
    }  # has no labs, as everyone had
    assert set(assignment.memberships.loc["young", "phenotype"]) == {"not recorded"}
    assert assignment.in_cohort.to_dict() == {"extreme": True, "usual": True, "young": False}

    held, own = run.views[0].to_frame(), {"I50", "N18", "Z99"}
    sets = {patient: set(row.index[row]) for patient, row in held.iterrows()}
    near = assignment.nearest.loc["usual"].query("view == 'diagnoses'")
    best = sorted((len(own & codes) / len(own | codes) for codes in sets.values()), reverse=True)
    assert near["score"].tolist() == pytest.approx(best[:5], abs=1e-4)
    assert near["shared"].tolist() == ["; ".join(sorted(own & sets[patient])) for patient in near["patient"]]
    closest = assignment.nearest.loc["usual"].query("view == 'labs'").iloc[0]
    assert f"albumin 30 and {run.cohort.patients.loc[closest['patient'], 'albumin']}" in closest["shared"]


def test_one_patient_alone_is_assigned_as_in_a_batch_on_either_store(results, graph):
    gp.copy(results[0].cohort.graph, graph)
    alone = gp.assign(graph, "small", **NEW | {"patients": gp.Patients(file=PATIENTS[:1], id="id")})
    pd.testing.assert_frame_equal(
        alone.to_frame(), gp.assign(results[0].cohort.graph, "small", **NEW).to_frame().loc[["usual"]]
    )


@pytest.mark.parametrize("change", [{"albumin": "3.0"}, {"creatinine": "-9"}, {"creatinine": ""}])
def test_another_unit_a_mark_for_a_gap_or_an_unseen_gap_is_unlike(results, change):
    patients = gp.Patients(file=PATIENTS[:1].assign(age="", follow_up_days="pending", **change), id="id")
    assignment = gp.assign(results[0].cohort.graph, "small", **NEW | {"patients": patients})
    assert assignment.memberships.query("view == 'labs'")["unlike"].all() and assignment.in_cohort.isna().all()


def test_a_run_with_a_time_zero_needs_one_of_new_patients(study, tmp_path):
    file = study.with_name("patients.csv")
    pd.read_csv(file).assign(admitted="2020-01-31").to_csv(file, index=False)
    edit(study, "[diagnoses]", 'time_zero = "admitted"\n[diagnoses]')
    edit(study, "[cohort]", "[cohort]\nkeep_undated = true")
    with pytest.raises(gp.InputError, match="3 new patients have none"):
        gp.assign(gp.run_study(study, tmp_path).cohort.graph, "small", **NEW)


def test_what_is_missing_is_named(results):
    graph = results[0].cohort.graph
    with pytest.raises(gp.GraphError, match="Did you mean 'small'"):
        gp.assign(graph, "smal", **NEW)
    with pytest.raises(gp.InputError, match="are in icd10, and these in icd10cm"):
        gp.assign(graph, "small", **NEW | {"diagnoses": NEW["diagnoses"].model_copy(update={"system": "icd10cm"})})
    with pytest.raises(gp.InputError, match="no diagnoses"):
        gp.assign(graph, "small", patients=NEW["patients"])
    with pytest.raises(gp.InputError, match="no column 'creatinine'"):
        gp.assign(graph, "small", **NEW | {"patients": gp.Patients(file=PATIENTS.drop(columns="creatinine"), id="id")})


def test_a_cohort_of_ids_is_not_stored_and_cannot_tell_who_would_be_in_it(embedded, study):
    gp.load_study(study, embedded)
    cohort = gp.select(embedded, embedded.patients()["age"] >= 75, where="bmi > 20")
    assert cohort.ids.equals(embedded.patients().query("age >= 75 and bmi > 20").index)
    found = gp.find_phenotypes(gp.read_view(cohort, "size", columns=["bmi"]), gp.KMeans(k=2), resamples=0)
    gp.save_run(embedded, gp.Run("listed", cohort, [found]))
    assert "sim" not in embedded.node(schema.RUN, "listed")["parameters"]
    new = gp.Patients(file=pd.DataFrame({"id": ["a", "b"], "bmi": [30, 15]}), id="id")
    assert gp.assign(embedded, "listed", patients=new).in_cohort.tolist() == [pd.NA, False]
