"""WHO's ICD-10, and the US and Australian editions: chapters, blocks, categories and the codes beneath them."""

import gc
import re
from bisect import bisect
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import ClassVar

from graphpheno.loading.codes.system import CodeSystem, Concept, dotted

FORM = re.compile(r"([A-Z]\d[0-9A-Z])\.?([0-9A-Z]{0,4})-*", re.ASCII)
MARKS = re.compile(
    r"[†*+!]|\s+(?![A-Z])|^\s+"
)  # the dagger and asterisk of paired codes; spaces, but not before a word


class Icd10(CodeSystem):
    start = r"[A-Za-z]\d\w"
    package: ClassVar = "simple_icd_10"
    filler: ClassVar = re.compile(r"^X[DA]?$|(?<=^\d)[DA]$")  # UK data pads with X, and marks pairs with D and A

    def normalise(self, text: str) -> str | None:
        """
        >>> [Icd10("icd10").normalise(text) for text in ("k922", "I10X", "A170D", "G01*", "0389")]
        ['K92.2', 'I10', 'A17.0', 'G01', None]
        """
        match = FORM.fullmatch(MARKS.sub("", text.upper()))
        return dotted(match[1], self.filler.sub("", match[2])) if match else None

    def lineage(self, code: str) -> list[Concept]:
        category = code[:3]
        between = [code[:size] for size in range(len(code) - 1, 4, -1) if self.lists(code[:size])]
        concepts = [
            Concept(each, self._title(each), "category" if each == category else "subcategory")
            for each in dict.fromkeys([code, *between, category])
        ]
        return concepts + _groups(self.package, category)

    def lists(self, code: str) -> bool:
        return _edition(self.package).is_valid_item(code)

    def codes(self) -> list[str]:
        return [code for code in set(_edition(self.package).get_all_codes()) if FORM.fullmatch(code)]

    def _title(self, code: str) -> str | None:
        return _edition(self.package).get_description(code) if self.lists(code) else None


class Icd10Cm(Icd10):
    package: ClassVar = "simple_icd_10_cm"
    filler: ClassVar = re.compile(r"^X$")  # any other X is part of the code


class Icd10Am(Icd10):
    """Australia's is WHO's, but for its codes of chronic conditions. Its own titles are licensed."""

    def owns(self, code: str) -> bool:
        return "U78" <= code[:3] <= "U88"

    def lineage(self, code: str) -> list[Concept]:
        if not self.owns(code):
            return super().lineage(code)
        levels = {code: "subcategory", code[:3]: "category", "U78-U88": "block"}
        return [*(Concept(each, None, level) for each, level in levels.items()), _groups(self.package, "U07")[-1]]

    def lists(self, code: str) -> bool:
        return self.owns(code) or super().lists(code)


@cache
def _edition(package: str) -> ModuleType:
    """Imported only when it is needed, as it parses its whole edition then."""
    was_collecting = gc.isenabled()
    gc.disable()  # its million new objects would set the collector off again and again, and triple the time
    try:
        return import_module(package)
    finally:
        if was_collecting:
            gc.enable()


@cache
def _categories(package: str) -> list[str]:
    edition = _edition(package)
    return sorted({code for code in edition.get_all_codes() if len(code) == 3 and edition.is_category(code)})


@cache
def _groups(package: str, category: str) -> list[Concept]:
    """The blocks and the chapter above a category. One that is not listed takes those of its neighbour."""
    edition, categories = _edition(package), _categories(package)
    at = bisect(categories, category)
    neighbours = [each for each in categories[max(at - 1, 0) : at + 1] if each[0] == category[0]]
    if not neighbours:
        return []
    *blocks, chapter = edition.get_ancestors(neighbours[0])
    concepts = []
    for block in blocks:
        first, last = block[:3], block[-3:]  # in ICD-10-CM, a block of one category has that category's code
        if neighbours[0] == category or first <= category <= last:
            title = edition.get_description(block, **({"prioritize_blocks": True} if block == first else {}))
            concepts.append(Concept(f"{first}-{last}", title, "block"))
    return [*concepts, Concept(chapter, edition.get_description(chapter), "chapter")]
