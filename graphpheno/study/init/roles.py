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
DRUG, RANK = "drug|medic|substance", "primary|principal|seq|position"
STAY = "stay|visit|hadm|encounter|admission|spell|episode"
RESULTS = "lab|vital|obs|measure|result|blood|test"
NUTRITION = "nutri|feed|intake|diet|calor|kcal|enteral"


def named(columns: Iterable[str], pattern: str) -> list[str]:
    return [name for name in columns if re.search(pattern, name, re.IGNORECASE)]


def coded(cells: pd.DataFrame, title: str, is_patients: bool) -> dict[str, Keys]:
    """The keys of [diagnoses] and of [drugs], if `cells` hold any."""
    spellings = {name: own[~is_missing(own)].value_counts().index[:SPELLINGS] for name, own in cells.items()}
    spellings = {name: own for name, own in spellings.items() if len(own) and not ID_LIKE.fullmatch(name)}
    atc = [name for name, own in spellings.items() if _is_atc(own)]
    icd = [name for name, own in spellings.items() if name not in atc and _is_icd(own, name, title)]
    found = {"diagnoses": _diagnoses(icd, spellings, cells)} if icd else {}
    texts = [
        name
        for name in spellings
        if not is_patients and name not in icd + atc and infer_kind(cells[name]) == "category"
    ]
    if atc or (not icd and named(texts, DRUG)):
        found["drugs"] = {"code": atc, "name": named(texts, f"{DRUG}|name")[:1]}
    if is_patients:
        return found
    details = {"date": _dates(cells), "stay": [name for name in named(cells, STAY) if ID_LIKE.fullmatch(name)][:1]}
    return {kind: keys | details for kind, keys in found.items()}


def _is_atc(spellings: pd.Index) -> bool:
    is_long = spellings.str.len() > 3  # a shorter one could be of ICD-10
    return _share(spellings[is_long], ["atc"]) * is_long.mean() > 0.5


def _is_icd(spellings: pd.Index, column: str, title: str) -> bool:
    """Any weight looks like an ICD-9 code, and a few wards like ICD-10 ones, so the names must help."""
    if named([column], NO_DIAGNOSIS) or _are_versions(spellings):
        return False
    if named([column], DIAGNOSIS + "|code" * bool(named([title], DIAGNOSIS))):
        return _share(spellings, GENERATION) > 0.7
    may_be = not named([title], "proc|oper|opcs") and (len(spellings) > 20 or "code" in column.lower())
    return may_be and _share(spellings, ["icd10cm", "icd10"]) > 0.7


def _diagnoses(columns: list[str], spellings: dict[str, pd.Index], cells: pd.DataFrame) -> Keys:
    every = pd.Index([*spellings[name] for name in columns]).unique()
    versions = [name for name in named(spellings, "ver|system|vocab|type|icd|rev") if _are_versions(spellings[name])]
    editions = ["icd10", "icd10cm"] + ["icd9cm"] * (not versions)
    ranks = [name for name in named(spellings, RANK) if infer_kind(cells[name]) in ("flag", "number")]
    return {
        "code": columns,
        "system": max(editions, key=lambda system: _share(every, [system], whole=True)),
        "version": versions[:1],
        "primary": (columns if len(columns) > 1 else ranks)[:1],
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
