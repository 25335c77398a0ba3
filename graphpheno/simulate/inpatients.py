"""Older inpatients, with the means, spreads and event rates of a published cohort of 737, and planted groups."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import rankdata

GROUPS = {"independent": 0.36, "heart and kidney": 0.25, "lung": 0.22, "dementia": 0.17}

# Mean, standard deviation, limits, decimals, and each group's shift in units of the spread within a group.
NUMBERS = {
    "age": (79.6, 8.4, (65, 103), 0, (-0.8, 0.2, -0.3, 1.2)),
    "bmi": (27.5, 6.3, (13, 60), 1, (0.2, 0.9, -0.3, -0.9)),
    "sodium": (137.3, 4.5, (115, 160), 0, (0.3, -0.4, -0.3, 0.3)),
    "haemoglobin": (117.0, 18.5, (60, 180), 0, (1.2, -1.2, 0.4, -0.4)),
    "albumin": (31.9, 5.7, (12, 50), 0, (1.5, 0.0, -0.6, -1.2)),
    "adl": (5.7, 2.0, (0, 6), 0, (1.0, 0.5, 0.5, -2.5)),
    "iadl": (5.2, 2.8, (0, 8), 0, (2.0, 0.0, 0.5, -3.0)),
    "spmsq": (1.1, 2.0, (0, 10), 0, (-0.5, -0.3, -0.3, 3.5)),
    "ess": (17.6, 2.3, (5, 20), 0, (1.5, 0.0, 0.2, -2.0)),
    "cirs": (2.48, 0.4, (1, 5), 2, (-1.5, 1.8, 0.3, 0.3)),
    "mna": (20.1, 4.3, (2, 30), 1, (1.5, 0.2, -0.5, -2.0)),
    "ars": (0.4, 1.8, (0, 9), 0, (-0.4, 0.0, 0.8, 0.8)),
}
# Skewed labs: the median, the standard deviation of the log, decimals and shifts.
LOGS = {
    "creatinine": (97.0, 0.48, 0, (-0.3, 3.0, 0.0, 0.0)),
    "urea": (7.9, 0.62, 1, (-0.5, 2.5, 0.0, 0.4)),
    "crp": (29.0, 1.6, 1, (-1.2, -0.3, 2.2, 0.3)),
}
ACCOMMODATION = {
    "alone": (0.47, 0.36, 0.40, 0.11),
    "family": (0.53, 0.61, 0.57, 0.46),
    "nursing home": (0, 0.03, 0.03, 0.43),
}

# The chance of each code in each group, among the patients who have any recorded.
HAS_DIAGNOSES = 0.57
DIAGNOSES = {
    **dict.fromkeys(("S72.0", "S01.0", "K57.3", "K92.2", "M54.5", "L03.1", "R55", "R07.4"), (0.2, 0.03, 0.03, 0.04)),
    **dict.fromkeys(("I50.0", "I48.9", "N18.4", "E11.2"), (0.02, 0.45, 0.04, 0.03)),
    **dict.fromkeys(("N17.9", "D64.9", "I21.4"), (0.01, 0.2, 0.02, 0.02)),
    **dict.fromkeys(("J44.1", "J18.9", "J96.0"), (0.02, 0.04, 0.55, 0.05)),
    **dict.fromkeys(("A41.9", "B96.2", "C34.1"), (0.02, 0.02, 0.2, 0.06)),
    **dict.fromkeys(("G30.1", "R29.6", "N39.0", "R41.0"), (0.01, 0.02, 0.02, 0.42)),
}
DRUGS = {
    ("paracetamol", "N02BE01"): (0.68, 0.6, 0.6, 0.8),
    ("pantoprazole", "A02BC02"): (0.5, 0.66, 0.68, 0.5),
    ("enoxaparin", "B01AB05"): (0.55, 0.33, 0.55, 0.46),
    ("atorvastatin", "C10AA05"): (0.42, 0.78, 0.36, 0.18),
    ("aspirin", "B01AC06"): (0.42, 0.66, 0.36, 0.3),
    **dict.fromkeys(
        [
            ("oxycodone", "N02AA05"),
            ("amlodipine", "C08CA01"),
            ("irbesartan", "C09CA04"),
            ("levothyroxine", "H03AA01"),
            ("pregabalin", "N02BF02"),
            ("metoclopramide", "A03FA01"),
        ],
        (0.45, 0.15, 0.15, 0.12),
    ),
    **dict.fromkeys(
        [
            ("furosemide", "C03CA01"),
            ("bisoprolol", "C07AB07"),
            ("perindopril", "C09AA04"),
            ("apixaban", "B01AF02"),
            ("spironolactone", "C03DA01"),
            ("insulin glargine", "A10AE04"),
            ("allopurinol", "M04AA01"),
            ("metformin", "A10BA02"),
            ("digoxin", "C01AA05"),
        ],
        (0.1, 0.65, 0.12, 0.1),
    ),
    **dict.fromkeys(
        [
            ("salbutamol", "R03AC02"),
            ("tiotropium", "R03BB04"),
            ("prednisolone", "H02AB06"),
            ("doxycycline", "J01AA02"),
            ("ceftriaxone", "J01DD04"),
            ("budesonide", "R03BA02"),
            ("azithromycin", "J01FA10"),
        ],
        (0.05, 0.07, 0.72, 0.08),
    ),
    **dict.fromkeys(
        [
            ("donepezil", "N06DA02"),
            ("risperidone", "N05AX08"),
            ("mirtazapine", "N06AX11"),
            ("macrogol", "A06AD15"),
            ("colecalciferol", "A11CC05"),
            ("senna", "A06AB06"),
            ("trimethoprim", "J01EA01"),
        ],
        (0.1, 0.12, 0.1, 0.65),
    ),
}

# The rate of each event, and each group's log odds of it.
DIED_IN_A_YEAR, DEATH_ODDS = 0.274, (-1.2, 0.5, 0.2, 0.9)
IN_STAY = {"fall": (0.0285, (0, 0, 0, 1.5), "W19"), "delirium": (0.096, (-0.5, 0, 0.4, 2.0), "F05.9")}


def inpatients(size: int = 737, seed: int = 0) -> dict[str, pd.DataFrame]:
    """The tables `patients`, `diagnoses` and `drugs`, and each patient's planted group as `truth`."""
    rng = np.random.default_rng(seed)
    ids = np.char.add("sim", np.char.zfill(np.arange(1, size + 1).astype(str), len(str(size))))
    group = rng.choice(len(GROUPS), size, p=list(GROUPS.values()))
    severity = rng.normal(size=size)  # what no group explains, and the outcomes share with some measures

    def measure(shifts: tuple[float, ...]) -> np.ndarray:
        worse = np.sign(np.dot(shifts, DEATH_ODDS))
        values = np.take(shifts, group) + 0.4 * worse * severity + 0.9 * rng.normal(size=size)
        return (values - values.mean()) / values.std()

    patients = pd.DataFrame({"patient_id": ids, "sex": np.where(rng.random(size) < 0.502, "male", "female")})
    for name, (mean, spread, limits, decimals, shifts) in NUMBERS.items():
        patients[name] = (mean + spread * measure(shifts)).clip(*limits).round(decimals) + 0.0
    for name, (median, spread, decimals, shifts) in LOGS.items():
        logs = spread * measure(shifts)
        patients[name] = (median * np.exp(logs - np.median(logs))).clip(0.5, 15 * median).round(decimals)
    is_female = patients["sex"] == "female"
    mdrd = 175 * (patients["creatinine"] / 88.4) ** -1.154 * patients["age"] ** -0.203 * np.where(is_female, 0.742, 1)
    patients["egfr"] = mdrd.clip(upper=90).round()
    chances = np.cumsum(list(ACCOMMODATION.values()), axis=0)[:-1, group]
    patients["accommodation"] = np.take(list(ACCOMMODATION), (rng.random(size) > chances).sum(axis=0))

    has_code = (rng.random((size, len(DIAGNOSES))) < np.array(list(DIAGNOSES.values())).T[group]) & (
        rng.random((size, 1)) < HAS_DIAGNOSES
    )
    takes = rng.random((size, len(DRUGS))) < np.array(list(DRUGS.values())).T[group]
    patients["medications"] = takes.sum(axis=1)
    patients = patients.assign(**_outcomes(rng, group, severity))
    # A fall or delirium is coded at discharge, as it is in real data: the code would give the outcome away.
    coded = [patients[name].to_numpy(bool) & has_code.any(axis=1) for name in IN_STAY]
    rows, columns = np.nonzero(np.column_stack([has_code, *coded]))
    codes = [*DIAGNOSES, *(code for *_, code in IN_STAY.values())]
    takers, drugs = np.nonzero(takes)
    return {
        "patients": patients,
        "diagnoses": pd.DataFrame({"patient_id": ids[rows], "icd10": np.take(codes, columns)}),
        "drugs": pd.DataFrame(np.array(list(DRUGS))[drugs], columns=["name", "atc"]).assign(patient_id=ids[takers]),
        "truth": pd.DataFrame({"patient_id": ids, "group": np.take(list(GROUPS), group)}),
    }


def _outcomes(rng: np.random.Generator, group: np.ndarray, severity: np.ndarray) -> dict[str, np.ndarray]:
    def event(rate: float, odds: np.ndarray) -> np.ndarray:
        return rng.random(len(odds)) < expit(odds + brentq(lambda base: expit(odds + base).mean() - rate, -30, 30))

    risk = np.take(DEATH_ODDS, group) + 0.7 * severity
    died = event(DIED_IN_A_YEAR, risk)
    earliness = rankdata(-risk[died] + rng.normal(0, 1.5, died.sum())) / (died.sum() + 1)
    days = np.full(len(group), 365)
    days[died] = np.ceil(365 * earliness**1.7)
    returning = np.take((0.15, 1.3, 1.0, 0.4), group) * rng.gamma(1.5, 1 / 1.5, len(group))
    readmissions = np.cumsum([rng.poisson(returning * share) for share in (0.3, 0.35, 0.35)], axis=0)
    return {
        "died": died.astype(int),
        "follow_up_days": days,
        **{f"readmissions_{span}d": counts for span, counts in zip((30, 90, 180), readmissions, strict=True)},
        "outpatient_visits": rng.poisson(np.take((3, 7, 4, 1), group) * rng.gamma(0.5, 2, len(group))),
        "length_of_stay": np.ceil(rng.lognormal(1.6 + 0.25 * risk, 0.7)).astype(int),
        **{
            name: event(rate, np.take(odds, group) + 0.4 * severity).astype(int)
            for name, (rate, odds, _) in IN_STAY.items()
        },
    }
