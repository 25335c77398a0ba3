"""query, queries and browser."""

import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import graphpheno
from graphpheno.cli.answers import Format, parse_parameters, render
from graphpheno.cli.options import GraphArgument
from graphpheno.graph.queries import library

app = Typer()


@app.command()
def query(
    graph: GraphArgument,
    cypher: Annotated[str, Argument(help="Cypher, a .cypher file, or a name that `graphpheno queries` lists.")],
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="A value for $NAME.")] = None,
    format: Annotated[Format, Option(help="How to print the rows.")] = Format.table,
    write: Annotated[bool, Option("--write", help="Let the query change a Neo4j graph.")] = False,
    profile: Annotated[bool, Option("--profile", help="Print the steps that Neo4j took, not the rows.")] = False,
) -> None:
    """Answer Cypher, or a named query, about a graph."""
    parameters = parse_parameters(param or [], as_text=library.is_name(cypher))
    if cypher.lower().endswith((".cypher", ".cql")):
        cypher = library.read_cypher(Path(cypher))
    with graphpheno.open(graph) as chosen:
        if profile:
            print(chosen.profile(cypher, parameters, write=write))
        else:
            sys.stdout.writelines(render(chosen.stream(cypher, parameters, write=write), format))


@app.command()
def queries(name: Annotated[str | None, Argument(help="The one to show in full.")] = None) -> None:
    """List the named queries, or show one's parameters and Cypher."""
    if name:
        print(library.named(name).text, end="")
        return
    width = max(map(len, library.queries()))
    for each in library.queries().values():
        print(f"{each.name:{width}}  {each.title}")


@app.command()
def browser(
    graph: GraphArgument,
    port: Annotated[int, Option(min=0, max=65535, help="The page's port. By default 7480, if that is free.")] = 0,
    open: Annotated[bool, Option(help="Open the page in your web browser.")] = True,
) -> None:
    """Explore a graph in Neo4j Browser, with colours and a guide, until Ctrl-C."""
    with suppress(KeyboardInterrupt), graphpheno.open(graph) as chosen, graphpheno.Browser(chosen, port) as page:
        print(f"{page}\nPress Ctrl-C to stop.", flush=True)
        if open:
            threading.Thread(target=webbrowser.open, args=[page.url], daemon=True).start()  # some wait for the window
        page.wait()
