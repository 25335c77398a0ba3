"""Every node and relationship that graphpheno stores, declared once for both stores.

A table of nodes has a KEY column; a table of relationships has `source` and `target`, which hold keys.
The other columns are properties. docs/graph-model.md explains them.
"""

import json
from dataclasses import dataclass, field

import pyarrow as pa

FORMAT_VERSION = 1

KEY = "gp_key"
"""The property that holds a node's key. A node without it is not ours, and is never read or changed."""

TEXT, WHOLE, NUMBER, FLAG, DATE = pa.string(), pa.int64(), pa.float64(), pa.bool_(), pa.date32()
WHOLES = pa.list_(WHOLE)
JSON = TEXT  # Neo4j stores no maps


@dataclass(frozen=True, eq=False)
class Node:
    label: str
    properties: dict[str, pa.DataType]

    @property
    def name(self) -> str:
        return self.label

    @property
    def columns(self) -> dict[str, pa.DataType]:
        return {KEY: TEXT, **self.properties}


@dataclass(frozen=True, eq=False)
class Relationship:
    source: Node
    type: str
    target: Node
    properties: dict[str, pa.DataType] = field(default_factory=dict)
    marked_by: str | None = None  # a property that ours always have, and an analyst's of this type would not

    @property
    def name(self) -> str:
        return f"{self.source.label}_{self.type}_{self.target.label}"

    @property
    def columns(self) -> dict[str, pa.DataType]:
        return {"source": TEXT, "target": TEXT, **self.properties}


Kind = Node | Relationship

# Bookkeeping
DATASET = Node("Dataset", {"name": TEXT, "format": WHOLE, "source": TEXT, "columns": JSON, "revision": TEXT})
SOURCE = Node("Source", {"name": TEXT, "rows": WHOLE, "fingerprint": TEXT})
UNFINISHED = Node("Unfinished", {"name": TEXT})

# What was loaded. A patient also has the user's columns, which DATASET lists.
PATIENT = Node("Patient", {"id": TEXT, "name": TEXT, "person": TEXT, "time_zero": DATE, "nutrition_days": WHOLES})
DIAGNOSIS = Node("Diagnosis", {"name": TEXT, "system": TEXT, "code": TEXT, "level": TEXT})
DRUG = Node("Drug", {"name": TEXT, "system": TEXT, "code": TEXT, "level": WHOLE})
MEASURE = Node("Measure", {"name": TEXT, "unit": TEXT})
NUTRIENT = Node("Nutrient", {"name": TEXT})
HAS_DIAGNOSIS = Relationship(
    PATIENT, "HAS_DIAGNOSIS", DIAGNOSIS, {"is_primary": FLAG, "date": DATE, "age": NUMBER, "stay": TEXT}
)
TAKES = Relationship(PATIENT, "TAKES", DRUG, {"date": DATE, "stay": TEXT})
MEASURED = Relationship(PATIENT, "MEASURED", MEASURE, {"date": DATE, "hour": NUMBER, "value": NUMBER})
RECEIVED = Relationship(PATIENT, "RECEIVED", NUTRIENT, {"day": WHOLE, "amount": NUMBER})
DIAGNOSIS_IS_A = Relationship(DIAGNOSIS, "IS_A", DIAGNOSIS)
DRUG_IS_A = Relationship(DRUG, "IS_A", DRUG)
CODED = {"diagnoses": (HAS_DIAGNOSIS, DIAGNOSIS_IS_A), "drugs": (TAKES, DRUG_IS_A)}
EVENTS = {"diagnoses": HAS_DIAGNOSIS, "drugs": TAKES, "measurements": MEASURED, "nutrition": RECEIVED}

# What was found
RUN = Node(
    "Run", {"name": TEXT, "stored": TEXT, "parameters": JSON, "seed": WHOLE, "versions": JSON, "fingerprint": TEXT}
)
VIEW = Node("View", {"name": TEXT, "definition": JSON, "neighbours": WHOLE, "fingerprint": TEXT})
OUTCOME = Node("Outcome", {"name": TEXT, "definition": JSON, "fingerprint": TEXT})
_FIT = {"name": TEXT, "run": TEXT, "view": TEXT, "method": TEXT}
_NOTES = {"admission_group": WHOLE, "single_site": FLAG, "combinations": TEXT, "retained": NUMBER}
PHENOTYPE = Node("Phenotype", {**_FIT, "phenotype": TEXT, "size": WHOLE, "stability": NUMBER, **_NOTES})
MODEL = Node(
    "Model", {**_FIT, "kind": TEXT, "position": WHOLE, "parameters": JSON, "arrays": TEXT, "modularity": NUMBER}
)
SIMILAR_TO = Relationship(PATIENT, "SIMILAR_TO", PATIENT, {"view": TEXT, "score": NUMBER}, marked_by="view")
OBSERVED = Relationship(PATIENT, "OBSERVED", OUTCOME, {"event": FLAG, "time": NUMBER})
MEMBER_OF = Relationship(PATIENT, "MEMBER_OF", PHENOTYPE, {"confidence": NUMBER})
DIAGNOSIS_MEMBER_OF = Relationship(DIAGNOSIS, "MEMBER_OF", PHENOTYPE, {"confidence": NUMBER})
_EFFECT = {"estimate": NUMBER, "low": NUMBER, "high": NUMBER, "p_corrected": NUMBER, "e_value": NUMBER, "n": WHOLE}
COMPARED_WITH = Relationship(
    PHENOTYPE, "COMPARED_WITH", PHENOTYPE, {"outcome": TEXT, "model": TEXT, "measure": TEXT, **_EFFECT}
)
ENRICHED_FOR_DIAGNOSIS = Relationship(PHENOTYPE, "ENRICHED_FOR", DIAGNOSIS, {"prevalence": NUMBER, "lift": NUMBER})
ENRICHED_FOR_DRUG = Relationship(PHENOTYPE, "ENRICHED_FOR", DRUG, {"prevalence": NUMBER, "lift": NUMBER})
ENRICHED_FOR = {"diagnoses": ENRICHED_FOR_DIAGNOSIS, "drugs": ENRICHED_FOR_DRUG}
FOUND_BY = Relationship(PHENOTYPE, "FOUND_BY", RUN)
FITTED_BY = Relationship(MODEL, "FITTED_BY", RUN)
USED = Relationship(RUN, "USED", VIEW, {"fingerprint": TEXT, "verdict": TEXT})
_AUC = {"features": TEXT, "auc": NUMBER, "low": NUMBER, "high": NUMBER, "n": WHOLE, "events": WHOLE}
SCORED = Relationship(RUN, "SCORED", OUTCOME, {**_AUC, "brier": NUMBER, "note": TEXT})
AT_RISK_OF = Relationship(
    PATIENT, "AT_RISK_OF", OUTCOME, {"run": TEXT, "model": TEXT, "probability": NUMBER, "top": NUMBER}, marked_by="run"
)
_CAPTURE = {"budget": NUMBER, "captured": NUMBER, "low": NUMBER, "high": NUMBER, "difference": NUMBER, "ppv": NUMBER}
CAPTURED = Relationship(RUN, "CAPTURED", OUTCOME, {"model": TEXT, "chosen": FLAG, **_CAPTURE})

NODES = tuple(kind for kind in list(globals().values()) if isinstance(kind, Node))
RELATIONSHIPS = tuple(kind for kind in list(globals().values()) if isinstance(kind, Relationship))
KINDS: tuple[Kind, ...] = (*NODES, *RELATIONSHIPS)

# What analysts look nodes up by
INDEXES = ((PATIENT, "id"), (DIAGNOSIS, "code"), (DRUG, "code"), (RUN, "name"), (PHENOTYPE, "run"), (OUTCOME, "name"))
RESERVED_PATIENT_PROPERTIES = frozenset(PATIENT.columns)


_JSON = json.JSONEncoder(ensure_ascii=False)


def key_of(*parts: str) -> str:
    """One key from several names, whatever characters they hold."""
    return _JSON.encode(parts)


def touching(node: Node) -> list[tuple[Relationship, str]]:
    """Each kind of relationship that can end at `node`, with that end: "source" or "target"."""
    return [(kind, end) for kind in RELATIONSHIPS for end in ("source", "target") if getattr(kind, end) is node]
