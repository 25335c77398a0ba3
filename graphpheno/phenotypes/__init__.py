"""A method's result on a view, with ids, names, profiles and checks."""

from graphpheno.phenotypes.checks import judge_view
from graphpheno.phenotypes.fitting import find_phenotypes, make_method, try_phenotypes
from graphpheno.phenotypes.phenotyping import Phenotyping

__all__ = ["Phenotyping", "find_phenotypes", "judge_view", "make_method", "try_phenotypes"]
