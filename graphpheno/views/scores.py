"""Comorbidity and frailty scores from full diagnosis codes, by pycomorb."""

from typing import Literal

import numpy as np
lazy import polars
lazy from pycomorb import comorbidity

from graphpheno.errors import InputError
from graphpheno.loading.codes import GENERATION
from graphpheno.views.codes import Codes

ScoreName = Literal["charlson", "elixhauser", "hfrs"]


def score(name: ScoreName, codes: Codes) -> np.ndarray:
    """Each patient's score; 0 with no codes. Charlson's has no points for age."""
    held, scores = codes.held.tocoo(), np.zeros(codes.held.shape[0])
    versions = codes.nodes["system"].map(GENERATION).to_numpy(float)[held.col]
    is_icd = ~np.isnan(versions)
    if held.nnz and (not is_icd.any() or (name == "hfrs" and 9 in versions)):
        raise InputError(f"The {name} score needs ICD-10{'' if name == 'hfrs' else ' or ICD-9'} diagnoses.")
    if is_icd.any():
        undotted = polars.Series(codes.nodes["code"].str.replace(".", "").tolist())
        labels = polars.Series(["ICD-10", "ICD-9"])[(versions[is_icd] == 9).astype(int)]  # it knows no other spelling
        table = polars.DataFrame({"id": held.row[is_icd], "code": undotted[held.col[is_icd]], "age": 0, "icd": labels})
        present = "_".join(f"{each:.0f}" for each in np.unique(versions[is_icd]))
        scored = comorbidity(name, table, icd_version=f"icd{present}", icd_version_col="icd")
        scores[scored["id"].to_numpy()] = scored[:, -1].to_numpy()
    return scores
