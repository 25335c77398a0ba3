"""OMOP, FHIR, MIMIC and the user's own formats: a SQL file turns each into the plain tables."""

from graphpheno.loading.mapping.plain import mapped

__all__ = ["mapped"]
