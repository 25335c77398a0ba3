"""Store a run in the graph, in place of an earlier one of the same name."""

import json
from datetime import UTC, datetime
from importlib.metadata import version

import pandas as pd
import pyarrow as pa

from graphpheno.analyses.findings import Associations, Finding
from graphpheno.analyses.models import Models
from graphpheno.analyses.outcome import Outcome
from graphpheno.analyses.run import Run
from graphpheno.analyses.targeting import Targeting
from graphpheno.analyses.targeting.design import BASELINE
from graphpheno.errors import GraphError
from graphpheno.fingerprint import fingerprint
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph, Writer, exclusively
from graphpheno.graph.runs import replacing
from graphpheno.graph.schema import KEY, key_of
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.profiling import distinctive
from graphpheno.progress import step
from graphpheno.similarity import similar_rows
from graphpheno.views import View

PACKAGES = ("graphpheno", "numpy", "scipy", "scikit-learn", "numba")
NEIGHBOURS = 20  # of the stored edges, unless a graph method on the view says otherwise


@exclusively
def save_run(graph: Graph, run: Run) -> None:
    """Write the similarity edges, phenotypes, outcomes and risks. Edges that have not changed are left alone."""
    if graph.require_data() and graph.fingerprint() != run.cohort.fingerprint:
        raise GraphError(f"{graph.location} does not hold the data that this run was computed from.")
    # A write that was stopped may have left half of the edges that a fingerprint stands for.
    trusted = () if graph.unfinished() else (schema.VIEW, schema.OUTCOME)
    stored = {row[KEY]: row["fingerprint"] for kind in trusted for row in graph.read(kind).to_pylist()}
    views = {view: _edges_of(run, view) for view in run.views}
    outcomes = {each: fingerprint(each.observed.reset_index()) for each in run.outcomes}
    graph.check_deletable(
        [
            (schema.SIMILAR_TO, {"view": view.name})
            for view, (_, content) in views.items()
            if content != stored.get(view.name)
        ]
        + [
            (schema.OBSERVED, {"target": _outcome_key(each)})
            for each, content in outcomes.items()
            if content != stored.get(_outcome_key(each))
        ]
    )
    models = Models.of(run)
    kept = [view.name for view in views], list(map(_outcome_key, outcomes))
    with step("Storing the run"), replacing(graph, run.name, *kept) as writer:
        writer.put(
            schema.RUN,
            run.name,
            name=run.name,
            stored=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            parameters=json.dumps(_parameters(run)),
            seed=run.seed,
            versions=json.dumps(versions()),
            fingerprint=run.cohort.fingerprint,
        )
        for view, (neighbours, content) in views.items():
            _save_view(writer, run, view, neighbours, content, stored.get(view.name))
        for phenotyping in run.phenotypings:
            if not phenotyping.failure:
                _save_phenotyping(writer, run.name, phenotyping)
        for finding in run.findings:
            _save_finding(writer, run.name, finding)
        for outcome, content in outcomes.items():
            if content != stored.get(_outcome_key(outcome)):
                _save_outcome(writer, outcome, content)
        for each in run.comparisons:
            _save_scores(writer, run.name, each.outcome, each.auc, each.first_risks)
        if run.targeting:
            _save_targeting(writer, run.name, run.targeting)
        models.write(writer, run.name)


def versions() -> dict[str, str]:
    return {package: version(package) for package in PACKAGES}


def _parameters(run: Run) -> dict[str, object]:
    return {
        "title": run.title,
        "cohort": run.cohort.population.settings.given(),
        "time_zero": run.cohort.population.has_time_zero,
        "flow": run.cohort.flow.to_dict(),
        "views": {view.name: view.definition for view in run.views},
        "failed": {f"{each.method} on {each.view.name}": each.failure for each in run.phenotypings if each.failure},
        "prediction": {
            each.outcome.name: {**each.settings.model_dump(), "seed": each.seed} for each in run.comparisons
        },
        "targeting": {each.outcome.name: each.parameters for each in filter(None, [run.targeting])},
    }


def _edges_of(run: Run, view: View) -> tuple[int, str]:
    """How many SIMILAR_TO edges each patient gets, and a fingerprint of them all."""
    wishes = [each.estimator.get_params().get("neighbours") for each in run.phenotypings if view in each.view.parts]
    neighbours = next(filter(None, wishes), NEIGHBOURS) if len(view.features) and not view.onsets else 0
    return neighbours, fingerprint(view.fingerprint, neighbours)


def _save_view(writer: Writer, run: Run, view: View, neighbours: int, content: str, stored: str | None) -> None:
    if content != stored:
        # The fingerprint goes first and comes back last, so that half the edges never pass for all.
        writer.put(schema.VIEW, view.name, name=view.name, fingerprint=None)
        writer.delete(schema.SIMILAR_TO, view=view.name)
    if content != stored and neighbours:
        (rows, others, scores), ids = similar_rows(view.network(neighbours)), pa.array(view.ids)
        ends = {"source": ids.take(rows), "target": ids.take(others)}
        writer.write(schema.SIMILAR_TO, pa.table({**ends, "view": pa.repeat(view.name, len(rows)), "score": scores}))
    writer.put(
        schema.VIEW, view.name, definition=json.dumps(view.definition), neighbours=neighbours, fingerprint=content
    )
    verdict = run.verdicts[view.name].verdict if view.name in run.verdicts else None
    writer.write(
        schema.USED,
        pd.DataFrame({"source": [run.name], "target": view.name, "fingerprint": content, "verdict": verdict}),
    )


def _save_phenotyping(writer: Writer, run: str, phenotyping: Phenotyping) -> None:
    members, fit = phenotyping.members, {"run": run, "view": phenotyping.view.name, "method": phenotyping.method}
    keys, onsets = _keys(run, phenotyping), phenotyping.view.onsets
    writer.write(schema.PHENOTYPE, phenotyping.phenotypes.reset_index().assign(**fit, **{KEY: list(keys.values())}))
    writer.write(schema.FOUND_BY, pd.DataFrame({"source": list(keys.values()), "target": run}))
    links = {
        "source": onsets.diagnoses["key"] if onsets else members.index,
        "target": members["phenotype"].map(keys),
        "confidence": members["confidence"],
    }
    writer.write(schema.DIAGNOSIS_MEMBER_OF if onsets else schema.MEMBER_OF, pd.DataFrame(links))
    for part in phenotyping.view.parts:
        if table := part.definition.get("codes"):
            top = distinctive(phenotyping.described[phenotyping.described["part"] == part.name])
            links = {
                "source": top["phenotype"].map(keys),
                "target": top["key"],
                "prevalence": top["value"],
                "lift": top["lift"],
            }
            writer.write(schema.ENRICHED_FOR[table], pd.DataFrame(links))


def _save_finding(writer: Writer, run: str, finding: Finding) -> None:
    keys, notes = _keys(run, finding.phenotyping), finding.notes()
    writer.write(schema.PHENOTYPE, notes.assign(**{KEY: notes.index.map(keys)}))
    if isinstance(finding, Associations):
        rows = finding.estimates.dropna(subset="estimate")
        ends = {"source": rows["phenotype"].map(keys), "target": rows["reference"].map(keys)}
        writer.write(schema.COMPARED_WITH, rows[list(schema.COMPARED_WITH.properties)].assign(**ends))


def _keys(run: str, phenotyping: Phenotyping) -> dict[str, str]:
    return {
        label: key_of(run, phenotyping.view.name, phenotyping.method, label) for label in phenotyping.phenotypes.index
    }


def _save_outcome(writer: Writer, outcome: Outcome, content: str) -> None:
    key = _outcome_key(outcome)
    writer.put(
        schema.OUTCOME, key, name=outcome.name, definition=json.dumps(outcome.settings.given()), fingerprint=None
    )
    writer.delete(schema.OBSERVED, target=key)
    writer.write(schema.OBSERVED, outcome.observed.reset_index(names="source").assign(target=key))
    writer.put(schema.OUTCOME, key, fingerprint=content)


def _save_scores(writer: Writer, run: str, outcome: Outcome, auc: pd.DataFrame, risks: pd.DataFrame) -> None:
    key, scores = _outcome_key(outcome), auc.reset_index(names="features")[list(schema.SCORED.properties)]
    writer.write(schema.SCORED, scores.assign(source=run, target=key))
    writer.write(schema.AT_RISK_OF, risks.reset_index(names="source").assign(target=key, run=run))


def _save_targeting(writer: Writer, run: str, targeting: Targeting) -> None:
    outcome, capture = targeting.outcome, targeting.capture[list(schema.CAPTURED.properties)]
    _save_scores(writer, run, outcome, targeting.models.drop(BASELINE), targeting.risks.assign(model=targeting.chosen))
    writer.write(schema.CAPTURED, capture.assign(source=run, target=_outcome_key(outcome)))


def _outcome_key(outcome: Outcome) -> str:
    """Runs share an outcome only if they mean the same by its name."""
    return key_of(outcome.name, fingerprint(outcome.settings.given()))
