"""Which patient has which code, at any level of the hierarchy."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from graphpheno.errors import InputError
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph
from graphpheno.graph.numbering import positions
from graphpheno.graph.schema import KEY
from graphpheno.loading.codes import GENERATION, code_system

Level = str | int | list[str | int] | None
SPAN = re.compile(r"([A-Z]?\d\w\w?)\s*-\s*([A-Z]?\d\w\w?)")


@dataclass(frozen=True)
class Codes:
    """The diagnoses or the drugs of a graph. Codes are in the order of their keys."""

    table: str
    nodes: pd.DataFrame
    parents: np.ndarray  # by position; -1 at the top
    held: sparse.csr_array  # patients x codes, as recorded

    @classmethod
    def read(cls, graph: Graph, table: str, ids: pd.Index, events: pa.Table) -> Codes:
        """`events` are the sources and targets of the relationships that count."""
        has, is_a = schema.CODED[table]
        nodes, links = graph.read(has.target).sort_by(KEY), graph.read(is_a)
        parents = np.full(len(nodes), -1)
        parents[positions(links["source"], nodes[KEY])] = positions(links["target"], nodes[KEY])
        rows, columns = positions(events["source"], ids), positions(events["target"], nodes[KEY])
        frame = nodes.to_pandas(types_mapper={schema.WHOLE: pd.Int64Dtype()}.get)
        return cls(table, frame, parents, _membership(rows, columns, (len(ids), len(nodes))))

    @cached_property
    def lineage(self) -> sparse.csr_array:
        """codes x codes: each code with itself and all its ancestors."""
        own = above = np.arange(len(self.parents))
        pairs = [(own, above)]
        while len(own):
            above = self.parents[above]
            own, above = own[above >= 0], above[above >= 0]
            pairs.append((own, above))
        rows, columns = map(np.concatenate, zip(*pairs, strict=True))
        return _membership(rows, columns, (len(self.parents),) * 2)

    def at(self, level: Level) -> sparse.csr_array:
        """patients x codes, with each code replaced by those above it, or itself, that are at `level`."""
        if level is None:
            return self.held
        own, levels = self.nodes["level"].astype("str"), list(map(str, np.atleast_1d(level)))
        counted = self.lineage.multiply(own.isin(levels).to_numpy())
        if "subcategory" in levels:  # I10 has none, and is a whole code
            counted += sparse.diags_array((own == "category").to_numpy(np.float32))
        return sparse.csr_array(self.held @ counted > 0)

    def under(self, codes: Sequence[str]) -> np.ndarray:
        """For each code, whether it is one of `codes` or lies beneath one."""
        is_named = np.zeros(len(self.nodes), dtype=bool)
        for text in codes if len(self.nodes) else ():
            is_named |= self._named(text.strip())
        return self.lineage @ is_named > 0

    def check(self, codes: Sequence[str]) -> None:
        """Refuse what means nothing here nor in the edition: a slip of the pen must not pass for a code nobody has."""
        systems = list(map(code_system, self.nodes["system"].unique()))
        for text in map(str.strip, codes if systems else ()):
            _, code = self._parted(text)
            span = SPAN.fullmatch(code.upper())
            is_listed = (
                span[1] <= span[2]
                if span
                else any((own := each.normalise(code)) and each.lists(own) for each in systems)
            )
            if not is_listed and not self._named(text).any():
                raise InputError(f"{text!r} is not a code of the {self.table}, nor a range or chapter of them.")

    def without(self, codes: Sequence[str]) -> Codes:
        return self._keeping(~self.under(codes))

    @cached_property
    def is_valid(self) -> np.ndarray:
        """For each code, whether its edition lists it."""
        pairs = zip(self.nodes["system"], self.nodes["code"], strict=True)
        return np.array([code_system(system).lists(code) for system, code in pairs], dtype=bool)

    def valid(self) -> Codes:
        return self._keeping(self.is_valid)

    def labels(self, used: np.ndarray) -> pd.Series:
        """Of the codes at those positions: the code, after its system where two have the same."""
        nodes = self.nodes.iloc[used]
        return nodes["code"].mask(nodes["code"].duplicated(keep=False), nodes["system"] + ":" + nodes["code"])

    def titles(self) -> np.ndarray:
        """Words for each code. One with no title borrows that of the commonest code beneath it."""
        code, name = self.nodes["code"].to_numpy(object), self.nodes["name"].to_numpy(object)
        if not (is_titled := code != name).any():
            return code
        holders = self.lineage.multiply((self.held.sum(axis=0) * is_titled)[:, None]).tocsc()
        borrowed = np.where(holders.sum(axis=0) > 0, code + " e.g. " + name[holders.argmax(axis=0)], code)
        return np.where(is_titled, code + " " + name, borrowed)

    def _keeping(self, is_kept: np.ndarray) -> Codes:
        held = sparse.csr_array(self.held.multiply(is_kept))
        held.eliminate_zeros()
        return replace(self, held=held)

    def _parted(self, text: str) -> tuple[pd.Series, str]:
        """Which nodes are of the system that stands before a colon, all if none does; and the rest of the text."""
        system, colon, code = text.partition(":")
        is_own = self.nodes["system"] == code_system(system).name if colon else False
        return (is_own, code.strip()) if np.any(is_own) else (self.nodes["system"].notna(), text)

    def _named(self, text: str) -> np.ndarray:
        """The nodes that a code, a range of categories or a chapter means, however it is spelt."""
        code, level, (is_allowed, bare) = self.nodes["code"], self.nodes["level"].astype("str"), self._parted(text)
        is_named = code == bare.upper()
        if span := SPAN.fullmatch(bare.upper()):
            is_named |= (level == "category") & code.between(span[1], span[2]) & (code.str.len() == len(span[1]))
        for system in () if span else self.nodes["system"].unique():
            own = code_system(system).normalise(bare)
            # An edition may not list 765.0 and yet have 765.01.
            is_below = (level == "subcategory") & code.str.startswith(own or "?")
            is_named |= (self.nodes["system"] == system) & ((code == own) | is_below)
        systems = self.nodes["system"][is_named & is_allowed]
        if systems.map(GENERATION).nunique() > 1:
            ways = " or ".join(f"'{system}:{bare}'" for system in sorted(systems.unique()))
            raise InputError(f"{text!r} means one thing in ICD-9 and another in ICD-10. Write {ways}.")
        return (is_named & is_allowed).to_numpy()


def _membership(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape).astype(np.float32)
