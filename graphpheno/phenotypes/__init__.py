"""A method's result on a view, with ids and names."""

from graphpheno.phenotypes.phenotyping import Phenotyping, find_phenotypes, make_method

__all__ = ["Phenotyping", "find_phenotypes", "make_method"]
