"""init, demo, run, assign and load."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import graphpheno
from graphpheno.cli.options import GRAPH, Replace
lazy from graphpheno.study.demo import write_demo

app = Typer()

StudyFile = Annotated[Path, Argument(help="The study's TOML file.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers then do the fits.")]
RunGraph = Annotated[str | None, Option(help=f"{GRAPH} By default, a file in the results.")]


@app.command()
def init(
    folder: Annotated[Path, Argument(help="The folder of your tables, or of OMOP, FHIR or MIMIC-IV files.")],
    out: Annotated[Path | None, Option(help="The file to write: FOLDER/study.toml.")] = None,
    encoding: Annotated[str | None, Option(help="That of the text files, if it is not UTF-8.")] = None,
) -> None:
    """Draft a study file from the tables in a folder."""
    study = graphpheno.init_study(folder, out, encoding=encoding)
    print(f"Wrote {study}. Check its guesses, then: graphpheno run {shlex.quote(str(study))} --out results")


@app.command()
def demo(
    name: Annotated[
        str, Argument(help="The cohort to simulate: inpatients, nutrition, ages, profiles or births.")
    ] = "inpatients",
    out: Annotated[Path | None, Option(help="The folder for its files and results: graphpheno-demo[-NAME].")] = None,
    graph: RunGraph = None,
    scheduler: Scheduler = None,
) -> None:
    """Simulate a cohort and run its study."""
    out = out or Path("graphpheno-demo" if name == "inpatients" else f"graphpheno-demo-{name}")
    study = write_demo(name, out / "simulated")
    run(study, out, graph, scheduler=scheduler)
    print(f"Study:   {study}")


@app.command()
def run(
    study: StudyFile,
    out: Annotated[Path, Option(help="The folder for the results.")],
    graph: RunGraph = None,
    seed: Annotated[int | None, Option(min=0, max=2**31 - 1, help="In place of the study's.")] = None,
    replace: Replace = False,
    scheduler: Scheduler = None,
) -> None:
    """Load a study's tables, find phenotypes and score outcomes."""
    with graphpheno.cluster(scheduler) if scheduler else nullcontext():
        results = graphpheno.run_study(study, out, graph=graph, seed=seed, replace=replace)
    with results.cohort.graph:
        print(graphpheno.summary(results))
    print(f"\nReport:  {out / 'shareable' / 'report.html'}")
    print(f"Tables:  beside it, with small counts hidden; exact, and for each patient, in {out / 'private'}")
    print(f"Graph:   {results.cohort.graph.location}")


@app.command()
def assign(
    results: Annotated[Path, Argument(metavar="DIR", help="The folder of a run's results.")],
    study: Annotated[Path, Argument(help="A study file that names the new patients' tables.")],
    out: Annotated[Path, Option(help="The CSV file to write.")],
    graph: Annotated[str | None, Option(help="Where the run's graph is now, if it has moved.")] = None,
) -> None:
    """Give new patients the phenotypes and risks of a run."""
    assignment = graphpheno.assign_study(results, study, graph=graph)
    assignment.write(out)
    print(f"{assignment.audit}\n{assignment}.\nTable: {out}")


@app.command()
def load(study: StudyFile, graph: Annotated[str, Option(help=GRAPH)], replace: Replace = False) -> None:
    """Only load a study's tables into a graph."""
    audit = graphpheno.load_study(study, graph, replace=replace)
    print(audit)
    for (table, reason), lines in audit.set_aside.groupby(["table", "reason"])["line"]:
        first = ", ".join(each if isinstance(each, str) else f"line {each}" for each in lines[:5])
        print(f"Set aside in {table} ({reason}): {first}{', ...' * (len(lines) > 5)}")
