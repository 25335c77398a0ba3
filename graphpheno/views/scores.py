"""Comorbidity and frailty scores from full diagnosis codes, by pycomorb."""

from typing import Literal

import numpy as np
lazy import polars
lazy from pycomorb import comorbidity

from graphpheno.errors import InputError
from graphpheno.views.codes import Codes

ScoreName = Literal["charlson", "elixhauser", "hfrs"]
VERSIONS = {"icd9cm": "icd9", "icd10": "icd10", "icd10cm": "icd10"}


def score(name: ScoreName, codes: Codes) -> np.ndarray:
    """Each patient's score; 0 with no codes. Charlson's has no points for age."""
    held, scores = codes.held.tocoo(), np.zeros(codes.held.shape[0])
    versions = codes.nodes["system"].map(VERSIONS).to_numpy()[held.col]
    is_icd = np.isin(versions, list(VERSIONS.values()))
    if held.nnz and (not is_icd.any() or (name == "hfrs" and "icd9" in versions)):
        raise InputError(f"The {name} score needs ICD-10{'' if name == 'hfrs' else ' or ICD-9'} diagnoses.")
    if is_icd.any():
        undotted = polars.Series(codes.nodes["code"].str.replace(".", "").tolist())
        table = polars.DataFrame({"id": held.row[is_icd], "code": undotted[held.col[is_icd]], "age": 0})
        scored = comorbidity(name, table, icd_version=versions[is_icd][0])
        scores[scored["id"].to_numpy()] = scored[:, -1].to_numpy()
    return scores
