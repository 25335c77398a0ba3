"""Refusals of features that would give an outcome away."""

from collections.abc import Mapping
from typing import Any

from graphpheno.analyses.outcome import OutcomeSettings
from graphpheno.errors import InputError
from graphpheno.graph.columns import plain_name


def check_view(name: str, outcome: OutcomeSettings, view: str, definition: Mapping[str, Any]) -> None:
    own = set(map(plain_name, outcome.columns))
    for column in definition.get("columns") or ():
        if plain_name(column) in own:
            raise InputError(f"{column!r} defines the outcome {name!r}, so it cannot be in {view!r}. Take it out.")
    if definition.get("nutrition"):
        # Death shortens a stay, so feeding over a span that not everyone lived through encodes death.
        if not definition.get("days"):
            raise InputError(f"The view {view!r} covers whole stays, whose length gives outcomes away. Give it `days`.")
        if outcome.time and outcome.landmark is None:
            raise InputError(
                f"The outcome {name!r} needs a `landmark`: the end of the days of the view {view!r}, in the unit "
                f"of {outcome.time!r}. Only patients still at risk then are scored."
            )
