"""The command line. Its heavy imports are lazy, so that --help is quick."""

import atexit
import gc
import io
import sys
import warnings

from typer import Typer

from graphpheno.cli import querying, server, studies, upkeep
from graphpheno.errors import GraphphenoError

app = Typer(
    help="Reproducible patient phenotypes, kept in a graph that you query in Cypher.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print patients' data among the local variables
    rich_markup_mode=None,
)
for commands in (studies, querying, upkeep):
    app.add_typer(commands.app)
app.add_typer(server.app, name="neo4j")


def main() -> None:
    gc.set_threshold(100_000)  # looking for garbage among the libraries' objects takes a second, and more at the end
    atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that lacks a letter must not end the run
    try:
        app()
    except (GraphphenoError, OSError) as error:
        sys.exit(f"Error: {error}")
