"""Preterm infants with three profiles of diagnoses, in the numbers of a published cohort of 2,000 with 437 codes."""

import numpy as np
import pandas as pd
lazy import simple_icd_10

PROFILES = {"mild": 0.42, "respiratory": 0.34, "extremely preterm": 0.24}
DIAGNOSES = {  # the chance of each in each profile
    "P59.0": (0.75, 0.8, 0.8),
    "P22.9": (0.5, 0.55, 0.55),
    **dict.fromkeys(("P07.1", "P07.3"), (0.85, 0.8, 0.05)),
    **dict.fromkeys(("P70.4", "P92.2", "P05.1"), (0.6, 0.05, 0.05)),
    **dict.fromkeys(("P22.0", "P28.4"), (0.04, 0.85, 0.8)),
    **dict.fromkeys(("P25.1", "P36.9", "P28.5"), (0.02, 0.6, 0.08)),
    **dict.fromkeys(("P07.0", "P07.2", "P27.1", "Q25.0"), (0.01, 0.04, 0.8)),
    "H35.1": (0, 0, 0.5),
}
CODES = 437
OTHERS = 2.0  # further codes for each infant, whatever the profile


def preterm(size: int = 2_000, seed: int = 0) -> dict[str, pd.DataFrame]:
    """patients, diagnoses and truth."""
    rng, listed = np.random.default_rng(seed), set(filter(simple_icd_10.is_leaf, simple_icd_10.get_all_codes()))
    others = rng.choice(
        sorted(code for code in listed - {*DIAGNOSES} if code[0] in "PQ"), CODES - len(DIAGNOSES), False
    )
    profile, rare = rng.choice(len(PROFILES), size, p=list(PROFILES.values())), 1 / (np.arange(len(others)) + 10)
    chances = np.hstack([np.array(list(DIAGNOSES.values())).T[profile], np.tile(OTHERS * rare / rare.sum(), (size, 1))])
    has = rng.random(chances.shape) < chances
    unseen = np.flatnonzero(~has.any(axis=0))
    has[rng.integers(size, size=len(unseen)), unseen] = True
    ids, (rows, columns) = np.array([f"sim{number:04}" for number in range(1, size + 1)]), np.nonzero(has)
    weeks = np.rint(rng.normal(np.take((30.5, 29, 25.5), profile), 1.2)).clip(22, 33).astype(int)
    return {
        "patients": pd.DataFrame({"infant": ids, "gestation_weeks": weeks}),
        "diagnoses": pd.DataFrame({"infant": ids[rows], "icd10": np.take([*DIAGNOSES, *others], columns)}),
        "truth": pd.DataFrame({"infant": ids, "profile": np.take(list(PROFILES), profile)}),
    }
