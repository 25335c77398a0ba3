"""Very preterm infants and their daily feeding, with the ten commonest patterns of a published cohort of 45,679."""

import numpy as np
import pandas as pd
from scipy.special import expit

SIZE, UNITS = 45_679, 160
NUTRIENTS = ["maternal_milk", "donor_milk", "fortifier", "formula", "parenteral", "glucose"]
USUAL_TIME = (0.45, 0.15, 0.7, 0.9, 0.0, 0.05)  # where in a stay each tends to be given

# Infants; mean weeks of gestation, birth weight z-score and Apgar at 5 minutes; median days; deaths; shares of days.
PUBLISHED = {
    "1": (11_052, 30, -0.09, 9, 42, 0.01, (0.51, 0, 0, 0.67, 0.17, 0.12)),
    "2": (5_471, 29, -0.22, 8, 52, 0.01, (0.96, 0, 0.30, 0, 0.18, 0.10)),
    "3": (4_868, 29, -0.31, 9, 54, 0.01, (0.95, 0, 0.35, 0.27, 0.13, 0.10)),
    "4": (3_951, 28, -0.41, 8, 70, 0.02, (0.68, 0, 0.22, 0.45, 0.20, 0.12)),
    "5": (2_935, 29, -0.36, 8, 60, 0.01, (0.30, 0.24, 0, 0.69, 0.19, 0.11)),
    "6": (2_913, 31, 0.27, 9, 30, 0.0, (0.93, 0, 0, 0.40, 0, 0.17)),
    "7": (2_707, 25, -0.35, 7, 9, 0.76, (0.32, 0, 0, 0, 0.74, 0.57)),
    "8": (1_382, 30, -0.24, 9, 43, 0.0, (0.92, 0.22, 0, 0.44, 0.14, 0.11)),
    "9": (1_207, 28, -0.37, 8, 65, 0.0, (0.96, 0.06, 0.44, 0.01, 0.14, 0.08)),
    "10": (758, 28, -0.20, 8, 60, 0.27, (0.43, 0, 0, 0.44, 0.59, 0.49)),
}
# The sizes of these are published too, but the rest is made up.
PLANTED = {
    "13": (371, 27, 0.6, 8, 85, 0.02, (0.85, 0.35, 0.20, 0.10, 0.30, 0.10)),
    "16": (339, 27, 0.6, 8, 85, 0.02, (0.35, 0.10, 0.15, 0.75, 0.30, 0.10)),
    "17": (376, 27, -1.2, 7, 100, 0.02, (0.75, 0.45, 0.60, 0.15, 0.40, 0.25)),
    "18": (283, 27, -1.2, 7, 100, 0.02, (0.20, 0.15, 0.35, 0.55, 0.45, 0.30)),
    "error": (28, 29, -0.2, 8, 50, 0.0, (0, 0, 0.85, 0, 0.15, 0.10)),
}
RARE = (650, 600, 560, 520, 480, 440, 420, 400, 390, 384, 270, 260, 250, 240, 230, 220, 200, 190, 174, 160)
WEIGHT_EFFECT, LUNG_EFFECT = ("13", -0.33), ("17", -1.16)  # against every other pattern; the second in log odds
SPREAD = 0.08  # of a share of one half within a pattern; less towards 0 and 1


def infants(size: int = SIZE, seed: int = 0, *, deaths_by_chance: bool = False) -> dict[str, pd.DataFrame]:
    """patients, daily and truth. With `deaths_by_chance`, death owes nothing to feeding, and cuts the stay short."""
    rng, patterns = (
        np.random.default_rng(seed),
        pd.DataFrame(_patterns(), ["n", "weeks", "z", "apgar", "days", "dies", "shares"]).T,
    )
    turn = (rng.permutation(size) + 0.5) * SIZE / size
    own = patterns.iloc[np.searchsorted(patterns["n"].cumsum().to_numpy(int), turn)]
    patients = _admitted(rng, own)
    earlier = own["weeks"].to_numpy(float) - patients["gestation_weeks"].to_numpy()
    days = (
        np.rint((own["days"].to_numpy(float) * (1 + 0.1 * earlier)) * rng.lognormal(0.01, 0.25, size))
        .clip(1)
        .astype(int)
    )
    daily = _fed(rng, np.array(own["shares"].tolist()), days)
    died = rng.random(size) < (0.1 if deaths_by_chance else own["dies"].to_numpy(float))
    if deaths_by_chance:
        days = np.where(died, np.minimum(days, np.ceil(rng.exponential(14, size))), days).astype(int)
        daily = daily[daily["day"] < days[daily["infant"]]]
    patients = patients.assign(stay_days=days, died=died.astype(int))
    return {
        "patients": patients.assign(**_at_36_weeks(rng, patients, own.index)),
        "daily": daily.assign(infant=pd.Categorical.from_codes(daily["infant"], patients["infant"])),
        "truth": pd.DataFrame({"infant": patients["infant"], "pattern": own.index}),
    }


def _patterns() -> dict[str, tuple]:
    rng, rare = np.random.default_rng(0), {}  # the same patterns in every cohort
    for number, count in enumerate(RARE, start=1):
        shares = rng.uniform(0.1, 0.9, 6).round(2) * (rng.random(6) < (1, 0.6, 0.5, 0.7, 0.8, 1))
        weeks, dies = rng.integers(25, 32), rng.choice((0.03, 0.05, 0.3))
        rare[f"rare {number}"] = (
            count,
            weeks,
            rng.normal(-0.2, 0.2),
            rng.integers(7, 10),
            9 * (36 - weeks),
            dies,
            shares,
        )
    return PUBLISHED | PLANTED | rare


def _admitted(rng: np.random.Generator, own: pd.DataFrame) -> pd.DataFrame:
    size = len(own)

    def around(name: str, spread: float) -> np.ndarray:
        return rng.normal(own[name].to_numpy(float), spread)

    unit = np.where(own.index == "error", 41, rng.integers(UNITS, size=size))
    return pd.DataFrame(
        {
            "infant": [f"sim{number:05}" for number in range(1, size + 1)],
            "unit": [f"unit {number + 1}" for number in unit],
            "region": np.array(["North", "Midlands", "London", "South"])[np.searchsorted((48, 91, 123), unit, "right")],
            "birth_year": rng.integers(2012, 2018, size),
            "gestation_weeks": np.rint(around("weeks", 1.3)).clip(22, 31).astype(int),
            "birth_weight_z": around("z", 0.85).round(2),
            "apgar_5": np.rint(around("apgar", 1.2)).clip(0, 10).astype(int),
            "sex": np.where(rng.random(size) < 0.46, "female", "male"),
            "steroids": (rng.random(size) < 0.9).astype(int),
            "resuscitated": (rng.random(size) < 0.05 * 2.0 ** (8.6 - own["apgar"].to_numpy(float))).astype(int),
        }
    )


def _fed(rng: np.random.Generator, shares: np.ndarray, days: np.ndarray) -> pd.DataFrame:
    """Each nutrient is given on one run of days. A pattern that has a nutrient gives it for a day at least."""
    drawn = rng.normal(shares, 2 * SPREAD * np.sqrt(shares * (1 - shares)))
    length = np.rint(drawn * days[:, None]).clip(shares > 0.02, days[:, None])
    first = np.rint((days[:, None] - length) * rng.normal(USUAL_TIME, 0.08, shares.shape).clip(0, 1))
    infant = np.repeat(np.arange(len(days)), days)
    day = np.arange(len(infant)) - (np.cumsum(days) - days)[infant]
    given = {
        name: ((start[infant] <= day) & (day < (start + count)[infant])).astype(np.int8)
        for name, start, count in zip(NUTRIENTS, first.T, length.T, strict=True)
    }
    return pd.DataFrame({"infant": infant, "day": day, **given})


def _at_36_weeks(rng: np.random.Generator, patients: pd.DataFrame, pattern: pd.Index) -> dict[str, pd.Series]:
    weeks, z = patients["gestation_weeks"] - 29, patients["birth_weight_z"] + 0.2
    weight = rng.normal(-1.55 + 0.72 * z + 0.06 * weeks + WEIGHT_EFFECT[1] * (pattern == WEIGHT_EFFECT[0]), 0.7)
    odds = (
        -0.95
        - 0.64 * z
        - 0.43 * weeks
        - 0.58 * (patients["sex"] == "female")
        + LUNG_EFFECT[1] * (pattern == LUNG_EFFECT[0])
    )
    has_died = (patients["died"] == 1) & (patients["gestation_weeks"] + patients["stay_days"] / 7 < 36)
    return {
        "weight_z_36": pd.Series(weight.round(2)).mask(has_died),
        "lung_disease": (rng.random(len(odds)) < expit(odds)).astype("Int64").mask(has_died),
    }
