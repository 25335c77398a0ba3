"""The files of the page: those in Browser's jar, with our guide, style and queries."""

import json
from pathlib import Path
from zipfile import ZipFile

from graphpheno.browser.guide import guide
from graphpheno.files import shipped
from graphpheno.graph.local.jars import class_path
from graphpheno.graph.queries.library import queries

BROWSER_JARS = Path(__file__).with_name("jars.txt")
FOLDER, INDEX = "browser/", "/browser/index.html"


def pages() -> dict[str, bytes]:
    """By path."""
    with ZipFile(class_path(BROWSER_JARS)[0]) as jar:
        found = {f"/{name}": jar.read(name) for name in jar.namelist() if name.startswith(FOLDER)}
    given = {
        "style": json.loads((shipped("cypher") / "browser/style.json").read_bytes()),
        "queries": [each.text for each in queries().values()],
    }
    text = json.dumps(given).replace("<", r"\u003c")
    setup = f'<script id="graphpheno" type="application/json">{text}</script><script src="/setup.js"></script>'
    return found | {
        INDEX: found[INDEX].replace(b"</head>", f"{setup}</head>".encode()),
        "/setup.js": Path(__file__).with_name("setup.js").read_bytes(),
        "/guide.html": guide().encode(),
    }
