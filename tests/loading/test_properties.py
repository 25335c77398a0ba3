"""Seeded property tests: any spelling of a code comes to that code, and any value comes back from either store."""

from contextlib import suppress
from datetime import date

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import graphpheno as gp
from graphpheno.graph import schema
from graphpheno.loading.codes import code_system
from tests.examples import rows

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
SYSTEMS = ["icd10", "icd10cm", "icd10am", "icd9cm", "atc"]
ATC = st.from_regex(r"[A-Z][0-9]{2}([A-Z]([A-Z]([0-9]{2})?)?)?", fullmatch=True)
TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=12).map(lambda text: f"x{text}y")


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_spelling_of_a_code_gives_that_code(name):
    system = code_system(name)

    @settings(seeded, max_examples=500)
    @given(st.sampled_from(sorted(system.codes())) if system.codes() else ATC, st.data())
    def holds(code, data):
        changes = [str.lower, lambda text: text.replace(".", ""), lambda text: f" {text}  "]
        changes += [] if name == "atc" else [lambda text: text.strip() + "-"]
        spelling = code
        for change in data.draw(st.lists(st.sampled_from(changes), unique=True)):
            spelling = change(spelling)
        assert system.normalise(spelling) == code

    holds()


@pytest.mark.parametrize("name", SYSTEMS)
@settings(seeded, max_examples=500)
@given(text=st.one_of(st.text(max_size=8), st.from_regex(r"[A-Za-z0-9]\d[\dA-Z][. ]?[\dXDA†*-]{0,4}", fullmatch=True)))
def test_any_text_is_no_code_or_a_settled_one_whose_ancestors_end(name, text):
    system, code = code_system(name), None
    with suppress(gp.InputError):
        code = system.normalise(text)
    if code:
        lineage = [concept.code for concept in system.lineage(code)]
        assert code.isascii() and system.normalise(code) == code == lineage[0] and len(set(lineage)) == len(lineage)


def column(values):
    return st.lists(st.none() | values, min_size=6, max_size=6).filter(lambda own: any(v is not None for v in own))


@settings(seeded, max_examples=15)
@given(
    ids=st.lists(TEXT, min_size=6, max_size=6, unique=True),
    name=TEXT.map(lambda text: " ".join(text.split())),
    texts=column(TEXT).filter(lambda own: len({text.lower() for text in own if text}) == len({*own} - {None})),
    wholes=column(st.integers(-(10**17), 10**17)),
    numbers=column(st.floats(-1e299, 1e299)),
    flags=column(st.booleans()),
    days=column(st.dates(date(1800, 1, 1), date(2260, 1, 1))),
)
def test_values_come_back_from_either_store(graph, ids, name, texts, wholes, numbers, flags, days):
    columns = {name: texts, "whole": wholes, "number": numbers, "flag": flags, "day": days}
    types = {name: "str", "whole": "Int64", "number": float, "flag": "boolean", "day": "datetime64[ms]"}
    frame = pd.DataFrame({key: pd.array(values, types[key]) for key, values in columns.items()}).assign(id=ids)
    results = gp.Measurements(file=frame.assign(test=name), patient="id", name="test", value="number", date="day")
    gp.load(
        graph,
        patients=gp.Patients(file=frame, id="id", numbers=["whole", "number"]),
        measurements=results,
        replace=True,
    )
    assert set(rows(graph, schema.PATIENT, "id", *columns)) == set(zip(ids, *columns.values(), strict=True))
    measured = {row for row in zip(ids, numbers, days, strict=True) if row[1] is not None}
    assert set(rows(graph, schema.MEASURED, "source", "value", "date")) == measured
