"""A study file: a thin layer over the Python API."""
