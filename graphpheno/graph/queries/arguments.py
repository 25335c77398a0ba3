"""The values of a named query's parameters: typed, completed from the graph, and checked against it."""

from collections.abc import Mapping
from numbers import Integral

from graphpheno.errors import InputError, suggest
from graphpheno.graph.queries.library import Parameter, Query, kind_of
lazy from graphpheno.graph.bolt import Bolt

# What a parameter may be, given those before it. `other_view` is a `view`, of `other_run`, and so on.
CHOICES = {
    "run": "MATCH (x:Run) RETURN x.name",
    "view": "MATCH (r:Run)-[:USED]->(x) WHERE r.name = coalesce($run, r.name) RETURN x.name",
    "method": "MATCH (x:Phenotype {run: $run, view: $view}) RETURN x.method",
    "phenotype": "MATCH (x:Phenotype {run: $run, view: $view, method: $method}) RETURN x.phenotype",
    "outcome": "MATCH (:Run {name: $run})-[:SCORED]->(x) RETURN x.name",
    "diagnosis": "MATCH (x:Diagnosis) RETURN x.code",
    "drug": "MATCH (x:Drug) RETURN x.code",
}
OWN_EDGES = """MATCH (r:Run)-[used:USED]->(v:View {name: $view})
WHERE r.name = coalesce($run, r.name) AND v.neighbours > 0
  AND used.fingerprint = coalesce(v.fingerprint, used.fingerprint)
RETURN 1"""
IMPLIED = ("run", "view", "method", "outcome")  # these may be left out if the graph has just one
LEVELS = {"level": ["subcategory", "category", "block", "chapter"], "drug_level": ["1", "2", "3", "4", "5"]}


def complete(query: Query, given: Mapping[str, object], bolt: Bolt) -> dict[str, object]:
    names = [each.name for each in query.parameters]
    for name in given.keys() - names:
        raise InputError(f"{query.name} has no parameter {name!r}. {suggest(name, names)}")
    others = [each.name for each in query.parameters if each.same_as]
    if others and all(given.get(name) is None for name in others):
        raise InputError(f"{query.name} needs something to compare with: {' or '.join(others)}.")
    values: dict[str, object] = {}
    for each in query.parameters:
        value = given.get(each.name, values[each.same_as] if each.same_as else each.default)
        values[each.name] = _implied(query, each, values, bolt) if value is None else _typed(each, value)
    return values


def check(cypher: str, values: Mapping[str, object], bolt: Bolt) -> None:
    """For when nothing was found: a slip of the pen must not pass for an empty answer."""
    _check_names(values, bolt)
    if "SIMILAR_TO" in cypher and not bolt.run(OWN_EDGES, view=values["view"], run=values.get("run")):
        raise InputError(
            f"The graph lacks the similarity edges of {values['view']!r}. A fused view has none. "
            "If a later run replaced them, run the study again."
        )


def _check_names(values: Mapping[str, object], bolt: Bolt) -> None:
    for name, value in values.items():
        kind = kind_of(name)
        if kind == "id" and not bolt.run("MATCH (p:Patient {id: $id}) RETURN 1", id=value):
            raise InputError(f"The graph has no patient {value!r}.")
        if kind in CHOICES and value not in (choices := _choices(kind, name, values, bolt)):
            raise InputError(f"The graph has no {kind} {value!r} for ${name}. {suggest(str(value), choices)}")


def _implied(query: Query, parameter: Parameter, values: Mapping[str, object], bolt: Bolt) -> str:
    name = parameter.name
    choices = _choices(name, name, values, bolt) if name in IMPLIED else []
    if len(choices) == 1:
        return choices[0]
    _check_names(values, bolt)
    hint = suggest("", choices) if name in IMPLIED else ""
    raise InputError(f"{query.name} needs the parameter {name}: {parameter.meaning}. {hint}".strip())


def _choices(kind: str, name: str, values: Mapping[str, object], bolt: Bolt) -> list[str]:
    prefix = name.removesuffix(kind)
    scope = {each: values.get(prefix + each) for each in ("run", "view", "method")}
    return sorted({choice for [choice] in bolt.run(CHOICES[kind], write=False, **scope) if choice is not None})


def _typed(parameter: Parameter, value: object) -> str | int:
    """Ids and codes are text, even where they look like numbers."""
    if str(value) not in (levels := LEVELS.get(parameter.name, [str(value)])):
        raise InputError(f"There is no {parameter.name} {value!r}. {suggest(str(value), levels)}")
    if not isinstance(parameter.default, int):
        if not isinstance(value, str | Integral):
            raise InputError(f"The parameter {parameter.name} takes text, and {value!r} is none. Put it in quotes.")
        return str(value)
    if not str(value).isdecimal():
        raise InputError(f"The parameter {parameter.name} takes a whole number ({parameter.meaning}), not {value!r}.")
    return int(str(value))
