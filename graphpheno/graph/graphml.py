"""Write GraphML a column at a time. networkx needs minutes for millions of edges; igraph loses types and gaps."""

from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pyarrow as pa
import pyarrow.compute as pc

from graphpheno.graph import schema
from graphpheno.graph.numbering import numbered
from graphpheno.graph.schema import Kind, Node

KIND = "gp_kind"  # the attribute that holds a node's label or an edge's type
ROWS_A_WRITE = 100_000
TYPE_NAMES = {schema.WHOLE: "long", schema.NUMBER: "double", schema.FLAG: "boolean"}
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;", r"[\x00-\x08\v\f\x0e-\x1f\x{fffe}\x{ffff}]": "\ufffd"}


def write_graphml(tables: Sequence[tuple[Kind, pa.Table]], file: Path) -> None:
    parts = list(numbered(iter(tables)))
    types: dict[tuple[str, str], str] = {("node", KIND): "string", ("edge", KIND): "string"}
    for kind, _, properties in parts:
        for field in properties.schema:
            key, own = (_element(kind), field.name), TYPE_NAMES.get(field.type, "string")
            types[key] = own if types.get(key, own) == own else "string"  # a name has one type for all nodes
    ids = {key: f"d{position}" for position, key in enumerate(types)}
    with file.open("w", encoding="utf-8", newline="") as out:
        out.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for (element, name), own in types.items():
            out.write(
                f'<key id="{ids[element, name]}" for="{element}" attr.name={quoteattr(name)} attr.type="{own}"/>\n'
            )
        out.write('<graph edgedefault="directed">\n')
        for kind, numbers, properties in parts:
            element, label = _element(kind), kind.label if isinstance(kind, Node) else kind.type
            for start in range(0, len(properties), ROWS_A_WRITE):
                ends = [_text(pa.array(each[start : start + ROWS_A_WRITE])) for each in numbers]
                cells = (
                    ['<node id="n', *ends]
                    if element == "node"
                    else ['<edge source="n', ends[0], '" target="n', ends[1]]
                )
                cells.append(f'"><data key="{ids[element, KIND]}">{label}</data>')
                for name in properties.column_names:
                    values = _text(properties[name].slice(start, ROWS_A_WRITE))
                    cells.append(
                        pc.binary_join_element_wise(f'<data key="{ids[element, name]}">', values, "</data>", "")
                    )
                out.writelines(
                    pc.binary_join_element_wise(*cells, f"</{element}>\n", "", null_handling="skip").to_pylist()
                )
        out.write("</graph>\n</graphml>\n")


def _element(kind: Kind) -> str:
    return "node" if isinstance(kind, Node) else "edge"


def _text(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if values.type == schema.WHOLES:
        return pc.binary_join(values.cast(pa.list_(schema.TEXT)), " ")
    for pattern, replacement in ESCAPES.items() if values.type == schema.TEXT else ():
        values = pc.replace_substring_regex(values, pattern, replacement)
    return values.cast(schema.TEXT)
