"""Files, to checked tables, to the graph."""

from graphpheno.loading.audit import Audit
from graphpheno.loading.load import load, store
from graphpheno.loading.sources import Diagnoses, Drugs, Link, Nutrition, Patients
from graphpheno.loading.staging import Staged, stage

__all__ = ["Audit", "Diagnoses", "Drugs", "Link", "Nutrition", "Patients", "Staged", "load", "stage", "store"]
