"""Code systems: one spelling for each code, and its ancestors."""

import re
from functools import cache

from graphpheno.errors import InputError, suggest
from graphpheno.loading.codes.atc import Atc
from graphpheno.loading.codes.icd9 import Icd9
from graphpheno.loading.codes.icd10 import Icd10, Icd10Cm
from graphpheno.loading.codes.system import CodeSystem

__all__ = ["BY_NAME", "CodeSystem", "code_system"]

BY_NAME = CodeSystem("name")  # for rows that have a name and no code
KNOWN = {system.name: system for system in (Icd10("icd10"), Icd10Cm("icd10cm"), Icd9("icd9cm"), Atc("atc"))}


@cache
def code_system(name: str) -> CodeSystem:
    """A system that is not built in keeps its codes as typed, with no hierarchy."""
    plain = re.sub(r"[\W_]", "", name.lower())
    if plain.startswith(("icd", "atc")) and plain not in KNOWN:
        raise InputError(f"There is no code system {name!r}. {suggest(plain, KNOWN)}")
    return KNOWN.get(plain) or CodeSystem(name)
