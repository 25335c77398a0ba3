"""Independent work, spread over this machine's cores or over a Dask cluster."""

from graphpheno.parallel.spreading import blocks, run_each, run_one

__all__ = ["blocks", "run_each", "run_one"]
