"""The guide that Browser plays: a slide for each picture in cypher/browser/, and one for the library."""

import json
from html import escape

from graphpheno.files import shipped
from graphpheno.graph.queries.library import Query, kind_of, queries

FIRST_FIT = "MATCH (m:Model {kind: 'method'}) RETURN m.%s ORDER BY m.run, m.position"
EXAMPLES = {  # of the parameters that have no default. They are looked up after login: the page holds no data.
    **{name: FIRST_FIT % name for name in ("run", "view", "method")},
    "outcome": "MATCH (r:Run)-[:SCORED]->(o) RETURN o.name ORDER BY r.name, o.name",
    "phenotype": "RETURN '1'",
    "id": "MATCH (p:Patient) RETURN p.id",
    "diagnosis": "MATCH ()-[:HAS_DIAGNOSIS]->(d) RETURN d.code",
    "drug": "MATCH ()-[:TAKES]->(d) RETURN d.code",
    "text": "RETURN 'heart'",
}
HOW = "Click the query, then press the blue arrow beside the editor to run it. The picture appears above."
LIBRARY = (
    "The star in the sidebar holds graphpheno's named queries, whose answers are tables. They take parameters. "
    "Run this to set examples from your graph, then change any of them like so: :param id => '17'"
)


def pictures() -> list[Query]:
    return [Query.read(file) for file in sorted((shipped("cypher") / "browser").glob("*.cypher"))]


def guide() -> str:
    slides = [_slide(each.title, f"{each.description} {HOW}", each.text.split("\n", 2)[2]) for each in pictures()]
    slides.append(_slide("Questions with answers", LIBRARY, _set_parameters()))
    return f'<article class="guide"><carousel class="deck container-fluid">{"".join(slides)}</carousel></article>'


def _set_parameters() -> str:
    values = {}
    for each in (parameter for query in queries().values() for parameter in query.parameters):
        values[each.name] = (
            json.dumps(each.default) if each.default else f"head(COLLECT {{ {EXAMPLES[kind_of(each.name)]} LIMIT 1 }})"
        )
    returned = ",\n".join(f"  {value} AS {name}" for name, value in values.items())
    return f":param [{{{', '.join(values)}}}] => {{ RETURN\n{returned}\n}}"


def _slide(title: str, text: str, cypher: str) -> str:
    return (
        f'<slide class="row-fluid"><div class="col-sm-3"><h3>{escape(title)}</h3><p>{escape(text)}</p></div>'
        f'<div class="col-sm-9"><pre class="code runnable">{escape(cypher.strip())}</pre></div></slide>'
    )
