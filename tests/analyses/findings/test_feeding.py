import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from graphpheno.simulate.infants import NUTRIENTS, infants
from tests.examples import fed, table


@pytest.fixture(scope="module")
def tables():
    return infants(3000)


@pytest.fixture(scope="module")
def found(tables, tmp_path_factory):
    cohort = fed(gp.open(tmp_path_factory.mktemp("feeding") / "graph.duckdb"), tables)
    return gp.find_phenotypes(gp.read_view(cohort, "v", nutrition="share"), gp.Dpgmm(runs=4), resamples=0)


def test_the_tables_are_those_of_pandas(found, tables):
    described = gp.describe_feeding(found, by="gestation_weeks", weeks_at_start="gestation_weeks")
    patients, daily = tables["patients"].set_index("infant"), tables["daily"].astype({"infant": "str"})
    shares, own = daily.groupby("infant")[NUTRIENTS].mean(), found.members.index[found.members["phenotype"] == "2"]
    receipt = described.receipt.set_index(["group", "variable"])["share"]
    assert receipt["28", "ever formula"] == pytest.approx(
        (shares["formula"] > 0)[patients["gestation_weeks"] == 28].mean(), abs=1e-6
    )
    assert receipt["all", "died"] == pytest.approx(patients["died"].mean(), abs=1e-6)
    pattern = described.patterns.query("phenotype == '2'").set_index("variable")["value"]
    assert pattern[["fortifier", "stay_days", "region=London"]].tolist() == pytest.approx(
        [
            shares["fortifier"][own].mean(),
            patients["stay_days"][own].median(),
            (patients["region"][own] == "London").mean(),
        ],
        abs=1e-6,
    )
    bins = pd.cut(shares["glucose"][own].round(9), [-1, *np.arange(11) / 10]).value_counts(normalize=True, sort=False)
    histogram = described.histograms.query("phenotype == '2' and nutrient == 'glucose'")["share"]
    assert histogram.tolist() == pytest.approx(bins.tolist(), abs=1e-6)
    stays = daily[daily["infant"].isin(own)].groupby("infant")["parenteral"]
    steps = np.mean([np.repeat(days.to_numpy(), 20).reshape(20, -1).mean(axis=1) for _, days in stays], axis=0)
    timeline = described.timelines.query("phenotype == '2' and nutrient == 'parenteral'")["value"]
    assert timeline.tolist() == pytest.approx(steps, abs=1e-6)
    week = daily[(daily["infant"].map(patients["gestation_weeks"]) == 27) & (daily["day"] // 7 == 7)]
    cell = described.by_week.query("group == '27' and week == 34 and nutrient == 'formula'")
    assert cell[["in_care", "share"]].iloc[0].tolist() == pytest.approx(
        [week["infant"].nunique(), week["formula"].mean()], abs=1e-6
    )


def test_a_one_day_stay_fills_its_timeline_and_odd_days_have_their_place(embedded):
    daily = table("id | day | milk \n a | 3 | 1 \n b | -1 | 1 \n b | 0 | 0 \n b | 0 | 0")
    nutrition = gp.Nutrition(file=daily, patient="id", day="day", nutrients=["milk"])
    audit = gp.load(embedded, patients=gp.Patients(file=pd.DataFrame({"id": ["a", "b"]}), id="id"), nutrition=nutrition)
    assert "1 further rows of the same day united, 3 days loaded, 1 of them before day 0" in repr(audit)
    cohort = gp.select(embedded)
    view = gp.read_view(cohort, "v", nutrition="share")
    assert view.values.tolist() == [[1], [0.5]]
    timelines = gp.describe_feeding(gp.find_phenotypes(view, gp.KMeans(k=2, min_size=1), resamples=0)).timelines
    assert sorted(timelines.groupby("phenotype")["value"].agg(list)) == [[1] * 10 + [0] * 10, [1] * 20]
    assert gp.read_view(cohort, "v", nutrition="share", days=(0, 9)).values.tolist() == [[1], [0]]
    with pytest.raises(gp.InputError, match="Their days run from -1 to 3"):
        gp.read_view(cohort, "v", nutrition="share", days=(30, 40))


def test_runs_and_halves_agree(found):
    checked = gp.reproduce(found, split="birth_year")
    runs = found.estimator.run_clusters_[:, found.view.profiles.of_row]
    assert checked.runs["ari"].tolist() == pytest.approx(
        [adjusted_rand_score(*runs[:2]), adjusted_rand_score(*runs[2:])], abs=1e-4
    )
    crossed = checked.halves.query("against == 'the other half'")
    assert (
        crossed["patients"].tolist()
        == (found.view.cohort.column("birth_year") % 2).value_counts().sort_index().tolist()
    )
    assert (crossed["f"] > 0.7).all() and crossed["predictive_check"].between(0.4, 0.7).all()
    assert len(checked.differences) > 100 and (checked.differences["p_corrected"] < 0.05).mean() < 0.03


def test_halves_that_are_fed_differently_do_not_agree(embedded, tables):
    is_late = tables["truth"]["pattern"].isin(["2", "5", "7"])
    cohort = fed(embedded, tables | {"patients": tables["patients"].assign(late=is_late)})
    found = gp.find_phenotypes(gp.read_view(cohort, "v", nutrition="share"), gp.Dpgmm(runs=1), resamples=0)
    checked = gp.reproduce(found, split="late")
    assert checked.halves["predictive_check"].max() < 0.1 and checked.differences["p_corrected"].min() < 1e-6


def test_admission_groups_are_scipys(found, tables):
    columns = ["gestation_weeks", "apgar_5", "birth_weight_z"]
    admission = gp.group_by_admission(found, columns, groups=4, site="unit")
    sizes = found.found["size"]
    covered = sizes.index[sizes.cumsum().shift(fill_value=0) < 0.95 * 3000]
    means = tables["patients"].set_index("infant")[columns].groupby(found.members["phenotype"]).mean().loc[covered]
    assert admission.groups["phenotype"].tolist() == covered.tolist()
    assert adjusted_rand_score(fcluster(linkage(zscore(means), "ward"), 4, "maxclust"), admission.groups["group"]) == 1
    variances = np.linalg.eigvalsh(means.corr())[::-1]
    assert admission.groups[["pc1", "pc2"]].var(ddof=0).tolist() == pytest.approx(variances[:2], abs=1e-4)
    assert not admission.sites["single_site"].any()


def test_feeding_with_no_effect_predicts_nothing(embedded):
    cohort = fed(embedded, infants(6000, deaths_by_chance=True))
    week, whole = (gp.read_view(cohort, "v", nutrition="share", **keys) for keys in ({"days": (0, 6)}, {}))
    early, late = (gp.find_phenotypes(view, gp.Dpgmm(runs=1), resamples=0) for view in (week, whole))
    died = gp.read_outcome(cohort, "died", column="died")
    auc = gp.compare(died, [early], baseline=[], repeats=1, forest={"trees": [30]}).auc
    assert (auc.loc[["dpgmm", "raw"], "auc"] - 0.5).abs().max() < 0.05
    assert (
        cohort.column("died").groupby(late.members["phenotype"]).mean().max() > 0.5
    )  # what the landmark guards against
    for relate in (lambda: gp.compare(died, [late]), lambda: gp.associate(late, "died", [(1, 2)])):
        with pytest.raises(gp.InputError, match="covers whole stays"):
            relate()
    unreached = gp.find_phenotypes(
        gp.read_view(cohort, "v", nutrition="share", days=(0, 900)), gp.KMeans(k=2), resamples=0
    )
    assert "not scored" in gp.compare(died, [unreached]).auc["note"].iloc[0]
    assert "under 20 patients at risk" in gp.associate(unreached, "died", [(1, 2)]).estimates["note"].item()


@pytest.mark.parametrize(("units_a_day", "landmark"), [(1, 0), (24, 24)])
def test_a_wrong_time_or_unit_does_not_let_early_deaths_in(embedded, units_a_day, landmark):
    tables = infants(1500, deaths_by_chance=True)
    stays = tables["patients"]["stay_days"]
    tables["patients"]["followed"] = stays.mask(stays.index == stays.idxmax(), 1) * units_a_day
    cohort = fed(embedded, tables)
    view = gp.read_view(cohort, "v", nutrition="share", days=(0, 13))
    died = gp.read_outcome(cohort, "died", event="died", time="followed", within=25 * units_a_day, landmark=landmark)
    scored = gp.compare(died, [gp.find_phenotypes(view, gp.KMeans(k=3), resamples=0)], repeats=1)
    assert cohort.column("stay_days")[scored.risks.index].min() == 14


def test_a_nutrient_that_nobody_gets_and_feeding_that_never_differs(embedded):
    ids = list(map(str, range(60)))
    daily = gp.Nutrition(
        file=pd.DataFrame({"id": ids, "day": 1, "milk": 5, "solids": 0}),
        patient="id",
        day="day",
        nutrients=["milk", "solids"],
    )
    gp.load(embedded, patients=gp.Patients(file=pd.DataFrame({"id": ids}), id="id"), nutrition=daily)
    found = gp.find_phenotypes(gp.read_view(gp.select(embedded), "v", nutrition="mean"), "dpgmm", resamples=0)
    filled = gp.describe_feeding(found).histograms.query("share == 1")
    assert filled[["patients", "nutrient", "up_to"]].to_numpy().tolist() == [[60, "milk", 5], [60, "solids", 0]]
    assert gp.reproduce(found).halves["f"].tolist() == [1] * 4
