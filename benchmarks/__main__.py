"""python -m benchmarks [NAME ...] runs the named benchmarks or groups of them, or all, and prints Markdown tables."""

import argparse
import os
from functools import partial

# These pin BLAS to a slow, portable kernel, which no user runs. They must go before NumPy is imported.
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)


def groups(sizes, stores):
    from benchmarks.peers import clusterers, communities, forests, gds, similarity
    from benchmarks.product import budgets, calls, commands, loading, national, reports, shapes
    from benchmarks.truth import agreement, known_answers, planted

    jobs = similarity.JOBS | communities.JOBS | clusterers.JOBS | forests.JOBS
    return {
        "peers": {name: job.report for name, job in jobs.items()} | {"gds": gds.report},
        "product": {
            "budgets": budgets.report,
            "national": national.report,
            "commands": partial(commands.report, sizes, stores),
            "graph-calls": partial(calls.report_graph, sizes, stores),
            "computing-calls": partial(calls.report_computing, sizes),
            "shapes": partial(shapes.report, sizes),
            "loading": loading.report,
            "reports": reports.report,
        },
        "truth": {
            "coverage": known_answers.report_coverage,
            "verdicts": known_answers.report_verdicts,
            "recovery": known_answers.report_recovery,
            "seeds": agreement.report,
            "planted": planted.report,
            "deficits": national.report_deficits,
        },
    }


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--patients", nargs="+", type=int, default=[1000, 100_000, 1_000_000])
    parser.add_argument("--stores", nargs="+", choices=["embedded", "neo4j"], default=["embedded", "neo4j"])
    given = parser.parse_args()
    grouped = groups(given.patients, given.stores)
    chosen = {group: list(own.values()) for group, own in grouped.items()}
    chosen |= {name: [report] for own in grouped.values() for name, report in own.items()}
    if not set(given.names) <= chosen.keys():
        parser.error(f"Choose from: {', '.join(chosen)}")
    for name in given.names or grouped:
        for report in chosen[name]:
            report()


if __name__ == "__main__":
    main()
