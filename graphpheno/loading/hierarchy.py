"""The nodes of the codes in use and of all their ancestors."""

import json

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
        below = None
        for own_code, title, level in lineage:
            each = key_of(system_name, own_code)
            parents |= {below: each} if below else {}
            if each in nodes:  # and so are all above it
                break
            name, below = title or titles.get(each) or own_code, each
            nodes[each] = {KEY: each, "name": name, "system": system_name, "code": own_code, "level": level}
        if given_name and key not in titles and system.takes_name(lineage[0]):
            nodes[key]["name"] = given_name
        unlisted += not system.lists(code)
    links = pd.DataFrame(parents.items(), columns=["source", "target"])
    return pd.DataFrame(nodes.values(), dtype=object), links, unlisted
