"""Store a run in the graph, in place of an earlier one of the same name."""

import json
from dataclasses import asdict
from importlib.metadata import version

import pandas as pd
import pyarrow as pa

from graphpheno.analyses.compare import Comparison
from graphpheno.analyses.run import Run
from graphpheno.errors import GraphError
from graphpheno.fingerprint import fingerprint
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph, Writer
from graphpheno.graph.schema import KEY, Kind, key_of
from graphpheno.graph.store import Where
from graphpheno.phenotypes import Phenotyping
from graphpheno.progress import step
from graphpheno.similarity import similar_rows
from graphpheno.views import View

PACKAGES = ("graphpheno", "numpy", "scipy", "scikit-learn", "numba")
NEIGHBOURS = 20  # of the stored edges, unless a graph method on the view says otherwise


def save_run(graph: Graph, run: Run) -> None:
    """Write the similarity edges, phenotypes, outcomes and risks. Edges that have not changed are left alone."""
    if graph.require_data() and graph.fingerprint() != run.cohort.fingerprint:
        raise GraphError(f"{graph.location} does not hold the data that this run was computed from.")
    stored = {
        row[KEY]: row["fingerprint"] for kind in (schema.VIEW, schema.OUTCOME) for row in graph.read(kind).to_pylist()
    }
    with step("Storing the run"), graph.writing(f"run {run.name}", _superseded(graph, run)) as writer:
        writer.put(
            schema.RUN,
            run.name,
            name=run.name,
            parameters=json.dumps(_parameters(run)),
            seed=run.seed,
            versions=json.dumps({package: version(package) for package in PACKAGES}),
            fingerprint=run.cohort.fingerprint,
        )
        for view in run.views:
            _save_view(writer, run, view, stored.get(view.name))
        for phenotyping in run.phenotypings:
            _save_phenotyping(writer, run.name, phenotyping)
        for comparison in run.comparisons:
            _save_comparison(writer, run, comparison, stored.get(_outcome_key(comparison)))


def _superseded(graph: Graph, run: Run) -> list[tuple[Kind, Where]]:
    """The earlier run of this name, and the views and outcomes that no run will use any more."""
    clear: list[tuple[Kind, Where]] = [
        (kind, {"run": run.name}) for kind in (schema.PHENOTYPE, schema.MODEL, schema.AT_RISK_OF)
    ]
    for link, own in (
        (schema.USED, {view.name for view in run.views}),
        (schema.SCORED, set(map(_outcome_key, run.comparisons))),
    ):
        others = {
            row["target"] for row in graph.read(link, ["source", "target"]).to_pylist() if row["source"] != run.name
        }
        for key in set(graph.read(link.target, [KEY])[KEY].to_pylist()) - own - others:
            clear += [(schema.SIMILAR_TO, {"view": key})] if link is schema.USED else []
            clear.append((link.target, {KEY: key}))
    return [*clear, (schema.RUN, {KEY: run.name})]


def _parameters(run: Run) -> dict[str, object]:
    return {
        "title": run.title,
        "cohort": run.cohort.settings.given(),
        "flow": run.cohort.flow.to_dict(),
        "views": {view.name: view.definition for view in run.views},
        "prediction": {
            each.outcome.name: {**each.settings.model_dump(), "seed": each.seed} for each in run.comparisons
        },
    }


def _save_view(writer: Writer, run: Run, view: View, stored: str | None) -> None:
    wishes = [each.estimator.get_params().get("neighbours") for each in run.phenotypings if each.view is view]
    neighbours = next(filter(None, wishes), NEIGHBOURS)
    content = fingerprint(view.fingerprint, neighbours)
    if content != stored:
        # The fingerprint goes first and comes back last, so that half the edges never pass for all.
        writer.put(schema.VIEW, view.name, name=view.name, fingerprint=None)
        writer.delete(schema.SIMILAR_TO, view=view.name)
        rows, others, scores = similar_rows(view.network(neighbours))
        ids = pa.array(view.ids)
        edges = {
            "source": ids.take(rows),
            "target": ids.take(others),
            "view": pa.repeat(view.name, len(rows)),
            "score": scores,
        }
        writer.write(schema.SIMILAR_TO, pa.table(edges))
    writer.put(
        schema.VIEW, view.name, definition=json.dumps(view.definition), neighbours=neighbours, fingerprint=content
    )
    writer.write(schema.USED, pd.DataFrame({"source": [run.name], "target": view.name, "fingerprint": content}))


def _save_phenotyping(writer: Writer, run: str, phenotyping: Phenotyping) -> None:
    view, estimator, members = phenotyping.view, phenotyping.estimator, phenotyping.members
    fit = {"run": run, "view": view.name, "method": phenotyping.method}
    keys = {label: key_of(*fit.values(), label) for label in phenotyping.phenotypes.index}
    writer.write(schema.PHENOTYPE, phenotyping.phenotypes.reset_index().assign(**fit, **{KEY: list(keys.values())}))
    writer.write(schema.FOUND_BY, pd.DataFrame({"source": list(keys.values()), "target": run}))
    links = {"source": members.index, "target": members["phenotype"].map(keys), "confidence": members["confidence"]}
    writer.write(schema.MEMBER_OF, pd.DataFrame(links))
    arrays = {
        "features": view.features["name"].tolist(),
        "scales": list(map(asdict, view.scales)),
        **estimator.arrays(),
    }
    writer.put(
        schema.MODEL,
        key_of(*fit.values()),
        **fit,
        name=f"{phenotyping.method} on {view.name}",
        parameters=json.dumps({"name": estimator.name, **estimator.get_params()}, default=lambda value: value.tolist()),
        arrays=json.dumps(arrays),
        modularity=phenotyping.modularity,
    )
    writer.write(schema.FITTED_BY, pd.DataFrame({"source": [key_of(*fit.values())], "target": run}))


def _save_comparison(writer: Writer, run: Run, comparison: Comparison, stored: str | None) -> None:
    outcome, key = comparison.outcome, _outcome_key(comparison)
    observed = outcome.observed.reset_index(names="source").assign(target=key)
    if (content := fingerprint(observed)) != stored:
        writer.put(
            schema.OUTCOME, key, name=outcome.name, definition=json.dumps(outcome.settings.given()), fingerprint=None
        )
        writer.delete(schema.OBSERVED, target=key)
        writer.write(schema.OBSERVED, observed)
        writer.put(schema.OUTCOME, key, fingerprint=content)
    writer.write(schema.SCORED, comparison.auc.reset_index().assign(source=run.name, target=key))
    risks = run.risks.reset_index(names="source")
    writer.write(schema.AT_RISK_OF, risks[risks.pop("outcome") == outcome.name].assign(target=key, run=run.name))


def _outcome_key(comparison: Comparison) -> str:
    """Runs share an outcome only if they mean the same by its name."""
    return key_of(comparison.outcome.name, fingerprint(comparison.outcome.settings.given()))
