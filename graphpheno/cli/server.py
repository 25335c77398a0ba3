"""The `neo4j` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import graphpheno
lazy from graphpheno.browser.pages import BROWSER_JARS
lazy from graphpheno.graph.local.jars import FOLDER_VARIABLE, SERVER_JARS, save_jars

app = Typer(help="Run a Neo4j server on this machine.", no_args_is_help=True, rich_markup_mode=None)

Home = Annotated[Path | None, Option(help="The server's private folder. By default, one in your user data.")]


@app.command()
def start(home: Home = None) -> None:
    """Start the server, and print its URI."""
    print(graphpheno.LocalServer(home).start())


@app.command()
def stop(home: Home = None) -> None:
    """Stop the server. With no --home, also those that answer Cypher for .duckdb files."""
    mirrors = [] if home else [each for each in graphpheno.LocalServer.running() if each.ends_when_idle]
    stopped = [each for each in (graphpheno.LocalServer(home), *mirrors) if each.stop()]
    print("\n".join(f"Stopped Neo4j in {each.home}." for each in stopped) or "Neo4j is not running.")


@app.command()
def status(home: Home = None) -> None:
    """Show the servers that run. The exit status is 1 if there is none."""
    chosen = [graphpheno.LocalServer(home)] if home else graphpheno.LocalServer.running()
    running = [each for each in chosen if each.process()]
    print("\n".join(f"{each.uri} running in {each.home}" for each in running) or "Neo4j is not running.")
    raise Exit(0 if running else 1)


@app.command()
def jars(folder: Annotated[Path, Argument(help="Where to put them.")]) -> None:
    """Save Neo4j's jars in a folder, for a machine with no network."""
    for listed in (SERVER_JARS, BROWSER_JARS):
        save_jars(folder, listed)
    print(f"Saved. On the other machine, set {FOLDER_VARIABLE} to this folder.")
