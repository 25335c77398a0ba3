"""Code systems: one spelling for each code, and its ancestors."""

import re
from functools import cache

from graphpheno.errors import InputError, suggest
from graphpheno.loading.codes.atc import Atc
from graphpheno.loading.codes.icd9 import Icd9
from graphpheno.loading.codes.icd10 import Icd10, Icd10Am, Icd10Cm
from graphpheno.loading.codes.system import CodeSystem

__all__ = ["AUSTRALIAN", "BY_NAME", "GENERATION", "CodeSystem", "code_system", "system_of_version"]

BY_NAME = CodeSystem("name")  # for rows that have a name and no code
AUSTRALIAN = Icd10Am("icd10am")
KNOWN = {each.name: each for each in (Icd10("icd10"), Icd10Cm("icd10cm"), AUSTRALIAN, Icd9("icd9cm"), Atc("atc"))}
GENERATION = {"icd9cm": 9, "icd10": 10, "icd10cm": 10, "icd10am": 10}


@cache
def code_system(name: str) -> CodeSystem:
    """A system that is not built in keeps its codes as typed, with no hierarchy."""
    if _is_misspelt(plain := _plain(name)):
        raise InputError(f"There is no code system {name!r}. {suggest(plain, KNOWN)}")
    return KNOWN.get(plain) or CodeSystem(name)


def system_of_version(version: str, stated: str) -> str | None:
    """The system that a cell of a version column names. A bare 10 is of the `stated` edition, if that is one.

    >>> [system_of_version(each, "icd10cm") for each in ("09", "ICD-10", "0", "SNOMED", "11")]
    ['icd9cm', 'icd10cm', 'icd10cm', 'snomed', None]
    """
    plain, edition = _plain(version), code_system(stated).name
    if re.fullmatch("(icd|i|dx)?0?9(cm)?", plain):
        return "icd9cm"
    if re.fullmatch("(icd|i|dx)?10|0", plain):  # Medicare's claims write 0
        return edition if GENERATION.get(edition) == 10 else "icd10"
    if known := KNOWN.get(plain) or KNOWN.get(f"icd{plain}"):
        return known.name
    return None if plain.isdigit() or _is_misspelt(plain) else version.lower()


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _is_misspelt(plain: str) -> bool:
    return bool(re.match("icd(9|10|$)|atc", plain)) and plain not in KNOWN
