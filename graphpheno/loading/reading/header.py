"""Which of a file's first rows names its columns."""

import re
from collections.abc import Sequence

from graphpheno.graph.columns import plain_name

TITLE_ROWS = 50  # the most that may stand above the header
_WHO = "pat|patient|u?subj|subject|person|study|case|record|nhs"
ID_LIKE = re.compile(  # but not "lipid" or "opioid"
    rf"(?i)([\w .-]*[\W_])?(id|mrn|seqn|patient|subject|person|({_WHO})[_ ]?(id|no|nr|num|number|key))"
    r"|\w?id|(?-i:\w*[a-z]I[Dd])"
)
NUMBER = re.compile(r"[-+]?[\d.,/ :-]+")


def holds_key(names: Sequence[str], key_column: str | None) -> bool:
    """With no `key_column`, any name that ids tend to have will do."""
    if key_column is None:
        return any(ID_LIKE.fullmatch(name.strip()) for name in names)
    return plain_name(key_column) in map(plain_name, names)


def rank(names: Sequence[str], key_column: str | None) -> tuple[bool, bool, int]:
    """The header is the first of the rows that rank highest."""
    filled = [name for name in names if name.strip()]
    has_numbers = key_column is None and any(map(NUMBER.fullmatch, filled))
    return holds_key(filled, key_column) and not has_numbers, not has_numbers, len(filled)
