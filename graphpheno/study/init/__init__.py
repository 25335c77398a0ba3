"""A first study file, drafted from what a folder holds."""

from graphpheno.study.init.drafting import init_study

__all__ = ["init_study"]
