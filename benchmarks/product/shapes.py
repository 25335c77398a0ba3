"""`graphpheno run` with its defaults, on two views and an outcome, for each awkward shape of data."""

import tempfile

from benchmarks.harness import command, heading, row
from benchmarks.product.cohorts import SHAPES, write_cohort


def report(sizes):
    heading("A default run, by the shape of the data", "Shape", "Patients", "Seconds", "Peak MB")
    for size in sizes:
        for shape in SHAPES:
            with tempfile.TemporaryDirectory() as folder:
                row(shape, size, *command("run", write_cohort(folder, size, shape), "--out", folder))
