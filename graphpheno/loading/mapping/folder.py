"""Which of a folder's files are which table."""

import re
from collections import defaultdict
from pathlib import Path

from graphpheno.errors import InputError
from graphpheno.loading.reading import TABLES, suffix_of

JSON = "json"  # the one table of all JSON documents
JSON_SUFFIXES = (".json", ".ndjson", ".jsonl")
DATABASES = (".duckdb", ".db", ".ddb")
NUMBERING = re.compile(r"^\d+[a-z]?[_-]|([_.-]+(part)?[_-]?\d+)+$")  # 2b_concept, measurement_003
PART = re.compile(r"(part|data)[_-]?\d+([_.-].*)?|\d+")  # such a file is named after its folder


def files_by_table(folder: Path) -> dict[str, list[Path]]:
    """Subfolders count too. Hidden files, and those by which a spreadsheet marks a file as open, do not."""
    found = defaultdict(list)
    for file in sorted(folder.rglob("*", recurse_symlinks=True)):
        if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts):
            if suffix_of(file) in JSON_SUFFIXES:
                found[JSON].append(file)
            elif suffix_of(file) in TABLES:
                stem = _stem(file)
                for name in {stem, file.parent.name.lower() if PART.fullmatch(stem) else NUMBERING.sub("", stem)}:
                    found[name].append(file)
    return dict(found)


def check_once(files: list[Path]) -> None:
    """Numbered files side by side are parts of one table. Others are likelier copies, which would count twice."""
    seen: dict[str, Path] = {}
    for file in files:
        first = seen.setdefault(_stem(file), file) if file.parent == files[0].parent else files[0]
        if first != file:
            raise InputError(f"{first} and {file} are the same table. Move one out of the folder.")


def _stem(file: Path) -> str:
    return file.name.lower().removesuffix(".gz").removesuffix(suffix_of(file))
