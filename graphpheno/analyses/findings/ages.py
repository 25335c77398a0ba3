"""Diagnoses clustered by the ages at which they are recorded."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphpheno.analyses.findings.finding import Finding, long
from graphpheno.errors import InputError
from graphpheno.phenotypes import Phenotyping
from graphpheno.views.ages import AgeSettings, Onsets

TOP = 50
ASSUMPTIONS = [  # its number, its switch, what it assumes, and where the doubt about it comes from
    (1, "full_codes", "Codes are taken in full", "billing"),
    (2, "primary_only", "Only a primary diagnosis counts", "billing"),
    (3, "valid_only", "Only codes that the edition lists count", "sampling"),
    (3, "min_patients", "A diagnosis needs this many patients", "sampling"),
    (4, "born_only", "Nothing from before birth counts", "too broad a question"),
    (5, "diseases_only", "Symptoms, injuries, external causes and contacts do not count", "too broad a question"),
    (6, "min_prevalence", "A diagnosis needs more than this share of the patients", "sampling"),
    (7, "first_only", "Only a patient's first record of a diagnosis counts", "too broad a question"),
    (None, "age", "A record needs an age", None),
]


@dataclass(frozen=True, eq=False, repr=False)
class Ages(Finding):
    """In every table `age` is where a bracket begins."""

    name = "ages"
    question: str  # the one that `p_code_given_age` answers, under these assumptions
    assumptions: pd.DataFrame
    centroids: pd.DataFrame
    commonest: pd.DataFrame
    probabilities: pd.DataFrame
    primary: pd.DataFrame  # over diagnoses, quartiles of the share of their episodes in which they are ever primary
    atypical: pd.DataFrame  # the share of a diagnosis's records that lie at likelier ages than this patient's

    def sentences(self) -> list[str]:
        removed = self.assumptions.query("rows_removed > 0")[["rows_removed", "switch"]].to_numpy()
        taken = ", ".join(f"{count:,} by {switch}" for count, switch in removed)
        return [f"The question: {self.question}", f"Rows removed: {taken or 'none'}."]


def describe_ages(phenotyping: Phenotyping) -> Ages:
    if not (onsets := phenotyping.view.onsets):
        raise InputError(f"{phenotyping.view.name!r} is not a view of ages.")
    counts = pd.DataFrame(onsets.counts, onsets.diagnoses.index.rename("code"), pd.Index(onsets.starts, name="age"))
    table = long(counts, "records").astype({"records": int}).query("records > 0").reset_index(drop=True)
    table = table.assign(**{f"of_{name}": table.groupby(name)["records"].transform("sum") for name in ("code", "age")})
    table["p_age_given_code"] = table["records"] / table["of_code"]
    table["p_code_given_age"] = table["records"] / table["of_age"]
    return Ages(
        phenotyping,
        _question(onsets.settings),
        _assumptions(onsets),
        long(phenotyping.centroids.set_axis(counts.columns, axis=1), "share")
        .join(phenotyping.found["size"].rename("diagnoses"), on="phenotype")
        .round(6),
        _commonest(phenotyping, onsets),
        table.round(6),
        _primary(onsets),
        _atypical(onsets, phenotyping.view.cohort.ids),
    )


def _question(settings: AgeSettings) -> str:
    record = "first " * settings.first_only + "record of a " + "primary " * settings.primary_only + "diagnosis"
    condition = " (a disease, and not a symptom, injury or contact)" * settings.diseases_only
    return (
        f"Given a {record} at age X{', after birth' * settings.born_only}, how likely is it to be "
        f"{'code' if settings.full_codes else 'category'} Y{condition}?"
    )


def _assumptions(onsets: Onsets) -> pd.DataFrame:
    table = pd.DataFrame(ASSUMPTIONS, columns=["number", "switch", "assumption", "uncertainty"])
    values = onsets.settings.model_dump() | {"valid_only": onsets.settings.valid_only is not False}
    table["value"] = [str(values.get(switch, "")).lower() for switch in table["switch"]]
    table["rows_removed"] = onsets.removed.reindex(table["switch"], fill_value=0).to_numpy()
    return table.astype({"number": "Int64"})


def _commonest(phenotyping: Phenotyping, onsets: Onsets) -> pd.DataFrame:
    patients = onsets.kept.groupby("diagnosis")["person"].nunique()
    table = phenotyping.members[["phenotype"]].join(onsets.diagnoses["title"]).iloc[patients.index]
    table = table.assign(patients=patients.to_numpy()).reset_index(names="code")
    table = table.sort_values(["phenotype", "patients"], ascending=[True, False], ignore_index=True)
    return table.groupby("phenotype").head(TOP)[["phenotype", "code", "title", "patients"]]


def _primary(onsets: Onsets) -> pd.DataFrame:
    """An episode is a patient's stay or, where no stay is named, their records of one date."""
    events = onsets.events[onsets.events["diagnosis"].isin(onsets.kept["diagnosis"]) & onsets.events["age"].notna()]
    has_no_stay = events["stay"].isna()
    episode = [events["patient"], events["stay"], *(events[name].where(has_no_stay) for name in ("date", "age"))]
    episodes = events.groupby([events["diagnosis"], *episode], dropna=False).agg(
        {"bracket": "min", "is_primary": "max"}
    )
    shares = episodes.groupby(["bracket", "diagnosis"])["is_primary"].mean().groupby("bracket")
    quartiles = {
        "lower_quartile": shares.quantile(0.25),
        "median": shares.median(),
        "upper_quartile": shares.quantile(0.75),
    }
    table = pd.DataFrame({"diagnoses": shares.size(), **quartiles})
    return table.set_axis(table.index * onsets.settings.bracket_years).reset_index(names="age").round(6)


def _atypical(onsets: Onsets, ids: pd.Index) -> pd.DataFrame:
    kept, counts = onsets.kept.sort_values(["patient", "diagnosis"], kind="stable"), onsets.counts
    likelier = np.column_stack([(counts * (counts > own[:, None])).sum(axis=1) for own in counts.T])
    return pd.DataFrame(
        {
            "id": ids[kept["patient"]],
            "code": onsets.diagnoses.index[kept["diagnosis"]],
            "age": kept["age"].to_numpy(),
            "atypicality": (likelier[kept["diagnosis"], kept["column"]] / counts.sum(axis=1)[kept["diagnosis"]]).round(
                6
            ),
        }
    )
