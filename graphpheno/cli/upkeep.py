"""runs, drop, erase, copy and export."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, confirm

import graphpheno
from graphpheno.cli.answers import Format, render
from graphpheno.cli.options import GRAPH, GraphArgument, Replace

app = Typer()


@app.command()
def runs(graph: GraphArgument, format: Annotated[Format, Option(help="How to print them.")] = Format.table) -> None:
    """List the runs that a graph holds."""
    with graphpheno.open(graph) as chosen:
        sys.stdout.writelines(render([graphpheno.list_runs(chosen).reset_index()], format))


@app.command()
def drop(graph: GraphArgument, run: Annotated[str, Argument(help="The run's name.")]) -> None:
    """Delete a run from a graph. The patients and other runs stay."""
    with graphpheno.open(graph) as chosen:
        graphpheno.drop_run(chosen, run)
    print(f"Dropped the run {run!r}.")


@app.command()
def erase(graph: GraphArgument, ids: Annotated[list[str], Argument(metavar="ID...", help="Patients' ids.")]) -> None:
    """Erase patients from a graph for good, with everything derived from them."""
    count = f"{len(set(ids)):,} patient{'s' * (len(set(ids)) > 1)}"
    if sys.stdin.isatty():
        confirm(f"Erase {count} from {graph}? This cannot be undone.", abort=True)
    with graphpheno.open(graph) as chosen:
        affected = graphpheno.erase(chosen, ids)
    print(f"Erased {count}. Also take them out of your source files, results, copies and exports.")
    if affected:
        print(f"The fitted models of {', '.join(map(repr, affected))} went too. To assign new patients, run again.")


@app.command()
def copy(
    source: Annotated[str, Argument(metavar="FROM", help=GRAPH)],
    target: Annotated[str, Argument(metavar="TO", help=GRAPH)],
    replace: Replace = False,
) -> None:
    """Copy a graph from either store to either. This is also the backup."""
    with graphpheno.open(source) as one, graphpheno.open(target) as other:
        graphpheno.copy(one, other, replace=replace)
    print(f"Copied {source} to {target}.")


@app.command()
def export(
    graph: GraphArgument, out: Annotated[Path, Argument(help="A new folder for Parquet files, or a .graphml file.")]
) -> None:
    """Write a graph as Parquet or GraphML. The files hold patient data."""
    with graphpheno.open(graph) as chosen:
        graphpheno.export(chosen, out)
    print(f"Exported {graph} to {out}.")
