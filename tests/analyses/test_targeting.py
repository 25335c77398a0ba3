import numpy as np
import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.graph.graph import in_memory
from graphpheno.simulate import inpatients
from tests.examples import born

COLUMNS = ["weight", "weeks", "apgar_5", "anomaly", "education", "ethnicity", "sex"]
QUICK = {"models": "logistic", "resamples": 100}
EVERY_MODEL = [
    "logistic",
    "lasso",
    "elastic_net",
    {"name": "forest", "trees": 20},
    {"name": "xgboost", "rounds": 10},
    "network",
]
GROUPS = {"little_schooling": "education in ('none', 'basic')", "single": "marital = 'single'"}


@pytest.fixture(scope="module")
def births():
    cohort, tables = born(in_memory(), 200_000)
    outcome = gp.read_outcome(cohort, "death", column="death_cause", equals="preventable")
    return outcome, [gp.read_view(cohort, "birth", columns=COLUMNS)], tables


def ward(size=1500, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"x": rng.normal(size=size), "z": rng.normal(size=size), "site": rng.choice([*"abcdefg"], size)}
    )
    table["died"] = rng.random(size) < 1 / (1 + np.exp(1.5 - 2 * table["x"]))
    return table.assign(id=[f"p{row:04}" for row in range(size)], person=np.arange(size) // 2, day=np.arange(size) // 7)


def targeted(table, graph=None, columns=("x", "z"), more=False, **keys):
    gp.load(graph := graph or in_memory(), patients=gp.Patients(file=table, id="id", person="person"))
    cohort = gp.select(graph)
    view = gp.read_view(cohort, "v", columns=list(columns))
    if more:
        keys |= {"phenotypes": [gp.find_phenotypes(view, gp.KMeans(k=3), resamples=0)], "neighbours": [view]}
    return gp.target(gp.read_outcome(cohort, "died", column="died"), [view], **QUICK | keys)


def test_the_planted_deficit_is_found_and_no_other(births):
    found = gp.target(*births[:2], baseline="-weight", groups=GROUPS, **QUICK)
    verdicts = found.fairness.query("model == 'logistic' and budget == 0.05").set_index("group")["verdict"]
    assert verdicts.to_dict() == {"little_schooling": "captured less often", "single": "no clear difference"}
    assert found.parts["class"].unique().tolist() == ["alive", "preventable", "other"]
    assert (found.capture.query("model == 'logistic'")["difference_low"] > 0).all()

    tested = births[0].cohort.patients.loc[found.risks.index].assign(**found.risks)
    died, count = tested["death_cause"] == "preventable", len(tested) // 20
    capture = found.capture.query("budget == 0.05").set_index("model")
    for model, top in {
        "logistic": tested.nlargest(count, "probability"),
        "baseline": tested.nsmallest(count, "weight"),
    }.items():
        assert capture.loc[model, "captured"] == pytest.approx(died[top.index].sum() / died.sum(), abs=0.006)
        assert capture.loc[model, "ppv"] == pytest.approx(died[top.index].mean(), abs=0.001)


def test_risks_are_true_although_survivors_were_undersampled(births):
    found = gp.target(*births[:2], most_per_class=4000, **QUICK)
    truth = births[2]["truth"].astype({"birth_id": "str"}).set_index("birth_id")["risk"][found.risks.index]
    assert found.parts.set_index(["part", "class"])["n"]["training", "alive"] == 4000
    assert found.risks["probability"].mean() == pytest.approx(truth.mean(), rel=0.15)
    assert found.models.loc["logistic", "slope"] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("column", ["death_place", "death_linked", "cause_is_known"])
def test_a_column_from_the_table_of_deaths_is_refused(births, column):
    cohort = gp.select(births[0].cohort.graph, derived={"cause_is_known": "death_date is not null"})
    outcome = gp.read_outcome(cohort, "death", column="death_cause", equals="preventable")
    with pytest.raises(gp.InputError, match=r"\[links.death\] gives the outcome 'death' away"):
        gp.target(outcome, [gp.read_view(cohort, "v", columns=["weight", column])])


def test_nothing_about_one_test_patient_changes_the_risk_of_another():
    table, keys = ward(), {"test": "day >= 170", "models": EVERY_MODEL, "more": True, "correlated": 1}
    is_tested = table["day"] >= 170
    changed = table.assign(died=table["died"] ^ is_tested, z=table["z"].mask(is_tested & (table.index % 2 == 1), 1e4))
    one, other = (targeted(each, **keys) for each in (table, changed))
    pd.testing.assert_series_equal(one.models["validation"], other.models["validation"])
    assert one.models["note"].iloc[:-1].isna().all() and (one.models["auc"].iloc[:-1] > 0.75).all()
    pd.testing.assert_series_equal(*(each.risks["probability"][::2] for each in (one, other)), check_exact=True)
    assert {"neighbours", "kmeans 1"} <= set(one.features.query("dropped.isna()")["feature"])


def test_hold_outs_keep_persons_times_and_sites_whole():
    table = ward().set_index("id", drop=False).rename_axis(None)
    for keys, column in [({}, "person"), ({"site": "site"}, "site"), ({"time": "day"}, "day")]:
        found = targeted(table, **keys)
        is_tested, parts = table.index.isin(found.risks.index), found.parts.groupby("part")["n"].sum()
        assert not set(table[column][is_tested]) & set(table[column][~is_tested])
        assert is_tested.mean() == pytest.approx(0.2, abs=0.08)
        assert parts.get("left out", 0) == table["person"][~is_tested].isin(table["person"][is_tested]).sum()
    assert table["day"][is_tested].min() > table["day"][~is_tested].max()


def test_neighbours_alone_predict_and_predict_nothing_from_noise():
    for table, (low, high) in [(ward(4000), (0.8, 1)), (ward(4000).assign(died=ward(4000, 1)["died"]), (0.43, 0.57))]:
        gp.load(graph := in_memory(), patients=gp.Patients(file=table, id="id"))
        view = gp.read_view(gp.select(graph), "v", columns=["x", "z"])
        found = gp.target(gp.read_outcome(view.cohort, "died", column="died"), neighbours=[view], **QUICK)
        assert low < found.models.loc["logistic", "auc"] < high


def test_groups_with_no_events_no_members_or_no_others_are_stated():
    groups = {"spared": "not died", "nobody": "x > 99", "all": "true", "vague": "case when z > 0 then x > 1 end"}
    found = targeted(ward(), groups=groups).fairness.query("model == 'logistic' and budget == 0.1").set_index("group")
    assert found["verdict"].tolist() == [
        "not tested: no events in the group",
        "not tested: no events in the group",
        "not tested: no events outside the group",
        "captured more often",
    ]
    assert found["p"].isna().tolist() == [True, True, True, False] and found.loc["vague", "unknown"] > 100


def test_with_no_baseline_it_is_chance():
    chance = targeted(ward()).curves.query("model == 'baseline'")
    assert np.allclose(chance["captured"], chance["budget"])


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({"died": False}, {}, "0 have the outcome 'died' and 750 do not"),
        ({"died": True}, {}, "750 have the outcome 'died' and 0 do not"),
        ({}, {"test": "not died"}, "Of the training patients"),
        ({}, {"test": "day < 2"}, "Of the test patients"),
        ({"x": 2, "z": 3}, {}, "nothing to go by"),
        ({}, {"columns": ["x", "died"]}, "defines the outcome"),
        ({}, {"baseline": "x + died"}, "so the baseline cannot have 'died'"),
        ({}, {"baseline": "site"}, "must be a number"),
        ({}, {"groups": {"g": "x"}}, "must be true or false"),
        ({}, {"time": "site"}, "dates or numbers"),
        ({"site": "a"}, {"site": "site"}, "same for everyone"),
        ({}, {"time": "day", "site": "site"}, "in one way"),
        ({}, {"models": ["forrest"]}, "Did you mean 'forest'"),
        ({}, {"models": [{"name": "forest", "tree": 5}]}, "Did you mean 'trees'"),
        ({}, {"models": ["lasso", "lasso"]}, "own `label`"),
        ({}, {"budgets": [5]}, "budgets"),
    ],
)
def test_mistakes_are_named(columns, keys, message):
    with pytest.raises(gp.InputError, match=message):
        targeted(ward().assign(**columns), **keys)


@pytest.mark.parametrize("model", EVERY_MODEL[2:], ids=str)
def test_a_stored_model_gives_the_test_patients_their_risks_again(embedded, model):
    found = targeted(table := ward(), embedded, models=[model], more=True)
    gp.save_run(embedded, gp.Run("r", found.outcome.cohort, targeting=found))
    new = table[table["id"].isin(found.risks.index)].drop(columns="died")
    assigned = gp.assign(embedded, "r", patients=gp.Patients(file=new, id="id")).to_frame()
    assert assigned["risk_died"].tolist() == pytest.approx(found.risks["probability"].tolist(), abs=1e-6)
    assert assigned["top"].tolist() == pytest.approx(found.risks["top"].tolist(), abs=2e-4)


def test_risks_are_stored_and_go_with_a_patient_who_only_trained_them(graph):
    found = targeted(table := ward(), graph, more=True)
    gp.save_run(graph, gp.Run("r", found.outcome.cohort, targeting=found))
    stored = graph.read(schema.AT_RISK_OF).to_pandas().set_index("source").sort_index()
    assert stored[["probability", "top"]].to_numpy().tolist() == found.risks.to_numpy().tolist()
    new = gp.Patients(file=table[:2].assign(x=[0, 500]), id="id")
    assert gp.assign(graph, "r", patients=new).to_frame()["unlike"].tolist() == [False, True]
    assert gp.list_runs(graph).loc["r", "outcomes"] == ["died"]

    assert gp.erase(graph, table.loc[~table["id"].isin(found.risks.index), "id"][:2].tolist()) == ["r"]
    assert graph.read(schema.MODEL)["arrays"].null_count == len(graph.read(schema.MODEL))
    with pytest.raises(gp.GraphError, match="erased"):
        gp.assign(graph, "r", patients=new)
    gp.drop_run(graph, "r")
    assert not any(len(graph.read(kind)) for kind in (schema.CAPTURED, schema.AT_RISK_OF, schema.OUTCOME))


def test_codes_fused_phenotypes_and_censoring(embedded):
    tables = inpatients(1500)
    tables["patients"].loc[tables["patients"].query("died == 0").index[::3], "follow_up_days"] = 20
    given = {
        "patients": gp.Patients(file=tables["patients"], id="patient_id"),
        "diagnoses": gp.Diagnoses(file=tables["diagnoses"], patient="patient_id", code="icd10"),
    }
    gp.load(embedded, **given)
    cohort = gp.select(embedded)
    views = [
        gp.read_view(cohort, "codes", codes="diagnoses", level="category"),
        gp.read_view(cohort, "labs", columns=["crp", "albumin"]),
    ]
    fused = gp.find_phenotypes(gp.fuse(views), gp.Fused(restarts=2), resamples=0)
    outcome = gp.read_outcome(cohort, "died", event="died", time="follow_up_days", within=365, exclude_codes=["I50"])
    found = gp.target(outcome, views, phenotypes=[fused], neighbours=views[:1], **QUICK | {"models": "lasso"})
    assert (
        not found.features["feature"].str.startswith("I50").any()
        and views[0].features["name"].str.startswith("I50").any()
    )
    assert found.models["n"].iloc[0] == (outcome.known["weight"][found.risks.index] > 0).sum() < len(found.risks)

    gp.save_run(embedded, gp.Run("r", cohort, [fused], targeting=found))
    risks = gp.assign(embedded, "r", **given).risks["died"][found.risks.index]
    assert risks.tolist() == pytest.approx(found.risks["probability"].tolist(), abs=1e-6)
    with pytest.raises(gp.InputError, match="two different outcomes"):
        other = gp.read_outcome(cohort, "died", column="died")
        gp.Run("r", cohort, comparisons=[gp.compare(other, [], repeats=1)], targeting=found)


def test_an_outcome_that_only_the_dead_have_is_refused_until_the_user_says_which_is_meant(births):
    cohort = births[0].cohort
    with pytest.raises(gp.InputError, match=r"no row in \[links.death\]"):
        gp.read_outcome(cohort, "at home", column="death_place", equals="home")
    the_dead = gp.select(cohort.graph, where="death_linked")
    assert len(gp.read_outcome(the_dead, "at home", column="death_place", equals="home").known) == len(the_dead.ids)


def test_a_lone_new_patient_may_have_no_row_in_a_link(embedded):
    links = {
        "site": gp.Link(file=pd.DataFrame({"site": [*"abcde"], "beds": range(5)}), key="site", otherwise={"beds": 9})
    }
    gp.load(embedded, patients=gp.Patients(file=(table := ward()), id="id"), links=links)
    view = gp.read_view(gp.select(embedded), "v", columns=["x", "site_beds"])
    found = gp.target(gp.read_outcome(view.cohort, "died", column="died"), [view], **QUICK)
    gp.save_run(embedded, gp.Run("r", view.cohort, targeting=found))
    new = table[table["id"].isin(found.risks.index) & (table["site"] == "g")][:1]
    risk = gp.assign(embedded, "r", patients=gp.Patients(file=new, id="id"), links=links).risks["died"]
    assert risk.item() == pytest.approx(found.risks["probability"][risk.index].item(), abs=1e-6)


def test_an_association_refuses_a_covariate_from_the_table_of_deaths(births):
    outcome, cohort = births[0], births[0].cohort
    found = gp.find_phenotypes(gp.read_view(cohort, "v", columns=["sex"]), gp.KMeans(k=2), resamples=0)
    with pytest.raises(gp.InputError, match=r"\[links.death\] gives the outcome 'death' away"):
        gp.associate(found, outcome, [(1, 2)], adjust_for=["weight", "death_place"])
