"""Ages and follow-up, worked out alike for every format from its dates of birth, contact and death."""

from dataclasses import replace

import pandas as pd

from graphpheno.loading.cells.casting import Kind, cast
from graphpheno.loading.reading import read_table
from graphpheno.loading.sources import Mapped, Source

DAYS_A_YEAR = 365.25


def with_timeline(made: dict[str, Mapped], date_format: str | None) -> dict[str, Mapped]:
    """A patient's index date is their first visit. They are followed until death, or else their last contact."""

    def read(kind: str, **kinds: Kind) -> pd.DataFrame:
        """In the order of the rows. A column that the table lacks is missing throughout."""
        rows = made[kind].rows.reindex(columns=list(kinds)).assign(filled="1")  # so that no row is dropped as empty
        table = read_table(Source(file=replace(made[kind], rows=rows), date_format=date_format), kind, None)
        return pd.DataFrame({name: cast(table.cells[name], own, table) for name, own in kinds.items()})

    def with_columns(kind: str, columns: pd.DataFrame) -> Mapped:
        """The mapping's own columns of those names come first."""
        rows = made[kind].rows
        return replace(
            made[kind], rows=rows.join(columns.drop(columns=rows.columns, errors="ignore").set_axis(rows.index))
        )

    def ids(kind: str) -> pd.Index:
        return pd.Index(
            made[kind].rows.reindex(columns=["id" if kind == "patients" else "patient"]).iloc[:, 0], dtype="str"
        )

    lives = read("patients", birth_date="date", birth_year="number", death_date="date").set_axis(ids("patients"))
    changed = {}
    if "contacts" in made:
        contacts = read("contacts", date="date", is_visit="flag").set_axis(ids("contacts"))
        first = contacts["date"].where(contacts["is_visit"].fillna(True)).groupby(level=0).min().reindex(lives.index)
        last = contacts["date"].groupby(level=0).max().reindex(lives.index)
        days = (lives["death_date"].fillna(last) - first).dt.days.clip(lower=0)
        if "died" in made["patients"].rows:  # one who died on a day unknown has no known time
            days = days.mask(
                read("patients", died="flag")["died"].to_numpy(bool, na_value=False) & lives["death_date"].isna()
            )
        timeline = {"index_date": first, "age": _years(lives, first) // 1, "follow_up_days": days}
        changed["patients"] = with_columns("patients", pd.DataFrame(timeline))
    if "diagnoses" in made and "date" in made["diagnoses"].rows:
        own = lives[~lives.index.duplicated()].reindex(ids("diagnoses"))
        ages = _years(own, read("diagnoses", date="date")["date"].set_axis(own.index))
        changed["diagnoses"] = with_columns("diagnoses", ages.round(3).to_frame("age"))
    return made | changed


def _years(lives: pd.DataFrame, dates: pd.Series) -> pd.Series:
    """Age on those dates. With only a year of birth, it is the age reached in that year."""
    born = lives["birth_date"].dt
    whole = dates.dt.year - born.year - (dates.dt.month * 100 + dates.dt.day < born.month * 100 + born.day)
    exact = ((dates - lives["birth_date"]).dt.days / DAYS_A_YEAR).clip(whole.to_numpy(), whole.to_numpy() + 0.999)
    return exact.where(exact.notna(), (dates.dt.year - lives["birth_year"].astype(float)).to_numpy())
