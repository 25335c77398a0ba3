"""Dates as people write them. The column must prove whether the day or the month comes first."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphpheno.errors import InputError
from graphpheno.loading.reading.table import TextTable

TIME = r"[ T:]\d{1,2}:\d\d.*$"
SHAPE = r"\d{4}-\d\d?-\d\d?|\d\d?-\d\d?-\d{4}|\d\d?-\d\d?-\d\d|\d\d?-?[A-Za-z]{3,9}-?\d{2,4}|[A-Za-z]{3,9}-\d\d?-\d{4}"
FORMATS = ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d%b%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y"]
SERIAL = r"\d{5}([.,]\d+)?"
CLOCK = r"(?i)[ T:](?P<h>\d{1,2}):(?P<m>\d\d)(?::(?P<s>\d\d))?[.,\d]* ?(?P<half>(?:[ap]\.?m)?)"


def is_date(cells: pd.Series) -> pd.Series:
    return _dashed(cells).str.fullmatch(SHAPE)


def parse_dates(cells: pd.Series, table: TextTable) -> pd.Series:
    """The days of filled cells, without the time of day."""
    if given := table.source.date_format:
        text, formats = without_time(cells), [re.sub(r"[ T:]?%[HI].*", "", given), FORMATS[0]]
    else:
        text, formats = _dashed(cells).str.replace(r"^((?:19|2\d)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", regex=True), FORMATS
    try:
        readings = [_read(text, form) for form in formats]
    except ValueError as error:
        raise InputError(f"{table.label}: `date_format` {given!r} cannot be used. {error}") from error
    if given:  # a workbook's own dates, among typed ones, come as ISO
        readings = [readings[0].fillna(readings[1])]
    best = max(readings, key=lambda reading: reading.count())
    if best.isna().any():
        if re.fullmatch(SERIAL, (unread := cells[best.isna()]).iloc[0]):
            table.refuse(
                unread, "is a count of days, which each program starts on another. Format the column as dates."
            )
        table.refuse(
            cells[best.isna()], 'is not a date like the rest. Correct it, or set `date_format`, such as "%d/%m/%y".'
        )
    for reading in readings:
        if reading.notna().all() and (reading != best).any():
            table.refuse(
                cells[reading != best],
                'could have the day or the month first. Set `date_format` to "%d/%m/%Y" or "%m/%d/%Y".',
            )
    return best.astype("datetime64[ms]")


def parse_hours(cells: pd.Series) -> pd.Series:
    """The time of day as it is written, in hours; missing where there is none.

    >>> parse_hours(pd.Series(["2021-03-14T06:30:00+01:00", "3/14/2021 12:15 a.m.", "2021-03-14"])).tolist()
    [6.5, 0.25, nan]
    """
    found = pc.extract_regex(pa.array(cells), CLOCK)
    hours, minutes, seconds = (
        pc.utf8_lpad(pc.struct_field(found, part), 1, "0").cast(pa.float64()).to_numpy(zero_copy_only=False)
        for part in "hms"
    )
    half = pc.utf8_lower(pc.utf8_slice_codeunits(pc.struct_field(found, "half"), 0, 1)).to_numpy(zero_copy_only=False)
    hours = np.select([half == "a", half == "p"], [hours % 12, hours % 12 + 12], hours)
    return pd.Series(hours + minutes / 60 + seconds / 3600, cells.index)


def _read(text: pd.Series, form: str) -> pd.Series:
    days = pd.to_datetime(text, format=form, errors="coerce").dt.normalize()
    if "%y" in form:  # a year of two digits is never in the future
        days = days.mask(days.dt.year > pd.Timestamp.today().year, days - pd.DateOffset(years=100))
    return days


def without_time(cells: pd.Series) -> pd.Series:
    return cells.str.replace(TIME, "", regex=True)


def _dashed(cells: pd.Series) -> pd.Series:
    return without_time(cells).str.replace(r"[/., ]+", "-", regex=True)
