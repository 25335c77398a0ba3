"""Simulated cohorts with planted truth. They test the code; they replicate no study."""

from graphpheno.simulate.births import births
from graphpheno.simulate.children import children
from graphpheno.simulate.infants import infants
from graphpheno.simulate.inpatients import inpatients
from graphpheno.simulate.preterm import preterm

__all__ = ["births", "children", "infants", "inpatients", "preterm"]
