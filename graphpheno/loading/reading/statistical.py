"""The files of SAS, Stata and SPSS. pandas' own reader takes a SAS 0 for 5.4e-79, so pyreadstat reads them."""

import re
from importlib.util import find_spec

import numpy as np
import pandas as pd
lazy import pyreadstat

from graphpheno.errors import InputError
from graphpheno.files import unzipped
from graphpheno.graph.columns import plain_name
from graphpheno.loading.reading.table import matches
from graphpheno.loading.sources import Keyed, Source

SAS_DATES = r"MONYY|WORDDAT|WEEKDAT|YYMM|YYMON|MMYY|DDMMYY|MMDDYY|NLDATE\d"  # those that pyreadstat may leave as days
READERS = {".xpt": "xport", ".sas7bdat": "sas7bdat", ".dta": "dta", ".sav": "sav", ".zsav": "sav", ".por": "por"}


def read_statistical(source: Source, suffix: str) -> pd.DataFrame:
    """Values with a label become that label, but for ids, codes and the columns listed under `numbers`."""
    if not find_spec("pyreadstat"):
        raise InputError(f"{source.file} needs pyreadstat. Install graphpheno with its extra: pip install '.[stats]'")
    stated = {"encoding": source.encoding} if "encoding" in source.model_fields_set and suffix != ".por" else {}
    try:
        with unzipped(source.file) as stream:
            frame, about = getattr(pyreadstat, f"read_{READERS[suffix]}")(stream, **stated)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        raise InputError(
            f"{source.file} cannot be read as a {suffix} file: {error}. If its text is the cause, set `encoding`."
        ) from error
    # Stata's floats have single precision: widened, 81.1 would read 81.0999984741211.
    frame = frame.astype(
        {
            name: "float32"
            for name, kind in about.readstat_variable_types.items()
            if kind == "float" and frame[name].dtype.kind == "f"
        }
    )
    for name, shown_as in about.original_variable_types.items():
        if frame[name].dtype.kind == "f" and re.match(SAS_DATES, shown_as or ""):
            frame[name] = pd.to_datetime(frame[name], unit="D", origin="1960-01-01")
    for name, labels in about.variable_value_labels.items():
        if not _is_listed(name, source, "numbers", "code", "id", "patient", "key"):
            frame[name] = _labelled(frame[name], labels, source)
    return frame


def _labelled(values: pd.Series, labels: dict, source: Source) -> pd.Series:
    """Among plain numbers, a label may mark a gap, as 999 does, or only an end of a scale."""
    marks = [*own for column, own in source.missing.items() if plain_name(column) == plain_name(str(values.name))]
    values = values.mask(values.isin(marks) | values.map(labels).isin(marks))
    if (labelled := values.map(labels)).isna().all():
        return values
    if (
        values.dtype.kind in "if"
        and labelled.count() < values.count()
        and isinstance(source, Keyed)
        and not _is_listed(values.name, source, "categories")
    ):
        value = values[labelled.notna()].iloc[0]
        raise InputError(
            f"{source.file}, column {values.name!r}: {value} has the label {labels[value]!r}, and other values "
            "have none. List it under `missing`, or the column under `numbers` or `categories`."
        )
    return labelled.fillna(values.astype("str"))


def _is_listed(column: object, source: Source, *keys: str) -> bool:
    patterns = [*np.atleast_1d(getattr(source, key, [])) for key in keys]
    return any(matches(str(column), pattern) for pattern in patterns)
