"""The user's list of codes and names: titles for the codes, and codes for rows that have only a name."""

from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.columns import plain_name
from graphpheno.graph.schema import key_of
from graphpheno.loading.codes import CodeSystem
from graphpheno.loading.reading import read_table
from graphpheno.loading.sources import Dictionary

VOCABULARY = "vocabulary_id"  # Athena's concepts are of many systems, and A10 is a code of several
ROUTE = r";.*"  # which Athena puts after the name of an ATC code


@dataclass(frozen=True)
class Entries:
    titles: dict[str, str] = field(default_factory=dict)  # by key
    keys: dict[str, str] = field(default_factory=dict)  # by plain name
    unclear: frozenset[str] = frozenset()  # plain names that have several codes

    @classmethod
    def read(cls, source: Dictionary, system: CodeSystem, kind: str) -> Self:
        table = read_table(source, f"{kind}.dictionary", source.code)
        rows = pd.DataFrame({"code": table.column(source.code), "name": table.column(source.name)})
        if VOCABULARY in map(plain_name, table.cells):
            rows = rows[table.column(VOCABULARY).str.lower() == system.name.lower()]
        rows = rows[(rows != "").all(axis=1)].drop_duplicates()
        rows = rows.assign(code=rows["code"].map(system.split)).explode("code", ignore_index=True)
        codes = rows["code"].map(system.normalise).dropna()
        if codes.empty and len(table.cells):
            raise InputError(f"{table.label} has no {system.name} code with a name. Check `code` and `name` there.")
        rows = rows.loc[codes.index].assign(key=[key_of(system.name, code) for code in codes])
        rows["plain"] = rows["name"].str.replace(ROUTE, "", regex=True).map(plain_name)
        pairs = rows.sort_values("name").drop_duplicates(["key", "plain"])
        titled, is_unclear = pairs.drop_duplicates("key", keep=False), pairs.duplicated("plain", keep=False)
        return cls(
            dict(titled[["key", "name"]].to_numpy()),
            dict(pairs.loc[~is_unclear, ["plain", "key"]].to_numpy()),
            frozenset(pairs.loc[is_unclear, "plain"]),
        )
