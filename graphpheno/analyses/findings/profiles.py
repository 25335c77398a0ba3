"""Profiles of codes: each code's probability in each phenotype, and the combinations that are frequent in it."""

from dataclasses import dataclass

import pandas as pd

from graphpheno.analyses.findings.finding import Finding, long
from graphpheno.clustering.combinations import frequent, holders
from graphpheno.errors import InputError
from graphpheno.phenotypes import Phenotyping

LEAST_SHARE, LEAST_PATIENTS, SHOWN = 0.1, 5, 10
COMBINATIONS = ["phenotype", "codes", "patients", "share", "overall", "lift", "expected"]


@dataclass(frozen=True, eq=False, repr=False)
class CodeProfiles(Finding):
    name = "codes"
    probabilities: pd.DataFrame  # the commonest codes are in every phenotype, so `difference` ranks them
    combinations: pd.DataFrame  # `expected` is the share if the phenotype's codes were independent

    def notes(self) -> pd.DataFrame:
        return self.combinations.groupby("phenotype")["codes"].agg("; ".join).to_frame("combinations")


def describe_codes(phenotyping: Phenotyping) -> CodeProfiles:
    view, centroids = phenotyping.view, phenotyping.centroids
    if "codes" not in view.definition:
        raise InputError(f"{view.name!r} is not a view of codes.")
    overall = pd.Series(view.matrix.sum(axis=0) / len(view.ids), centroids.columns)
    table = long(centroids, "probability").query("probability > 0")
    table["title"] = table["feature"].map(view.features.set_index("name")["high"])
    table["overall"] = table["feature"].map(overall)
    table = table.assign(
        difference=table["probability"] - table["overall"], lift=table["probability"] / table["overall"]
    )
    table = table.round(6).sort_values("difference", ascending=False, kind="stable")
    table = table.sort_values("phenotype", key=lambda names: names.astype(int), kind="stable", ignore_index=True)
    tables = table.rename(columns={"feature": "code"}), _combinations(phenotyping, centroids)
    sizes = phenotyping.found["size"]
    return CodeProfiles(
        phenotyping, *(each.assign(n=each["phenotype"].map(sizes), n_overall=len(view.ids)) for each in tables)
    )


def _combinations(phenotyping: Phenotyping, centroids: pd.DataFrame) -> pd.DataFrame:
    """For each phenotype, those that most exceed their share among everyone."""
    sets, tables = phenotyping.view.matrix, [pd.DataFrame(columns=COMBINATIONS)]
    by_code = sets.tocsc()  # type: ignore[union-attr]
    for label, (phenotype, shares) in enumerate(centroids.iterrows()):
        own = sets[phenotyping.labels == label]
        if not (found := frequent(own, max(LEAST_PATIENTS, LEAST_SHARE * own.shape[0]))):
            continue
        table = pd.DataFrame({"phenotype": phenotype, "codes": found.keys(), "patients": found.values()})
        table = table.assign(share=table["patients"] / own.shape[0], overall=holders(by_code, [*found]) / sets.shape[0])
        table = table.loc[(table["share"] - table["overall"]).round(9).nlargest(SHOWN).index]
        parts = [shares.iloc[list(codes)] for codes in table["codes"]]
        named = {"codes": [" + ".join(each.index) for each in parts], "expected": [each.prod() for each in parts]}
        tables.append(table.assign(lift=table["share"] / table["overall"], **named))
    return pd.concat(tables[1:] or tables, ignore_index=True)[COMBINATIONS].round(6)
