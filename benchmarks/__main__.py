"""python -m benchmarks [NAME ...] runs the named benchmarks, or all, and prints Markdown tables."""

import os
import sys

# These pin BLAS to a slow, portable kernel, which no user runs. They must go before NumPy is imported.
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)

if __name__ == "__main__":
    from functools import partial

    from benchmarks import (
        agreement,
        clusterers,
        communities,
        forests,
        gds,
        known_answers,
        loading,
        national,
        planted,
        queries,
        reports,
        routes,
        similarity,
    )
    from benchmarks.harness import report

    jobs = similarity.JOBS | communities.JOBS | clusterers.JOBS | forests.JOBS
    benchmarks = {name: partial(report, job) for name, job in jobs.items()} | {
        "gds": gds.report,
        "loading": loading.report,
        "routes": routes.report,
        "queries": queries.report,
        "national": national.report,
        "deficits": national.report_deficits,
        "reports": reports.report,
        "planted": planted.report,
        "seeds": agreement.report,
        "coverage": known_answers.report_coverage,
        "verdicts": known_answers.report_verdicts,
        "recovery": known_answers.report_recovery,
    }
    if not set(sys.argv[1:]) <= benchmarks.keys():
        sys.exit(f"Choose from: {', '.join(benchmarks)}")
    for name in sys.argv[1:] or benchmarks:
        benchmarks[name]()
