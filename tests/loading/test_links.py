import numpy as np
import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.simulate import births
from tests.examples import contents, table

BIRTHS = table("""
    id | born       | unit | year
    a1 | 2020-01-10 | 7    | 2020
    a2 | 2020-01-11 | 7    | 2021
    a3 | 2020-01-12 | 8    | 2020
    a4 | 2020-01-13 |      | 2020
    a5 |            | 9    | 2020
""")
DEATHS = table("""
    birth | date       | cause  | age_days
    a1    | 2020-01-12 | sepsis | 2
    a1    | 2020-01-12 | Sepsis | 2.0
    a3    | 2019-12-30 | injury | 0
    zz    | 2020-02-01 | sepsis | 5
          | 2020-02-02 | injury | 6
    NA    | 2020-02-03 | sepsis | 7
""")


def load(graph, rows=DEATHS, patients=BIRTHS, name="death", **keys):
    link = gp.Link(file=rows, **{"key": "birth", "on": "id"} | keys)
    return gp.load(graph, patients=gp.Patients(file=patients, id="id"), links={name: link})


def cells(column):
    return [None if pd.isna(value) else value for value in column]


def test_deaths_reach_their_births_and_every_row_is_accounted_for(graph):
    audit = load(graph, not_before={"date": "born"}, otherwise={"cause": "alive", "age_days": 28}, by=["cause", "unit"])
    patients = graph.patients()
    assert cells(patients["death_cause"].str.lower()) == ["sepsis", "alive", None, "alive", "alive"]
    assert cells(patients["death_age_days"]) == [2, 28, None, 28, 28]
    assert cells(patients["death_linked"]) == [True, False, None, False, False]
    assert audit.set_aside[["line", "reason"]].to_numpy().tolist() == [
        [5, "no key"],
        [6, "no key"],
        [4, "no patient has the key"],
        [3, "date before born"],
    ]
    rates = {
        (of, None if pd.isna(value) else value): (n, linked)
        for _, of, by, value, n, linked, _ in audit.linkage.to_numpy()
        if by != "unit" or pd.notna(value)
    }
    assert rates == {
        ("rows", None): (5, 2),
        ("patients", None): (5, 2),
        ("rows", "injury"): (2, 1),
        ("rows", "sepsis"): (3, 1),
        ("patients", "7"): (2, 1),
        ("patients", "8"): (1, 1),
        ("patients", "9"): (1, 0),
    }


def test_many_patients_share_a_row_by_a_key_of_two_columns(embedded):
    units = table("code|year|beds\n007|2020|10\n7.0|2021|12\n8|2021|30")
    load(embedded, units.replace("007", "7"), name="unit", key=["code", "year"], on=["unit", "year"])
    assert cells(embedded.patients()["unit_beds"]) == [10, 12, None, None, None]
    load(again := gp.open(embedded.location + "2"), units, name="unit", key=["code", "year"], on=["unit", "year"])
    assert contents(again) == contents(embedded)


def test_a_link_can_follow_another(embedded):
    links = {
        "unit": gp.Link(file=table("unit|town\n7|Ayr\n8|ayr\n9|Oban"), key="unit"),
        "town": gp.Link(file=table("name|town_size\nAYR|46"), key="name", on="unit_town"),
    }
    gp.load(embedded, patients=gp.Patients(file=BIRTHS, id="id"), links=links)
    assert cells(embedded.patients()["town_size"]) == [46, 46, 46, None, None]


def test_a_table_with_no_rows_links_nobody(embedded):
    load(embedded, DEATHS[:0], otherwise={"cause": "alive"})
    assert cells(embedded.patients()["death_cause"]) == ["alive"] * 5


CONFLICT = table("birth|seen|cause|weight\na1|2|sepsis|\na2|1|injury|900\na1|1|injury|700")


def test_a_key_that_is_not_unique_is_refused_with_both_rows(embedded):
    with pytest.raises(gp.InputError, match=r"row 3.*'a1' is a duplicate key, also on row 1, with another 'seen'"):
        load(embedded, CONFLICT)
    assert not embedded.dataset()


@pytest.mark.parametrize(("keys", "cause"), [({"duplicates": "merge"}, None), ({"episodes": "seen"}, "sepsis")])
@pytest.mark.parametrize("order", [1, -1])
def test_or_its_rows_are_united_as_asked_in_any_order(embedded, keys, cause, order):
    load(embedded, CONFLICT[::order], **keys)
    assert cells(embedded.patients().loc["a1", ["death_cause", "death_weight"]]) == [cause, 700]


def test_repeated_patients_are_dropped_only_on_request_and_only_if_the_same(embedded):
    twice = pd.concat([BIRTHS, BIRTHS[:2]])
    with pytest.raises(gp.InputError, match='duplicates = "drop"'):
        gp.load(embedded, patients=gp.Patients(file=twice, id="id"))
    with pytest.raises(gp.InputError, match="with another 'unit'"):
        gp.load(embedded, patients=gp.Patients(file=twice.assign(unit=range(7)), id="id", duplicates="drop"))
    audit = gp.load(embedded, patients=gp.Patients(file=twice, id="id", duplicates="drop"))
    assert len(embedded.patients()) == 5 and "2 further rows" in repr(audit)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rows": DEATHS.replace("a3", "A3")}, "'A3' is written 'a3' in the patients table"),
        ({"rows": table("birth|x\n12|1\n7|1"), "patients": table("id\n12\n007")}, "'7' is written '007'"),
        ({"rows": table("birth|x\nb1|1\nb2|1")}, "match nothing in the patients table, whose keys are like 'a1'"),
        ({"patients": BIRTHS.assign(death_cause="x")}, "second column 'death_cause'"),
        ({"on": "idd"}, "Did you mean 'id'"),
        ({"on": ["id", "year"]}, "as many columns"),
        ({"not_before": {"date": "unit"}}, "needs dates in 'unit'"),
        ({"otherwise": {"age_days": "never"}}, "cannot put 'never'"),
        ({"otherwise": {"caus": "alive"}}, "Did you mean 'cause'"),
    ],
)
def test_a_link_that_would_go_wrong_is_refused(embedded, changes, message):
    with pytest.raises(gp.InputError, match=message):
        load(embedded, **changes)


def test_simulated_births_link_as_pandas_merges_them(embedded):
    tables = births(30_000)
    links = {
        "death": gp.Link(file=tables["deaths"], key="birth_id"),
        "facility": gp.Link(file=tables["facilities"], key="facility"),
    }
    audit = gp.load(
        embedded, patients=gp.Patients(file=tables["births"], id="birth_id", duplicates="drop"), links=links
    )
    merged = tables["births"].drop_duplicates().merge(tables["deaths"].drop_duplicates(), "left", on="birth_id")
    merged = merged.merge(tables["facilities"], "left", on="facility").sort_values("birth_id")
    assert cells(embedded.patients()["death_cause"]) == cells(merged["cause"])
    assert cells(embedded.patients()["facility_type"]) == cells(merged["type"])
    assert np.allclose(audit.linkage["rate"].iloc[[0, 3]], [0.7878, 0.9683], atol=0.004)
