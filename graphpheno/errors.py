"""The errors that graphpheno raises on purpose. Each message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches

UNFORESEEN = "It failed with"  # begins the note of a library's error, which may quote data and so is never released


class GraphphenoError(Exception):
    """Base of every error that a user can put right."""


class InputError(GraphphenoError, ValueError):
    """A file, a study or an argument cannot be used as it is."""


class GraphError(GraphphenoError):
    """A graph cannot be reached, read or changed as asked."""


class ClusterError(GraphphenoError):
    """A Dask cluster cannot be reached or used. It ends a run, as another try may well succeed."""


def reason_for(error: Exception) -> str:
    """For the note on a method, model or analysis that failed. A cluster's failure is none of theirs, and is raised."""
    if isinstance(error, ClusterError):
        raise error
    return str(error) if isinstance(error, InputError) else f"{UNFORESEEN} {type(error).__name__}: {error}"


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that points from a misspelt name to the right one.

    >>> suggest("Agee", ["age", "sex"])
    "Did you mean 'age'?"
    """
    spelled = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(wrong.casefold(), spelled, n=1):
        return f"Did you mean {spelled[close[0]]!r}?"
    shown = ", ".join(list(spelled.values())[:12]) + (", ..." if len(spelled) > 12 else "")
    return f"Choose from: {shown}." if spelled else "There are none."
