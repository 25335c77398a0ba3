"""The files of SAS, Stata and SPSS. pandas' own reader takes a SAS 0 for 5.4e-79, so pyreadstat reads them."""

from importlib.util import find_spec

import pandas as pd
lazy import pyreadstat

from graphpheno.errors import InputError
from graphpheno.files import unzipped
from graphpheno.graph.columns import plain_name
from graphpheno.loading.sources import Source

READERS = {".xpt": "xport", ".sas7bdat": "sas7bdat", ".dta": "dta", ".sav": "sav", ".zsav": "sav", ".por": "por"}


def read_statistical(source: Source, suffix: str) -> pd.DataFrame:
    """Values with a label become that label, unless their column is listed under `numbers`."""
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
    numbers = set(map(plain_name, getattr(source, "numbers", ())))
    for name, labels in about.variable_value_labels.items():
        if plain_name(name) not in numbers and (labelled := frame[name].map(labels)).notna().any():
            frame[name] = labelled.fillna(frame[name].astype("str"))
    return frame
