"""Files, to checked tables, to the graph."""

from graphpheno.loading.audit import Audit
from graphpheno.loading.load import load, store
from graphpheno.loading.sources import Diagnoses, Dictionary, Drugs, Link, Measurements, Nutrition, Patients
from graphpheno.loading.staging import Staged, stage
from graphpheno.loading.tables import Database, Tables

__all__ = [
    "Audit",
    "Database",
    "Diagnoses",
    "Dictionary",
    "Drugs",
    "Link",
    "Measurements",
    "Nutrition",
    "Patients",
    "Staged",
    "Tables",
    "load",
    "stage",
    "store",
]
