"""What can be told of one phenotyping, beyond its members: a module for each analysis."""

from graphpheno.analyses.findings.admission import Admission, group_by_admission
from graphpheno.analyses.findings.ages import Ages, describe_ages
from graphpheno.analyses.findings.associations import Associations, AssociationSettings, associate
from graphpheno.analyses.findings.feeding import Feeding, FeedingSettings, describe_feeding
from graphpheno.analyses.findings.finding import Finding
from graphpheno.analyses.findings.profiles import CodeProfiles, describe_codes
from graphpheno.analyses.findings.reproducibility import Reproducibility, reproduce
from graphpheno.analyses.findings.sensitivity import Sensitivity, vary

__all__ = [
    "Admission",
    "Ages",
    "AssociationSettings",
    "Associations",
    "CodeProfiles",
    "Feeding",
    "FeedingSettings",
    "Finding",
    "Reproducibility",
    "Sensitivity",
    "associate",
    "describe_ages",
    "describe_codes",
    "describe_feeding",
    "group_by_admission",
    "reproduce",
    "vary",
]
