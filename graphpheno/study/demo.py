"""A simulated cohort and its study file, written out as a user's own would be."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

import pandas as pd

from graphpheno import simulate
from graphpheno.errors import InputError, suggest
from graphpheno.spreadsheet import to_csv

DEMOS: dict[str, Callable[..., dict[str, pd.DataFrame]]] = {
    "inpatients": simulate.inpatients,
    "nutrition": simulate.infants,
    "ages": simulate.children,
    "profiles": simulate.preterm,
    "births": partial(simulate.births, 200_000),
}


def write_demo(name: str, folder: Path) -> Path:
    """Returns the study file."""
    if name not in DEMOS:
        raise InputError(f"There is no demo {name!r}. {suggest(name, DEMOS)}")
    study = folder / f"{name}.toml"
    texts = {folder / f"{table}.csv": to_csv(rows) for table, rows in DEMOS[name]().items()}
    texts[study] = (files(simulate) / study.name).read_text(encoding="utf-8")
    for file, text in texts.items():
        if file.exists() and file.read_bytes() != text.encode():
            raise InputError(f"{file} is not as the demo would write it. Move it away, or choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in texts.items():
        file.write_bytes(text.encode())
    return study
