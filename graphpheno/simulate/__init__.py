"""Simulated cohorts with planted truth. They test the code; they replicate no study."""

from graphpheno.simulate.inpatients import inpatients

__all__ = ["inpatients"]
