"""The nodes of the codes in use and of all their ancestors."""

import json
from itertools import pairwise

import pandas as pd

from graphpheno.graph.schema import KEY, key_of
from graphpheno.loading.codes import code_system


def hierarchy(codes: pd.DataFrame, titles: dict[str, str]) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """Nodes, IS_A links, and how many codes their edition does not list. `titles` go before the file's names."""
    nodes: dict[str, dict[str, object]] = {}
    parents: dict[str, str] = {}
    unlisted = 0
    for key, given_name in zip(codes["key"], codes["name"].fillna(""), strict=True):
        system_name, code = json.loads(key)
        system = code_system(system_name)
        lineage = system.lineage(code)
        keys = [key_of(system_name, concept.code) for concept in lineage]
        for each, (own_code, title, level) in zip(keys, lineage, strict=True):
            name = title or titles.get(each) or own_code
            nodes.setdefault(each, {KEY: each, "name": name, "system": system_name, "code": own_code, "level": level})
        parents.update(pairwise(keys))
        if given_name and key not in titles and system.takes_name(lineage[0]):
            nodes[key]["name"] = given_name
        unlisted += not system.lists(code)
    links = pd.DataFrame(parents.items(), columns=["source", "target"])
    return pd.DataFrame(nodes.values(), dtype=object), links, unlisted
