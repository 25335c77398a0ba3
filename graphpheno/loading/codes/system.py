"""What the loaders need to know of a code system."""

import re
from dataclasses import dataclass
from typing import ClassVar, NamedTuple


class Concept(NamedTuple):
    code: str
    title: str | None
    level: str | int | None


@dataclass(frozen=True)
class CodeSystem:
    """By itself, a flat list of codes that are kept as typed."""

    name: str
    start: ClassVar = r"$^"  # how a code begins, where that shows that a space, + or / comes between two

    def split(self, cell: str) -> list[str]:
        return re.split(rf"\s*[;|\n]\s*|,\s+|,(?=[A-Za-z]|\d{{3}})|[\s+/]+(?={self.start})", cell)  # 250,00 is one

    def normalise(self, text: str) -> str | None:
        """The code as it is stored, or None if `text` cannot be one."""
        return text

    def lineage(self, code: str) -> list[Concept]:
        """The code, its parent, and so on up."""
        return [Concept(code, None, None)]

    def lists(self, code: str) -> bool:
        """False for a well-formed code that the edition does not have."""
        return True

    def codes(self) -> list[str]:
        """All that the edition lists."""
        return []

    def may_have_lost_zeros(self, text: str) -> bool:
        """Whether `text`, had it been stored as a number, could have been another code."""
        return False

    def takes_name(self, concept: Concept) -> bool:
        """Whether a name in the user's file should name this node."""
        return concept.title is None


def dotted(category: str, rest: str) -> str:
    return f"{category}.{rest}" if rest else category
