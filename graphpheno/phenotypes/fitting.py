"""Fit a method to a view."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from graphpheno.clustering import METHODS, Fused, Method
from graphpheno.clustering.checks.stability import seed_agreement, stability
from graphpheno.errors import InputError, reason_for, suggest
from graphpheno.phenotypes.phenotyping import Phenotyping
from graphpheno.progress import step
from graphpheno.views import View

RESAMPLES = 20


def make_method(name: str, seed: int = 0, **parameters: Any) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. {suggest(name, METHODS)}")
    method = METHODS[name]()
    for key in parameters.keys() - method.get_params().keys():
        raise InputError(f"{name} has no parameter {key!r}. {suggest(key, method.get_params())}")
    method.set_params(**{"random_state": seed, **parameters}).check_parameters()
    return method


def find_phenotypes(
    view: View,
    method: str | Method = "louvain",
    *,
    seed: int = 0,
    label: str | None = None,
    resamples: int = RESAMPLES,
    seeds: int = 1,
) -> Phenotyping:
    """`method` is a name, which takes `seed`, or an estimator. `label` tells two forms of one method apart.

    `resamples` measure each phenotype's stability; 0 leaves it unmeasured. `seeds` above 1 measure their agreement.
    """
    estimator = make_method(method, seed) if isinstance(method, str) else clone(method)
    if bool(view.fused) != isinstance(estimator, Fused):
        raise InputError("The method `fused` and a view from `fuse` go together, and with nothing else.")
    label = label or estimator.name
    with step(f"Finding phenotypes in {view.name} with {label}"):
        estimator.fit(view.profiles)
        stable = stability(estimator, view.persons, resamples) if resamples else None
        agreement = seed_agreement(estimator, seeds) if seeds > 1 else np.nan
    return replace(Phenotyping.of(view, label, estimator, stable), seed_agreement=agreement)


def try_phenotypes(view: View, method: Method, label: str, resamples: int = 0, seeds: int = 1) -> Phenotyping:
    """Like `find_phenotypes`, but a failure is a result that says why, so that the rest of a study is kept."""
    try:
        return find_phenotypes(view, method, label=label, resamples=resamples, seeds=seeds)
    except Exception as error:
        return Phenotyping.of(view, label, clone(method), failure=reason_for(error))
