"""Children whose diagnoses belong to four bands of age, in the numbers of a published cohort of 61,522."""

import numpy as np
import pandas as pd
lazy import simple_icd_10

BANDS = {"0 to 1": (0, 1), "1 to 5": (1, 5), "5 to 13": (5, 13), "13 to 18": (13, 18)}
BAND_SHARES = (0.22, 0.24, 0.32, 0.22)
CONDITIONS, RECORDS = 4.0, 2.5  # for each child, and for each condition: about 618,000 rows in all
IN_BAND = 0.8  # the share of a child's conditions that are drawn from their own band


def children(size: int = 61_522, seed: int = 0, codes: int = 3_315) -> dict[str, pd.DataFrame]:
    """patients, diagnoses, and truth by code. The codes are drawn at random, so their ages make no clinical sense."""
    rng = np.random.default_rng(seed)
    names = rng.choice(sorted(filter(simple_icd_10.is_leaf, set(simple_icd_10.get_all_codes()))), codes, replace=False)
    band_of_code, band = (rng.choice(len(BANDS), count, p=BAND_SHARES) for count in (codes, size))
    chances = 1 / (np.arange(codes) + codes / 20)
    child = np.repeat(np.arange(size), 1 + rng.poisson(CONDITIONS - 1, size))
    code, is_own = rng.choice(codes, len(child), p=chances / chances.sum()), rng.random(len(child)) < IN_BAND
    for number in range(len(BANDS)):
        rows, own = is_own & (band[child] == number), chances * (band_of_code == number)
        code[rows] = rng.choice(codes, rows.sum(), p=own / own.sum())
    first_age = rng.uniform(*np.array(list(BANDS.values()))[band].T)[child] - (rng.random(len(child)) < 0.002)

    condition = np.repeat(np.arange(len(child)), 1 + rng.poisson(RECORDS - 1, len(child)))
    visit = np.arange(len(condition)) - np.searchsorted(condition, condition)
    ids = np.array([f"sim{number:05}" for number in range(1, size + 1)])
    diagnoses = {
        "child": ids[child[condition]],
        "visit": visit + 1,
        "age": np.minimum(first_age[condition] + 0.1 * visit, 17.99).round(2),
        "icd10": names[code[condition]],
        "primary": (rng.random(len(condition)) < rng.beta(3, 3, codes)[code[condition]]).astype(int),
    }
    return {
        "patients": pd.DataFrame({"child": ids, "sex": np.where(rng.random(size) < 0.464, "female", "male")}),
        "diagnoses": pd.DataFrame(diagnoses),
        "truth": pd.DataFrame({"icd10": names, "band": np.take(list(BANDS), band_of_code)}),
    }
