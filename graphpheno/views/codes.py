"""Which patient has which code, at any level of the hierarchy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from graphpheno.errors import InputError, suggest
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph
from graphpheno.graph.schema import KEY
from graphpheno.loading.codes import code_system


@dataclass(frozen=True)
class Codes:
    """The diagnoses or the drugs of a graph. Codes are in the order of their keys."""

    table: str
    nodes: pd.DataFrame
    parents: np.ndarray  # by position; -1 at the top
    held: sparse.csr_array  # patients x codes, as recorded

    @classmethod
    def read(cls, graph: Graph, table: str, ids: pd.Index) -> "Codes":
        has, is_a = schema.CODED[table]
        nodes = graph.read(has.target).sort_by(KEY)
        if not len(nodes):
            raise InputError(f"{graph.location} holds no {table}. Add [{table}] to the study, or load them.")
        links, events = graph.read(is_a), graph.read(has, ["source", "target"])
        parents = np.full(len(nodes), -1)
        parents[positions(links["source"], nodes[KEY])] = positions(links["target"], nodes[KEY])
        rows, columns = positions(events["source"], pa.array(ids)), positions(events["target"], nodes[KEY])
        held = _membership(rows[rows >= 0], columns[rows >= 0], (len(ids), len(nodes)))
        return cls(table, nodes.to_pandas(types_mapper={schema.WHOLE: pd.Int64Dtype()}.get), parents, held)

    @cached_property
    def lineage(self) -> sparse.csr_array:
        """codes x codes: each code with itself and all its ancestors."""
        own = above = np.arange(len(self.parents))
        pairs = []
        while len(own):
            pairs.append((own, above))
            above = self.parents[above]
            own, above = own[above >= 0], above[above >= 0]
        rows, columns = map(np.concatenate, zip(*pairs, strict=True))
        return _membership(rows, columns, (len(self.parents),) * 2)

    def at_levels(self, levels: Sequence[str | int]) -> sparse.csr_array:
        """patients x codes, with each code replaced by those above it, or itself, that are at `levels`."""
        known = self.nodes["level"].astype("str")
        for level in map(str, levels):
            if not (known == level).any():
                raise InputError(
                    f"No {self.table} code is at level {level!r}. {suggest(level, sorted(known.dropna().unique()))}"
                )
        is_wanted = known.isin(list(map(str, levels))).to_numpy(float)
        return sparse.csr_array(self.held @ (self.lineage @ sparse.diags_array(is_wanted)) > 0)

    def under(self, codes: Sequence[str]) -> np.ndarray:
        """For each code, whether it is one of `codes` or lies beneath one."""
        is_named = np.zeros(len(self.nodes), dtype=bool)
        for text in codes:
            is_named |= self._named(text)
        return self.lineage @ is_named > 0

    def titles(self) -> list[str]:
        """Words for each code. One with no title borrows that of the commonest code beneath it."""
        code, name = self.nodes["code"].to_numpy(object), self.nodes["name"].to_numpy(object)
        is_titled = code != name
        holders = sparse.diags_array(self.held.sum(axis=0) * is_titled.astype(float)) @ self.lineage
        example, has_example = holders.argmax(axis=0), holders.sum(axis=0) > 0
        return [
            f"{code[i]} {name[i]}"
            if is_titled[i]
            else f"{code[i]} (e.g. {name[example[i]]})"
            if has_example[i]
            else code[i]
            for i in range(len(code))
        ]

    def _named(self, text: str) -> np.ndarray:
        """The nodes that a code, block or chapter means, however it is spelt."""
        is_named = (self.nodes["code"] == text.strip().upper()).to_numpy(copy=True)
        is_well_formed = is_named.any()
        for system in self.nodes["system"].unique():
            if code := code_system(system).normalise(text.strip()):
                is_well_formed = True
                is_named |= (self.nodes["system"] == system) & (self.nodes["code"] == code)
        if not is_well_formed:
            raise InputError(
                f"{text!r} is not a code of the {self.table} in the graph, nor a block or chapter of them."
            )
        return is_named


def positions(keys: pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Where each key stands in `among`; -1 if it does not."""
    return pc.index_in(keys, among.cast(keys.type)).fill_null(-1).to_numpy()


def _membership(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape).astype(np.float32)
