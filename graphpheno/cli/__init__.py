"""The command line. Commands import what they need when they run, so that --help is quick."""

import io
import sys
import warnings

from graphpheno.cli.commands import app
from graphpheno.errors import GraphphenoError


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that lacks a letter must not end the run
    try:
        app()
    except (GraphphenoError, OSError) as error:
        sys.exit(f"Error: {error}")
