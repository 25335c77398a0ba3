"""ATC. Its hierarchy is in the code; its titles are licensed, so names come from the user's file."""

import re

from graphpheno.loading.codes.system import CodeSystem, Concept

FORM = re.compile(r"[A-Z](\d\d([A-Z]([A-Z](\d\d)?)?)?)?", re.ASCII)
LEVEL_OF_LENGTH = {7: 5, 5: 4, 4: 3, 3: 2, 1: 1}


class Atc(CodeSystem):
    start = r"[A-Za-z]\d\d[A-Za-z]"

    def normalise(self, text: str) -> str | None:
        """
        >>> Atc("atc").normalise("n02b e01")
        'N02BE01'
        """
        code = "".join(text.upper().split())
        return code if FORM.fullmatch(code) else None

    def lineage(self, code: str) -> list[Concept]:
        return [Concept(code[:size], None, level) for size, level in LEVEL_OF_LENGTH.items() if size <= len(code)]

    def takes_name(self, concept: Concept) -> bool:
        return concept.level == 5  # one drug's name must not become that of its class
