"""A sample of a view's network, laid out in the plane."""

import numpy as np
import pandas as pd

from graphpheno.similarity import Profiles, similarity_network

MOST_PROFILES, NEIGHBOURS = 300, 3
PLACES = ["x", "y", "other_x", "other_y"]


def laid_out(profiles: Profiles, phenotypes: np.ndarray, seed: int) -> pd.DataFrame:
    """A row for each edge: where its ends are, and its first end's phenotype. `phenotypes` has one for each profile."""
    rng = np.random.default_rng(seed)
    kept = np.sort(rng.permutation(len(phenotypes))[:MOST_PROFILES])
    network = similarity_network(profiles.of_rows(np.isin(profiles.of_row, kept)), NEIGHBOURS)
    places = np.array(network.to_igraph().layout_kamada_kawai(seed=rng.normal(size=(len(kept), 2)).tolist()).coords)
    own = np.arange(len(kept)).repeat(NEIGHBOURS)
    others = np.where(network.neighbours.ravel() < 0, own, network.neighbours.ravel())
    return pd.DataFrame(np.hstack([places[own], places[others]]).round(3), columns=PLACES).assign(
        phenotype=phenotypes[kept][own]
    )
