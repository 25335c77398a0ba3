"""Write the guesses as a commented study file."""

import json
import os
import re
import tomllib
import warnings
from pathlib import Path

from graphpheno.errors import InputError
from graphpheno.loading import Tables, stage
from graphpheno.progress import step
from graphpheno.study.init import proposing
from graphpheno.study.init.roles import Keys
from graphpheno.study.init.survey import survey

OPENING = """# Drafted by `graphpheno init`. Every line is a guess from names and values: check each.
# docs/study-file.md explains the keys.
"""
ABOUT = {
    "source": "Tables of a known format.",
    "patients": "A row for each patient. Every other column is loaded with them.",
    "diagnoses": "`system` is icd10 (WHO's), icd10cm, icd10am or icd9cm.",
    "drugs": "ATC codes, or names. A `dictionary` gives codes to names, and names to codes.",
    "measurements": "Results of tests, and vital signs.",
    "nutrition": "What each patient was given on each day.",
    "links": "A further table, whose columns go to the patients.",
    "views": "Each view is one way of telling patients apart, and gets phenotypes of its own.",
}
TIME_ZERO = (
    "# Before you score outcomes, name the column of dates after which events must not count:\n# time_zero = {}\n"
)
CLOSING = """
[phenotypes]
methods = ["louvain"]  # also "kmeans", "ward", "lca" and others

# To analyse only some of the patients:
# [cohort]
# where = "age >= 65"

# To see whether the phenotypes predict anything better than age and sex. A view must hold nothing that came later.
# [outcomes]
"""


def init_study(folder: str | Path, out: str | Path | None = None, *, encoding: str | None = None) -> Path:
    """Draft `out`, by default study.toml in the folder. If the tables do not load as drafted, a warning says why."""
    folder = Path(folder).expanduser()
    out = Path(out or (folder if folder.is_dir() else folder.parent) / "study.toml").expanduser()
    if out.exists():
        raise InputError(f"{out} exists. Move it away, or choose another --out.")
    with step("Looking at the tables"):
        sections, unused = survey(folder, encoding)
    out.parent.mkdir(parents=True, exist_ok=True)
    text = OPENING + "".join(_section(name, keys, out.parent) for name, keys in sections.items())
    text += f"\n# Not used: {_value(tuple(unused), out.parent)}\n" * bool(unused)
    if unused:
        warnings.warn(f"The draft does not use: {', '.join(unused)}. Add any that you need.", stacklevel=2)
    outcomes: dict[str, Keys] = {}
    try:
        staged = stage(Tables(**tomllib.loads(text)).within(out.parent))
        views, outcomes = proposing.views(staged), proposing.outcomes(staged)
        text += _section("views", views, out.parent)
        if not views:
            raise InputError("There are no codes, and too few columns of numbers, to make a view from. Add one.")
    except InputError as error:
        warnings.warn(f"{out} needs a change before it runs. {error}", stacklevel=2)
    examples = outcomes or {"my_outcome": {"column": "a column of yes and no"}}
    out.write_text(text + CLOSING + "".join(f"# {line}\n" for line in _lines(examples, out.parent)), encoding="utf-8")
    return out


def _section(name: str, keys: Keys, start: Path) -> str:
    kind, *own = name.split(".", 1)
    example = {"source": '"index_date"', "patients": '"..."'}.get(kind)
    lines = [f"\n# {ABOUT[kind]}", f"[{'.'.join([kind, *map(_key, own)])}]", *_lines(keys, start)]
    return "\n".join(lines) + "\n" + (TIME_ZERO.format(example) if example else "")


def _lines(keys: Keys, start: Path) -> list[str]:
    """An empty list stands for a key for which nothing was found."""
    return [f"{_key(key)} = {_value(value, start)}" for key, value in keys.items() if value != []]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def _value(value: object, start: Path) -> str:
    """A list of one is written as that one, and a tuple always as a list."""
    if isinstance(value, dict):
        return f"{{ {', '.join(_lines(value, start))} }}"
    if isinstance(value, Path):
        value = Path(os.path.relpath(value.resolve(), start.resolve())).as_posix()
    return json.dumps(value[0] if isinstance(value, list) and len(value) == 1 else value, ensure_ascii=False)
