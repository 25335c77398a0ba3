"""Each named query against an answer that pandas works out from the study's files and result tables."""

import json
import re
from collections import Counter
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

import graphpheno as gp
from graphpheno.graph import schema
from tests.examples import edit, emptied, stored_run, write_study

FIT = {"view": "diagnoses", "method": "kmeans"}
ALL = {"limit": 10**6}
CASES = {}


def answers(name, **parameters):
    def register(function):
        CASES[" ".join([name, *map(str, parameters.values())])] = name, parameters, function
        return function

    return register


@pytest.fixture(scope="module")
def known(server, tmp_path_factory):
    study, rng = write_study(tmp_path_factory.mktemp("library") / "study", 300), np.random.default_rng(0)
    tables = {name: pd.read_csv(study.with_name(f"{name}.csv")) for name in ("patients", "diagnoses", "drugs")}
    for name, column in {"diagnoses": "icd10", "drugs": "atc"}.items():
        events = pd.concat([tables[name], tables[name].sample(200, random_state=0)], ignore_index=True)
        dates = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=len(events)), "D"))
        events = events.assign(date=dates.mask(rng.random(len(events)) < 0.05), id=events["patient_id"])
        tables[name] = events.assign(code=events[column]).drop_duplicates(["id", "code", "date"])
        edit(study, f'code = "{column}"', f'code = "{column}"\ndate = "date"')
    patients = tables["patients"]
    patients.loc[(patients["died"] == 0) & (rng.random(300) < 0.3), "follow_up_days"] = 120
    tables["feeds"] = pd.DataFrame({"id": "sim007", "day": [1, 2, 5], "milk": [0, 30.5, 0], "lipid": [2, 1, 0]})
    edit(
        study,
        "[cohort]",
        '[nutrition]\nfile = "feeds.csv"\npatient = "id"\nday = "day"\nnutrients = ["milk", "lipid"]\n[cohort]',
    )
    edit(study, "[prediction]", '[associations]\noutcome = "age"\nview = "labs"\nmethod = "kmeans"\n[prediction]')
    patients["long_stay"] = patients["albumin"] + rng.normal(0, 4, 300) < patients["albumin"].median()
    edit(study, "[outcomes]", '[outcomes]\nlong_stay = { column = "long_stay" }')
    study.write_text(study.read_text() + '[targeting]\noutcome = "long_stay"\nmodels = ["logistic", "lasso"]')
    for name, rows in tables.items():
        rows.to_csv(study.with_name(f"{name}.csv"), index=False)
    with gp.open(emptied(server)) as graph:
        run = stored_run(study, graph)
        graph.query("CALL db.prepareForReplanning()")  # other tests have left their statistics
        edges = graph.read(schema.SIMILAR_TO, view="diagnoses").to_pandas()  # test_saving.py checks these
        yield SimpleNamespace(
            graph=graph, run=run, edges=edges, **tables | {"patients": patients.set_index("patient_id")}
        )


def members(known, view="diagnoses", method="kmeans"):
    return known.run.memberships.query("view == @view and method == @method")


def classes(known, table):
    """Diagnoses by category, and drugs at level 4."""
    events = getattr(known, table)
    return events.assign(code=events["code"].str[: 3 if table == "diagnoses" else 5])[["id", "code"]].drop_duplicates()


def under(events, starts):
    return events[events["code"].str.startswith(starts)]


def holders(events):
    found = events.groupby("id").agg(codes=("code", lambda codes: sorted(set(codes))), first_date=("date", "min"))
    return found.reset_index()


def gaps(first, later):
    days = (later.groupby("id")["date"].min() - first.groupby("id")["date"].min()).dt.days
    return days.dropna().astype(int).reset_index(name="days")


def died(known):
    """Missing for those who left before the year was out."""
    patients = known.patients
    return (
        patients["died"]
        .astype(bool)
        .astype(object)
        .where((patients["died"] == 1) | (patients["follow_up_days"] >= 365))
    )


@answers("patients_with_diagnosis", diagnosis="I30-I52")
def _(known):
    return holders(known.diagnoses[known.diagnoses["code"].str[:3].between("I30", "I52")])


@answers("patients_on_drug", drug="C")
def _(known):
    return holders(under(known.drugs, "C"))


@answers("diagnosis_then_drug", diagnosis="I50", drug="C03", days=200)
def _(known):
    return gaps(under(known.diagnoses, "I50"), under(known.drugs, "C03")).query("0 <= days <= 200")


@answers("diagnosis_then_diagnosis", diagnosis="I48", later_diagnosis="I50")
def _(known):
    return gaps(under(known.diagnoses, "I48"), under(known.diagnoses, "I50")).query("0 < days <= 365")


@answers("find_code", text="FUROS")
def _(known):
    found = known.drugs[known.drugs["name"].str.contains("furos", case=False)]
    return found.groupby("code")["id"].nunique().reset_index(name="patients")


@answers("patient_history", id="sim007")
def _(known):
    events = pd.concat([known.diagnoses.assign(kind="diagnosis"), known.drugs.assign(kind="drug")])
    return events.query("id == 'sim007'").sort_values(["date", "kind", "code"])[["date", "kind", "code"]]


@answers("patient_phenotypes", id="sim007")
def _(known):
    return known.run.memberships.loc["sim007"].sort_values(["view", "method"])


@answers("patient_risks", id="sim007")
def _(known):
    risks = known.run.risks.loc[["sim007"]].sort_values(["outcome", "model"])
    return risks.assign(
        event=np.where(risks["outcome"] == "died_12m", died(known)["sim007"], known.patients.loc["sim007", "long_stay"])
    )


@answers("similar_patients", id="sim010", view="diagnoses")
def _(known):
    found = known.edges.query("source == 'sim010'").sort_values(["score", "target"], ascending=[False, True])
    found = found.rename(columns={"target": "id"})[["id", "score"]]
    for table in ("diagnoses", "drugs"):
        sets = classes(known, table).groupby("id")["code"].agg(set)
        found[f"shared_{table}"] = [sorted(sets["sim010"] & sets.get(other, set())) for other in found["id"]]
    return found


@answers("compare_patients", id="sim007", other_id="sim008")
def _(known):
    pair = known.patients.loc[["sim007", "sim008"]].astype(object).T.sort_index()
    return pair.set_axis(["patient", "other"], axis=1).reset_index(names="column")


@answers("feeding_timeline", id="sim007")
def _(known):
    return (
        known.feeds.drop(columns="id")
        .melt("day", var_name="nutrient", value_name="amount")
        .sort_values(["day", "nutrient"])
    )


@answers("phenotypes")
def _(known):
    sizes = known.run.memberships.groupby(["view", "method", "phenotype"]).size().reset_index(name="size")
    return sizes.sort_values(["view", "method", "size", "phenotype"], ascending=[True, True, False, True])


@answers("phenotype_members", **FIT, phenotype=2)
def _(known):
    found = members(known).query("phenotype == '2'").reset_index()[["id", "confidence"]]
    return found.sort_values(["confidence", "id"], ascending=[False, True])


def lifts(known, table):
    groups = members(known).query("phenotype != 'not recorded'")["phenotype"]
    has = pd.crosstab(*(each for _, each in classes(known, table).items())).reindex(groups.index, fill_value=0)
    own = has[groups == "2"]
    found = pd.DataFrame({"patients": own.sum(), "prevalence": own.mean(), "overall": has.mean()}).query(
        "patients >= 5"
    )
    found = found.assign(lift=(found["prevalence"] / found["overall"]).round(12)).reset_index()
    return found.sort_values(["lift", "patients", "code"], ascending=[False, False, True])


answers("phenotype_diagnoses", **FIT, **ALL, phenotype="2")(lambda known: lifts(known, "diagnoses"))
answers("phenotype_drugs", **FIT, **ALL, phenotype="2")(lambda known: lifts(known, "drugs"))


@answers("outcome_by_phenotype", **FIT, outcome="died_12m")
def _(known):
    rows = []
    for phenotype, own in known.patients.groupby(members(known)["phenotype"]):
        survival = SurvfuncRight(own["follow_up_days"], own["died"]).surv_prob
        censored = died(known)[own.index].isna().sum()
        rows.append((phenotype, len(own), own["died"].sum(), censored, 1 - survival.min(initial=1)))
    found = pd.DataFrame(rows, columns=["phenotype", "patients", "events", "censored", "risk"])
    assert found["censored"].sum() > 10
    return found.sort_values(["risk", "phenotype"], ascending=[False, True])


def pairs(known, table):
    events = classes(known, table)
    singles = events["code"].value_counts()
    both = Counter(pair for _, own in events.groupby("id") for pair in combinations(sorted(own["code"]), 2))
    rows = [(a, b, n, singles[a] * singles[b] / len(known.patients)) for (a, b), n in both.items() if n >= 5]
    found = pd.DataFrame(rows, columns=["code", "other_code", "patients", "expected"])
    found = found.eval("lift = patients / expected").assign(short=(found["expected"] - found["patients"]).round(6))
    return found.sort_values(["short", "code", "other_code"]).drop(columns="short").head(25)


answers("comorbidity_pairs")(lambda known: pairs(known, "diagnoses"))
answers("coprescription_pairs")(lambda known: pairs(known, "drugs"))


@answers("phenotype_flows", **FIT, other_view="labs")
def _(known):
    counts = pd.crosstab(members(known)["phenotype"], members(known, "labs")["phenotype"].rename("other_phenotype"))
    found = pd.DataFrame({"patients": counts.stack(), "share": counts.div(counts.sum(axis=1), axis=0).stack()})
    found = found.query("patients > 0").reset_index()
    return found.sort_values(["phenotype", "patients", "other_phenotype"], ascending=[True, False, True])


@answers("between_phenotypes", **FIT, **ALL)
def _(known):
    labels, rows = members(known)["phenotype"], []
    for patient, near in known.edges.groupby("source")["target"]:
        counts = labels[near].value_counts().sort_index()
        if labels[patient] in counts and len(others := counts.drop(labels[patient])):
            rows.append((patient, labels[patient], others.idxmax(), counts[labels[patient]], others.max()))
    rows.sort(key=lambda row: (-row[3] * row[4], row[0]))
    return pd.DataFrame(rows, columns=["id", "phenotype", "other_phenotype", "in_own", "in_other"])


@answers("highest_risks", outcome="died_12m", limit=40)
def _(known):
    found = (
        known.run.risks.query("outcome == 'died_12m'").assign(event=died(known)).reset_index().drop(columns="outcome")
    )
    return found.sort_values(["probability", "id"], ascending=[False, True]).head(40)


@answers("pattern_associations")
def _(known):
    ages = known.patients["age"].groupby(members(known, "labs")["phenotype"]).mean()
    found = known.run.tables["associations_estimates"].sort_values(["model", "p_corrected", "phenotype"])
    return found[["phenotype", "reference", "model", "low"]].assign(
        estimate=(ages[found["phenotype"]] - ages["1"]).round(6).to_numpy()
    )


@answers("run_scores")
def _(known):
    models = known.run.targeting.models.drop("baseline").reset_index(names="features").assign(outcome="long_stay")
    scores = pd.concat([known.run.auc, models])[["outcome", "features", "auc", "low", "events"]]
    return scores.sort_values(["outcome", "auc", "features"], ascending=[True, False, True])


@answers("targeted_patients", percent=25)
def _(known):
    risks = known.run.targeting.risks["probability"]
    return risks.nlargest(len(risks) // 4).to_frame().assign(event=known.patients["long_stay"]).reset_index()


@answers("run_capture")
def _(known):
    capture = known.run.targeting.capture[["budget", "model", "captured", "difference", "chosen"]]
    return capture.sort_values(["budget", "captured", "model"], ascending=[True, False, True])


@answers("how_run_was_made")
def _(known):
    parts = {
        "run": ["stored", "seed", "versions", "fingerprint", "parameters"],
        "method": [f"{method} on {view}" for view in ("diagnoses", "labs") for method in ("louvain", "kmeans")],
        "verdict": ["diagnoses", "labs"],
        "outcome": ["died_12m", "long_stay"],
    }
    return pd.DataFrame([(part, name) for part, names in parts.items() for name in names], columns=["part", "name"])


def cells(column):
    values = column.dt.date if column.dtype.kind == "M" else column
    return [pytest.approx(v) if isinstance(v, float) else v for v in values.astype(object).where(values.notna(), None)]


@pytest.mark.parametrize("case", CASES)
def test_the_answer_is_that_of_pandas(known, case):
    name, parameters, answer = CASES[case]
    found, expected = known.graph.query(name, parameters), answer(known)
    assert len(expected)
    for column in expected:
        assert found[column].astype(object).where(found[column].notna(), None).tolist() == cells(expected[column]), (
            column
        )


def test_every_query_has_a_case_and_declares_its_parameters():
    assert {name for name, *_ in CASES.values()} == gp.queries().keys()
    for query in gp.queries().values():
        cypher = "".join(line for line in query.text.splitlines() if not line.startswith("//"))
        assert all(f"${each.name}" in cypher for each in query.parameters)


@pytest.mark.parametrize("case", [case for case in CASES if "_pairs" not in case and "find_code" not in case])
def test_look_ups_use_an_index(known, case):
    name, parameters, _ = CASES[case]
    plan = known.graph.profile(name, parameters)
    scans = [line for line in plan.splitlines() if "Scan" in line]
    assert all(re.search(r":(Phenotype|Run|Outcome|Nutrient|COMPARED_WITH)\b", line) for line in scans), (
        plan
    )  # those are few
    assert "IndexSeek" in plan or not parameters.keys() & {"id", "diagnosis", "drug"}


def test_a_category_with_no_subcategories_counts_as_one(known):
    finest, having = {"level": "subcategory"}, known.diagnoses.query("code == 'R55'")["id"]
    labels = members(known)["phenotype"].loc[lambda labels: labels.index.isin(having)]
    found = known.graph.query("phenotype_diagnoses", FIT | ALL | finest | {"phenotype": labels.iloc[0], "least": 1})
    assert found.set_index("code")["patients"]["R55"] == (labels == labels.iloc[0]).sum()
    assert "R55" in known.graph.query("comorbidity_pairs", ALL | finest | {"least": 1})["other_code"].tolist()
    near = known.graph.query("similar_patients", finest | {"id": labels.index[0], "view": "diagnoses"})
    has_it = near["id"].isin(having)
    assert has_it.any() and has_it.tolist() == ["R55" in codes for codes in near["shared_diagnoses"]]


def test_a_runs_settings_can_be_read_back(known):
    values = known.graph.query("how_run_was_made").set_index("name")["value"]
    assert json.loads(values["parameters"])["cohort"]["where"] == "age >= 70"
    assert json.loads(values["kmeans on labs"])["k"] == 3


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("phenotype", {}, "Did you mean 'phenotypes'"),
        ("phenotypes", {"rum": "small"}, "Did you mean 'run'"),
        ("phenotypes", {"run": "smal"}, "Did you mean 'small'"),
        ("phenotype_flows", FIT, "something to compare with"),
        ("phenotype_diagnoses", FIT | {"phenotype": 9, "least": 0}, "no phenotype '9'"),
        ("patient_history", {}, "needs the parameter id"),
        ("patient_history", {"id": "sim999"}, "no patient 'sim999'"),
        ("similar_patients", {"id": "sim007"}, "needs the parameter view.*diagnoses, labs"),
        ("patients_with_diagnosis", {"diagnosis": "i50"}, "Did you mean 'I50'"),
        ("patients_with_diagnosis", {"diagnosis": 250.0}, "takes text"),
        ("highest_risks", {"outcome": "died_12m", "limit": "ten"}, "whole number"),
        ("comorbidity_pairs", {"level": "chapters"}, "Did you mean 'chapter'"),
        ("similar_patients", {"id": "sim007", "view": "labs", "level": "chapters"}, "Did you mean 'chapter'"),
    ],
)
def test_a_slip_is_an_error_and_not_an_empty_answer(known, name, parameters, message):
    with pytest.raises(gp.InputError, match=message):
        known.graph.query(name, parameters)


def test_the_ids_of_an_answer_are_a_cohort(known):
    cohort = gp.select(known.graph, known.graph.query("patients_on_drug", {"drug": "C03"}), where="age >= 80")
    takers = known.patients.loc[under(known.drugs, "C03")["id"].unique()]
    assert cohort.ids.tolist() == sorted(takers.query("age >= 80").index)
    assert cohort.flow.tolist() == [300, len(takers), len(cohort.ids)]
    with pytest.raises(gp.InputError, match="no patient 'sim999'"):
        gp.select(known.graph, ["sim007", "sim999"])
    with pytest.raises(gp.InputError, match="cohort is empty"):
        gp.select(known.graph, known.graph.query("MATCH (p:Patient) WHERE p.age > 200 RETURN p.id"))
