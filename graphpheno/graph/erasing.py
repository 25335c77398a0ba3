"""Erase patients, with everything in the graph that was derived from them."""

import uuid
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphpheno.errors import InputError
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph, Writer, exclusively
from graphpheno.graph.ids import as_ids, check_known
from graphpheno.graph.schema import KEY, Kind, Node, Relationship
from graphpheno.graph.store import Where
from graphpheno.progress import step

ERASING = "erase"  # the name of the write


@exclusively
def erase(graph: Graph, ids: Iterable[object]) -> list[str]:
    """Returns the runs that they were in, which cannot assign new patients until they are run again."""
    graph.require_data()
    gone, patients = as_ids(ids), graph.read(schema.PATIENT, [KEY, "person"]).to_pandas().set_index(KEY)
    if ERASING not in graph.unfinished():  # an erasure that was stopped may have taken some of them
        check_known(gone, patients.index)
    _check_whole_persons(gone, patients["person"].dropna())
    if not (keys := gone.tolist()):
        return []
    theirs = graph.read(schema.MEMBER_OF, ["target"], source=keys)["target"].unique().to_pylist()
    events = {table: _of_others(graph, schema.EVENTS[table], gone) for table in (*schema.CODED, "measurements")}
    unheld = {is_a.target: _unheld(graph, is_a, events[table]) for table, (_, is_a) in schema.CODED.items()}
    unheld[schema.MEASURE] = sorted({*graph.read(schema.MEASURE)[KEY].to_pylist()} - {*events["measurements"].unique()})
    by_age = graph.read(schema.DIAGNOSIS_MEMBER_OF, ["target"])["target"].unique().to_pylist()  # any may count them
    runs = sorted(
        {*graph.read(schema.PHENOTYPE, ["run"], **{KEY: theirs + by_age})["run"].to_pylist()}
        | {*graph.read(schema.AT_RISK_OF, ["run"], source=keys)["run"].to_pylist()}
        | _trained_on(graph, keys)
    )
    staying = [
        _of_others(graph, schema.MEMBER_OF, keys, target=theirs),
        _of_others(graph, schema.DIAGNOSIS_MEMBER_OF, unheld[schema.DIAGNOSIS], target=by_age),
    ]
    sizes = pd.concat(staying).value_counts().reindex(theirs + by_age, fill_value=0)
    # The patients go last, so that an erasure that is stopped can be run again.
    selections: list[tuple[Kind, Where]] = [
        (schema.MODEL, {"run": runs, "kind": ["view", "training view", "forest"]}),  # they hold rows of patients
        *((link, {"source": theirs}) for link in schema.ENRICHED_FOR.values()),
        (schema.PHENOTYPE, {KEY: sizes.index[sizes == 0].tolist()}),
        *((kind, {KEY: codes}) for kind, codes in unheld.items()),
        (schema.PATIENT, {KEY: keys}),
    ]
    graph.check_deletable(selections)
    days = graph.read(schema.PATIENT, [KEY, "nutrition_days"]).filter(~pc.field(KEY).isin(keys))["nutrition_days"]
    rows = {"patients": len(days), "nutrition": len(pc.list_flatten(days))} | {k: len(v) for k, v in events.items()}
    with step("Erasing"):
        with graph.writing(ERASING) as writer:
            writer.write(schema.PHENOTYPE, sizes.rename_axis(KEY).reset_index(name="size"))
            for table in graph.read(schema.SOURCE)[KEY].to_pylist():  # no file has this content any more
                writer.put(schema.SOURCE, table, rows=rows[table], fingerprint=uuid.uuid4().hex[:16])
            _blank(writer, schema.PHENOTYPE, pa.chunked_array([theirs], pa.string()), "combinations")
            _blank(writer, schema.MODEL, graph.read(schema.MODEL, [KEY], run=runs)[KEY], "arrays")
            _blank(writer, schema.VIEW, graph.read(schema.USED, source=runs)["target"], "fingerprint")
            _blank(writer, schema.OUTCOME, graph.read(schema.OBSERVED, source=keys)["target"], "fingerprint")
            for kind, where in selections:
                writer.delete(kind, **where)
        graph.scrub()
    return runs


def _trained_on(graph: Graph, keys: list[str]) -> set[str]:
    """The runs that target an outcome known for any of them. Those who train a model get no risk from it."""
    outcomes = graph.read(schema.OBSERVED, ["target"], source=keys)["target"].to_pylist()
    return set(graph.read(schema.CAPTURED, ["source"], target=outcomes)["source"].to_pylist())


def _check_whole_persons(gone: pd.Index, persons: pd.Series) -> None:
    stays = persons.index[persons.isin(persons[persons.index.isin(gone)])]
    if len(left := stays.difference(gone)):
        raise InputError(f"The same person has other stays. Name those too: {' '.join(left)}")


def _of_others(graph: Graph, link: Relationship, gone: Iterable[str], **where: list[str]) -> pd.Series:
    """The targets of the relationships that stay."""
    links = graph.read(link, ["source", "target"], **where).to_pandas()
    return links.loc[~links["source"].isin(gone), "target"]


def _unheld(graph: Graph, is_a: Relationship, held: pd.Series) -> list[str]:
    """The codes that nobody has any more: a rare one would tell of the patient who had it."""
    parents, kept, level = graph.read(is_a).to_pandas(), set(), set(held.unique())
    while level:
        kept |= level
        level = set(parents.loc[parents["source"].isin(level), "target"]) - kept
    return sorted(set(graph.read(is_a.target, [KEY])[KEY].to_pylist()) - kept)


def _blank(writer: Writer, kind: Node, keys: pa.ChunkedArray, name: str) -> None:
    writer.write(kind, pa.table({KEY: keys.unique(), name: pa.nulls(len(keys.unique()))}))
