"""Whom a fixed budget of care should reach, and whether any group is left out."""

from graphpheno.analyses.targeting.design import Design, TargetingSettings
from graphpheno.analyses.targeting.targeting import Targeting, target

__all__ = ["Design", "Targeting", "TargetingSettings", "target"]
