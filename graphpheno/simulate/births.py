"""Births, deaths and facilities, in the numbers of a published study of Brazil's 8.8 million births of 2015 to 2017.

The rates of death and of linkage are the study's. It prints no distribution of its 26 features, so those are invented.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

BIRTHS, PREVENTABLE, OTHER = 8_797_968, 42_290, 17_325
DEATHS_LINKED, FACILITIES_LINKED = 0.7878, 0.9683
REPEATED, MISDATED, MISSING = 0.0036, 0.005, 0.02
UNSEEN = 0.08  # of the preventable deaths: they strike mothers with little schooling, and no feature foretells them
AT_HOME = 0.01
CATEGORIES = {
    "sex": {"male": 0.512, "female": 0.488},
    "pregnancy": {"single": 0.978, "twin": 0.021, "more": 0.001},
    "delivery": {"caesarean": 0.555, "vaginal": 0.445},
    "education": {"none": 0.01, "basic": 0.17, "middle": 0.62, "higher": 0.2},
    "ethnicity": {"brown": 0.56, "white": 0.37, "black": 0.055, "native": 0.01, "asian": 0.005},
    "presentation": {"head": 0.955, "breech": 0.04, "across": 0.005},
    "attendant": {"doctor": 0.9, "nurse": 0.085, "midwife": 0.01, "other": 0.005},
    "marital": {"single": 0.43, "married": 0.33, "partner": 0.225, "parted": 0.015},
    "state": {f"S{number:02}": 1 / (number + 1) for number in range(1, 28)},
}
FACILITY_TYPES = {"general": 0.7, "maternity": 0.2, "mixed": 0.07, "centre": 0.03}
BANDS = {"<28": 0, "28-31": 28, "32-36": 32, "37-41": 37, "42+": 42}


def births(size: int = BIRTHS, seed: int = 0) -> dict[str, pd.DataFrame]:
    """births, deaths, facilities and truth, which has each birth's chance of a preventable death."""
    rng = np.random.default_rng(seed)
    table = _features(size, rng)
    preventable, other = _chances(table)
    fate, count = rng.random(size), size // 1500 + 20
    facilities = pd.DataFrame({"facility": 2_000_000 + np.arange(count), "type": _draw(FACILITY_TYPES, count, rng)})
    is_unlisted = rng.random(size) > FACILITIES_LINKED / (1 - AT_HOME)
    facility = pd.Series(2_000_000 + rng.integers(count, size=size) + count * is_unlisted, dtype="Int32")
    table["facility"] = facility.mask(table["place"] == "home")
    died = fate < preventable + other
    deaths = _deaths(table[died], (fate < preventable)[died], rng)
    truth = pd.DataFrame({"birth_id": table["birth_id"], "risk": preventable.round(8)})
    for name in ("apgar_1", "apgar_5", "weeks", "antenatal_visits", "first_visit_month", "ethnicity"):
        table[name] = table[name].convert_dtypes().mask(rng.random(size) < MISSING)
    return {
        "births": _repeating(table, rng),
        "deaths": _repeating(deaths, rng),
        "facilities": facilities,
        "truth": truth,
    }


def _features(size: int, rng: np.random.Generator) -> pd.DataFrame:
    drawn = {name: _draw(shares, size, rng) for name, shares in CATEGORIES.items()}
    is_early = rng.random(size) < np.where(drawn["pregnancy"] == "single", 0.09, 0.55)
    weeks = np.where(is_early, 36.5 - rng.exponential(2.8, size), rng.normal(39.1, 1.2, size)).clip(22, 43)
    usual = np.interp(weeks, (22, 28, 32, 37, 40, 43), (500, 1100, 1800, 2950, 3400, 3600))
    anomaly, age = rng.random(size) < 0.009, (13 + rng.gamma(4.2, 3.2, size)).clip(13, 52)
    is_distressed = rng.random(size) < expit(-4.3 + 0.35 * (37 - weeks).clip(0) + 2 * anomaly)
    apgar = 9.2 - rng.exponential(0.8, size) - is_distressed * rng.uniform(2, 8, size)
    live, losses = rng.poisson((age - 13) / 14), rng.poisson((age - 13) / 55)
    caesareans, first_visit = rng.binomial(live, 0.4), (1 + rng.poisson(1.6, size)).clip(1, 9)
    counts = {
        "mother_age": age,
        "weeks": weeks,
        "weight": usual * rng.lognormal(0, 0.13, size),
        "apgar_1": apgar.clip(0, 10),
        "apgar_5": (apgar + rng.uniform(0, 2.5, size)).clip(0, 10),
        "antenatal_visits": rng.poisson((weeks / 4.3 - first_visit).clip(0.5) * 1.25),
        "first_visit_month": first_visit,
        "previous_live_births": live,
        "previous_losses": losses,
        "previous_pregnancies": live + losses,
        "previous_vaginal": live - caesareans,
        "previous_caesareans": caesareans,
    }
    return pd.DataFrame(
        {
            "birth_id": 10_000_001 + rng.permutation(size),
            "birth_date": np.datetime64("2015-01-01") + np.sort(rng.integers(1096, size=size)),
            **{name: np.rint(values).astype(np.int16) for name, values in counts.items()},
            "gestation": pd.cut(np.rint(weeks), [*BANDS.values(), 99], right=False, labels=list(BANDS)),
            "place": _draw({"hospital": 0.98 - AT_HOME, "clinic": 0.02, "home": AT_HOME}, size, rng),
            "anomaly": anomaly.astype(np.int8),
            "induced": (rng.random(size) < 0.17).astype(np.int8),
            **drawn,
        }
    )


def _chances(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Of a preventable death, and of another."""
    small, faint = np.log(2700 / table["weight"].to_numpy(float)).clip(0), (9 - table["apgar_5"].to_numpy()).clip(0)
    frailty = 7.5 * np.sqrt(small) + 3.3 * np.sqrt(faint) - 2 * small * np.sqrt(faint)
    anomaly, has_little_schooling = table["anomaly"].to_numpy(), table["education"].isin(["none", "basic"]).to_numpy()
    care = 0.5 * (table["antenatal_visits"] < 4) + 0.8 * (table["place"] == "home") + 0.2 * (table["sex"] == "male")
    foretold = _at_rate(frailty + 2.5 * anomaly + care.to_numpy(), (1 - UNSEEN) * PREVENTABLE / BIRTHS)
    unseen = has_little_schooling / has_little_schooling.mean() * UNSEEN * PREVENTABLE / BIRTHS
    return foretold + unseen, _at_rate(frailty / 3 + 4.5 * anomaly, OTHER / BIRTHS, 1 - foretold - unseen)


def _at_rate(logits: np.ndarray, rate: float, room: np.ndarray | float = 0.95) -> np.ndarray:
    """Chances with those log odds, moved until their mean is `rate`."""
    shift = np.log(rate)
    for _ in range(30):
        chances = room * expit(logits + shift)
        shift += np.log(rate / chances.mean())
    return chances


def _deaths(dead: pd.DataFrame, is_preventable: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """With as many more that name no birth as give the study's rate of linkage. More of those happened at home."""
    rows = np.append(np.arange(len(dead)), rng.integers(len(dead), size=round(len(dead) * (1 / DEATHS_LINKED - 1))))
    is_stray = np.arange(len(rows)) >= len(dead)
    days = np.where(rng.random(len(rows)) < MISDATED, -30, rng.exponential(5, len(rows)).clip(0, 27).astype(int))
    return pd.DataFrame(
        {
            "birth_id": pd.Series(dead["birth_id"].to_numpy()[rows], dtype="Int64").mask(is_stray),
            "date": dead["birth_date"].to_numpy()[rows] + days.astype("timedelta64[D]"),
            "cause": np.where(is_preventable[rows], "preventable", "other"),
            "place": np.where(rng.random(len(rows)) < np.where(is_stray, 0.15, 0.03), "home", "hospital"),
        }
    )


def _draw(shares: dict[str, float], size: int, rng: np.random.Generator) -> pd.Categorical:
    chances = np.array(list(shares.values()))
    return pd.Categorical.from_codes(rng.choice(len(shares), size, p=chances / chances.sum()), list(shares))


def _repeating(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    is_repeated = (rng.random(len(table)) < REPEATED) & table["birth_id"].notna()
    return pd.concat([table, table[is_repeated]], ignore_index=True)
