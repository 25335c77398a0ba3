"""demo, run, assign, load, query and copy."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import graphpheno
from graphpheno.cli import server
from graphpheno.cli.answers import Format, parse_parameters, render

app = Typer(
    help="Reproducible patient phenotypes, kept in a graph that you query in Cypher.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print patients' data among the local variables
    rich_markup_mode=None,
)
app.add_typer(server.app, name="neo4j")

GRAPH = "A .duckdb file or a Neo4j URI."
StudyFile = Annotated[Path, Argument(help="The study's TOML file.")]
Replace = Annotated[bool, Option("--replace", help="Delete another dataset that the graph holds, with its runs.")]


@app.command()
def demo(
    name: Annotated[str, Argument(help="The cohort to simulate.")] = "inpatients",
    out: Annotated[Path, Option(help="The folder for its files and results.")] = Path("graphpheno-demo"),
) -> None:
    """Simulate a cohort and run its study."""
    from graphpheno.study.demo import write_demo

    study = write_demo(name, out / "simulated")
    run(study, out)
    print(f"Study:   {study}")


@app.command()
def run(
    study: StudyFile,
    out: Annotated[Path, Option(help="The folder for the results.")],
    graph: Annotated[str | None, Option(help=f"{GRAPH} By default, a file in the results.")] = None,
    seed: Annotated[int | None, Option(min=0, max=2**31 - 1, help="In place of the study's.")] = None,
    replace: Replace = False,
) -> None:
    """Load a study's tables, find phenotypes and score outcomes."""
    with graphpheno.open(graph) if graph else nullcontext() as chosen:
        results = graphpheno.run_study(study, out, graph=chosen, seed=seed, replace=replace)
    print(graphpheno.summary(results))
    print(f"\nTables:  {out / 'shareable'}, and for each patient {out / 'private'}")
    print(f"Graph:   {results.cohort.graph.location}")


@app.command()
def assign(
    results: Annotated[Path, Argument(metavar="DIR", help="The folder of a run's results.")],
    study: Annotated[Path, Argument(help="A study file that names the new patients' tables.")],
    out: Annotated[Path, Option(help="The CSV file to write.")],
    graph: Annotated[str | None, Option(help="Where the run's graph is now, if it has moved.")] = None,
) -> None:
    """Give new patients the phenotypes and risks of a run."""
    with graphpheno.open(graph) if graph else nullcontext() as chosen:
        assignment = graphpheno.assign_study(results, study, graph=chosen)
    assignment.write(out)
    print(f"{assignment.audit}\n{assignment}.\nTable: {out}")


@app.command()
def load(study: StudyFile, graph: Annotated[str, Option(help=GRAPH)], replace: Replace = False) -> None:
    """Only load a study's tables into a graph."""
    with graphpheno.open(graph) as chosen:
        audit = graphpheno.load_study(study, chosen, replace=replace)
    print(audit)
    for (table, reason), lines in audit.set_aside.groupby(["table", "reason"])["line"]:
        print(f"Set aside in {table} ({reason}): line {', '.join(map(str, lines[:10]))}{', ...' * (len(lines) > 10)}")


@app.command()
def query(
    graph: Annotated[str, Argument(help=GRAPH)],
    cypher: Annotated[str, Argument(help="The query.")],
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="A value for $NAME.")] = None,
    format: Annotated[Format, Option(help="How to print the rows.")] = Format.table,
    write: Annotated[bool, Option("--write", help="Let the query change a Neo4j graph.")] = False,
) -> None:
    """Answer Cypher about a graph."""
    parameters = parse_parameters(param or [])
    with graphpheno.open(graph) as chosen:
        print(render(chosen.query(cypher, parameters, write=write), format), end="")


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
