"""What the demos' studies recover from their simulated cohorts, at the papers' sizes. The tests run seed 0."""

import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from graphpheno import simulate
from graphpheno.simulate.infants import LUNG_EFFECT, NUTRIENTS, WEIGHT_EFFECT
from graphpheno.study.demo import DEMOS

EFFECTS = {"weight_z_36": (*WEIGHT_EFFECT, "16"), "lung_disease": (*LUNG_EFFECT, "18")}


def studied(name, seed, folder):
    """The run, and the truth beside its phenotypes."""
    tables, study = DEMOS[name](seed=seed), Path(folder, f"{name}.toml")
    for table, rows in tables.items():
        rows.to_csv(study.with_name(f"{table}.csv"), index=False)
    study.write_text(Path(simulate.__file__).with_name(study.name).read_text())
    run, truth = gp.run_study(study, folder), tables["truth"].set_index(tables["truth"].columns[0]).squeeze()
    found = run.memberships["phenotype"].astype("str")
    return run, pd.DataFrame({"planted": truth, "found": found})[lambda both: both["found"] != "not recorded"]


def clusters(name, seed, folder):
    _, both = studied(name, seed, folder)
    return {"clusters": both["found"].nunique(), "ARI": adjusted_rand_score(both["planted"], both["found"])}


def nutrition(seed, folder):
    run, both = studied("nutrition", seed, folder)
    shared = pd.crosstab(both["planted"], both["found"])
    overlap = 2 * shared / (shared.sum(axis=1).to_numpy()[:, None] + shared.sum().to_numpy())
    match, flagged = overlap.idxmax(axis=1), run.tables["admission_sites"].query("single_site")
    found = {
        "least F1 of the ten": overlap.max(axis=1)[list(map(str, range(1, 11)))].min(),
        "the error alone is flagged": flagged["phenotype"].tolist() == [match["error"]],
    }
    keys = {
        "adjust_for": ["gestation_weeks", "birth_weight_z", "apgar_5", "sex", "steroids", "region"],
        "at_risk": "not died and gestation_weeks + stay_days / 7 >= 36",
        "site": "unit",
    }
    for outcome, (pattern, _, reference) in EFFECTS.items():
        estimates = gp.associate(run.phenotypings[0], outcome, [(match[pattern], match[reference])], **keys).estimates
        found[outcome] = estimates.loc[0, ["estimate", "low", "high"]].tolist()
    return found


def death_by_chance(seed, folder, size=45_679):
    """The AUCs for a death that owes nothing to feeding, from the first week's."""
    tables, graph = simulate.infants(size, seed, deaths_by_chance=True), gp.open(Path(folder, "null.duckdb"))
    daily = gp.Nutrition(file=tables["daily"], patient="infant", day="day", nutrients=NUTRIENTS)
    gp.load(graph, patients=gp.Patients(file=tables["patients"], id="infant"), nutrition=daily)
    cohort = gp.select(graph)
    found = gp.find_phenotypes(gp.read_view(cohort, "week", nutrition="share", days=(0, 6)), "dpgmm", resamples=0)
    auc = gp.compare(gp.read_outcome(cohort, "died", column="died"), [found]).auc
    return {name: auc.loc[name, ["auc", "low", "high"]].tolist() for name in ("dpgmm", "raw")}


def report(seeds=5):
    checks = {
        "nutrition": nutrition,
        "death by chance": death_by_chance,
        "ages": lambda seed, folder: clusters("ages", seed, folder),
        "profiles": lambda seed, folder: clusters("profiles", seed, folder),
    }
    for name, check in checks.items():
        print(f"\n### {name}\n")
        for seed in range(seeds):
            with tempfile.TemporaryDirectory() as folder:
                found = {key: pd.Series(value).round(3).tolist() for key, value in check(seed, folder).items()}
            print(
                f"- seed {seed}: " + "; ".join(f"{key} {' '.join(map(str, v))}" for key, v in found.items()), flush=True
            )
