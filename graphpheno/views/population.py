"""Everyone in a graph as a study sees them: with derived columns, and only the events that may be features."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BeforeValidator, PositiveInt

from graphpheno.errors import InputError
from graphpheno.graph import schema
from graphpheno.graph.columns import plain_name
from graphpheno.graph.graph import Graph
from graphpheno.graph.numbering import positions
from graphpheno.graph.schema import KEY
from graphpheno.settings import Settings
from graphpheno.views.codes import Codes
from graphpheno.views.growth import ZScore
from graphpheno.views.measures import Which, keys_of, summarised
from graphpheno.views.scores import ScoreName, score
from graphpheno.views.sql import evaluate


class Score(Settings):
    score: ScoreName


class Measured(Settings):
    measure: str
    rule: Which


def _as_rule(given: object) -> object:
    """Tell the kind of a table of keys by any one of them, so that an error is about that kind."""
    kinds = [kind for kind in (ZScore, Measured) if isinstance(given, dict) and given.keys() & kind.model_fields.keys()]
    return kinds[0](**cast("dict", given)) if kinds else given


Rule = Annotated[str | Score | Measured | ZScore, BeforeValidator(_as_rule)]
Derived = Mapping[str, Rule]


class CohortSettings(Settings):
    where: str | None = None
    has_diagnosis: Sequence[str] = ()
    look_back: PositiveInt | None = None
    keep_undated: bool = False
    derived: dict[str, Rule] = {}

    def is_needed(self, column: str, uses: Sequence[str]) -> bool:
        return any(mentions(text, column) for text in [*uses, *self.needed_for(uses).derived.values()])

    def needed_for(self, uses: Sequence[str]) -> CohortSettings:
        """With only the derived columns that go into `uses`, which are names or expressions."""
        kept: dict[str, Rule] = {}
        for name, rule in reversed(self.derived.items()):
            if any(mentions(text, name) for text in [*uses, *kept.values()]):
                kept[name] = rule
        return self.model_copy(update={"derived": dict(reversed(kept.items()))})


@dataclass(frozen=True, eq=False)
class Population:
    graph: Graph
    settings: CohortSettings
    excluded: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by table, the codes to do without
    _codes: dict[str, Codes] = field(default_factory=dict)  # as read, before any are excluded
    _without: dict[str, Population] = field(default_factory=dict)
    cut: dict[str, int] = field(default_factory=dict)  # by what they are, the events that fell outside the window

    @cached_property
    def roles(self) -> pd.DataFrame:
        """By id, in sorted order: person, time_zero."""
        table = self.graph.read(schema.PATIENT, [KEY, "person", "time_zero"]).sort_by(KEY)
        return table.to_pandas(date_as_object=False).set_index(KEY).rename_axis("id")

    @cached_property
    def columns(self) -> pd.DataFrame:
        """By id: the user's columns, then the derived ones, each of which may use those before it."""
        table = self.graph.patients()
        for name, rule in self.settings.derived.items():
            if plain_name(name) in map(plain_name, table.columns):
                raise InputError(f"The derived column {name!r} has the name of a patient column. Choose another.")
            table[name] = self._derived(rule, table)
        return table

    def _derived(self, rule: Rule, table: pd.DataFrame) -> object:
        if isinstance(rule, Score):
            return score(rule.score, self.codes("diagnoses"))
        if isinstance(rule, Measured):
            return self.measured([rule.measure], rule.rule).iloc[:, 0]
        return evaluate(rule, table) if isinstance(rule, str) else rule.of_patients(table)

    def without(self, codes: Mapping[str, Sequence[str]]) -> Population:
        """Each is made once, as its derived columns must be worked out again."""
        return self._without.setdefault(repr(codes), replace(self, excluded=codes))

    @property
    def has_time_zero(self) -> bool:
        return bool(self.roles["time_zero"].notna().any())

    def made_from(self, column: str, measured_only: bool = False) -> set[str]:
        """The plain names of `column` and of all that go into it; with `measured_only`, but a z-score's age and sex."""
        sources = {name: {name} for name in map(plain_name, self.columns)}
        for name, rule in self.settings.derived.items():
            if isinstance(rule, Measured):
                sources[plain_name(name)].add(plain_name(rule.measure))
            for other in list(sources):
                if mentions(rule.of if measured_only and isinstance(rule, ZScore) else rule, other):
                    sources[plain_name(name)] |= sources[other]
        return sources.get(plain_name(column), {plain_name(column)})  # a measure is made from itself

    def codes(self, table: str) -> Codes:
        if table not in self._codes:
            self._require(table)
            self._codes[table] = Codes.read(self.graph, table, self.roles.index, self.events(table))
        return self._codes[table].without(self.excluded[table]) if table in self.excluded else self._codes[table]

    def measured(self, names: Sequence[str], which: Which) -> pd.DataFrame:
        """By id, a column for each of those measures."""
        self._require("measurements")
        keys = keys_of(self.graph, names)
        events = self.events(
            "measurements", ["date", "hour", "value"], f"results of {', '.join(names)}", target=list(keys)
        )
        return summarised(events, which, keys, self.roles.index)

    def _require(self, table: str) -> None:
        if not self.graph.node(schema.SOURCE, table):
            raise InputError(f"There are no {table}. Add [{table}] to the study, or load them.")

    def events(self, table: str, more: Sequence[str] = (), what: str = "", **where: list[str]) -> pa.Table:
        """Source, target and `more` of the events that may be features."""
        has, look_back = schema.EVENTS[table], self.settings.look_back
        if not self.has_time_zero:
            if look_back:
                raise InputError("`look_back` counts from time zero. Name its column as `time_zero` in [patients].")
            return self.graph.read(has, ["source", "target", *more], **where)
        events = self.graph.read(has, ["source", "target", *dict.fromkeys(["date", *more])], **where)
        zero = self.roles["time_zero"].to_numpy()[positions(events["source"], self.roles.index)]
        before = (zero - events["date"].to_numpy()) / np.timedelta64(1, "D")
        is_undated = events["date"].is_null().to_numpy()
        if is_undated.any() and not self.settings.keep_undated:
            raise InputError(
                f"{is_undated.sum():,} {table} have no date, so they may lie after time zero. Give [{table}] a `date` "
                "for every row or, if they were known by then, set `keep_undated = true` in [cohort]."
            )
        is_kept = is_undated | ((before >= 0) & (before <= (look_back or np.inf)))
        self.cut[what or table] = int((~is_kept).sum())
        return events.filter(is_kept)


def mentions(rule: Rule, column: str) -> bool:
    if isinstance(rule, ZScore):
        return plain_name(column) in map(plain_name, (rule.of, rule.at, rule.sex or ""))
    return isinstance(rule, str) and bool(re.search(rf"(?<!\w){re.escape(plain_name(column))}(?!\w)", plain_name(rule)))
