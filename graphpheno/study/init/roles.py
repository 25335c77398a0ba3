"""Guess what the columns of one table of events mean, by their names and values."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pandas as pd

from graphpheno.errors import InputError
from graphpheno.loading.cells.casting import infer_kind, is_missing
from graphpheno.loading.codes import GENERATION, code_system, system_of_version
from graphpheno.loading.reading.header import ID_LIKE

Keys = dict[str, Any]

SPELLINGS = 300  # a column's commonest, which are enough to judge it by
DIAGNOSIS, NO_DIAGNOSIS = "icd|diag|dx|condition|problem", "proc|oper|opcs|cause|death|post|zip|ward|site|hosp"
STAY = "stay|visit|hadm|encounter|admission|spell|episode"
RESULTS = "lab|vital|obs|measure|result|blood|test"
NUTRITION = "nutri|feed|intake|diet|calor|kcal|enteral"


def named(columns: Iterable[str], pattern: str) -> list[str]:
    return [name for name in columns if re.search(pattern, name, re.IGNORECASE)]


def coded(cells: pd.DataFrame, title: str, is_patients: bool) -> dict[str, Keys]:
    """The keys of [diagnoses] and of [drugs], if `cells` hold any."""
    spellings = {name: own[~is_missing(own)].value_counts().index[:SPELLINGS] for name, own in cells.items()}
    spellings = {name: own for name, own in spellings.items() if len(own) and not ID_LIKE.fullmatch(name)}
    hinted = named(spellings, DIAGNOSIS + "|code" * bool(named([title], DIAGNOSIS)))
    unlikely = named(spellings, NO_DIAGNOSIS) + [
        name for name in spellings if name not in hinted and named([title], "proc|oper|opcs")
    ]
    atc = [
        name
        for name, own in spellings.items()
        if _share(own[own.str.len() > 3], ["atc"]) * (own.str.len() > 3).mean() > 0.5
    ]
    icd = [
        name
        for name, own in spellings.items()
        if name not in atc + unlikely
        and not _are_versions(own)
        # Any weight looks like an ICD-9 code, and a few wards like ICD-10 ones.
        and _share(
            own, GENERATION if name in hinted else ["icd10cm", "icd10"] * (len(own) > 20 or "code" in name.lower())
        )
        > 0.7
    ]
    found: dict[str, Keys] = {}
    texts = (
        []
        if is_patients
        else [name for name in spellings if name not in icd + atc and infer_kind(cells[name]) == "category"]
    )
    if icd:
        every = pd.Index([*spellings[name] for name in icd]).unique()
        versions = [
            name for name in named(spellings, "ver|system|vocab|type|icd|rev") if _are_versions(spellings[name])
        ]
        editions = ["icd10", "icd10cm"] + ["icd9cm"] * (not versions)
        found["diagnoses"] = {
            "code": icd,
            "system": max(editions, key=lambda system: _share(every, [system], whole=True)),
            "version": versions[:1],
            "primary": (
                icd
                if len(icd) > 1
                else [
                    n
                    for n in named(spellings, "primary|principal|seq|position")
                    if infer_kind(cells[n]) in ("flag", "number")
                ]
            )[:1],
        }
    if atc or (not icd and named(texts, "drug|medic|substance")):
        found["drugs"] = {"code": atc, "name": named(texts, "drug|medic|substance|name")[:1]}
    stays = [name for name in named(cells, STAY) if ID_LIKE.fullmatch(name)]
    return {
        kind: keys | ({} if is_patients else {"date": _dates(cells), "stay": stays[:1]}) for kind, keys in found.items()
    }


def counted(cells: pd.DataFrame, title: str) -> dict[str, Keys]:
    """The keys of [nutrition] or of [measurements], for a table with several rows of a patient."""
    kinds = {name: infer_kind(own) for name, own in cells.items() if not ID_LIKE.fullmatch(name) and any(own)}
    texts, numbers = ([name for name in kinds if kinds[name] in own] for own in (["category"], ["number", "flag"]))
    day, values = named(numbers, r"(^|[\W_])day$|^day([\W_]|$)")[:1], named(kinds, "value|result|amount|dose")
    units, values = named(texts, "unit|uom"), sorted(values, key=lambda name: name not in numbers)
    labels = [
        name for name in kinds if name not in units + values and kinds[name] != "date" and not named([name], "site")
    ]
    names = named(labels, "test|analyte|item|param|measure|nutrient|component") or named(
        texts, "^(name|label|lab|lab_name)$"
    )
    names = sorted(names, key=lambda name: name not in texts) * (len(named(numbers, "value|result|amount")) < 2)
    numbers = [name for name in numbers if name not in day + named(numbers, "^(seq|row|column_)")]
    is_results = bool(named([title], RESULTS) or named(names, "test|analyte"))
    if not is_results and named([title, *kinds], NUTRITION) and (day or _dates(cells)):
        when = {"day": day} if day else {"date": _dates(cells)}
        given = {"nutrient": names[:1], "amount": values[:1]} if names else {"nutrients": tuple(numbers)}
        return {"nutrition": when | given} if names or numbers else {}
    if names and values:
        return {"measurements": {"name": names[:1], "value": values[:1], "unit": units[:1], "date": _dates(cells)}}
    numbers = [name for name in numbers if kinds[name] == "number" and is_results]
    return {"measurements": {"columns": tuple(numbers), "date": _dates(cells)}} if numbers else {}


def _dates(cells: pd.DataFrame) -> list[str]:
    """The first column of dates, if there is one."""
    return [name for name, own in cells.items() if infer_kind(own) == "date" and not named([name], "birth|dob")][:1]


def _are_versions(spellings: pd.Index) -> bool:
    return all(system_of_version(each, "icd10") in GENERATION for each in spellings)


def _share(spellings: pd.Index, systems: Iterable[str], whole: bool = False) -> float:
    """Of the spellings, those that begin with a code of one of the systems; unless `whole`, its category will do."""

    def is_code(text: str, name: str) -> bool:
        system = code_system(name)
        with suppress(InputError):
            code = system.normalise(system.split(text)[0])
            return bool(code and system.lists(code if whole else code.partition(".")[0]))
        return False

    return sum(any(is_code(text, name) for name in systems) for text in spellings) / max(len(spellings), 1)
