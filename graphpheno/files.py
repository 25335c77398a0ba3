"""Files and folders: those that hold patient data or secrets, and those that ship with the package."""

import gzip
import os
import tempfile
from pathlib import Path
from typing import IO, cast

PACKAGE = Path(__file__).parent


def shipped(folder: str) -> Path:
    """A top-level folder of the repository, which a wheel carries inside the package."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def unzipped(file: Path) -> IO[bytes]:
    return cast("IO[bytes]", gzip.open(file)) if file.suffix.lower() == ".gz" else file.open("rb")


def private_folder(folder: Path) -> Path:
    """Make `folder`, or keep it, readable by its owner alone."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def write_private(file: Path, text: str) -> None:
    """Replace one small file in one step, so that its owner alone can read it. Patients' data goes through drafts/."""
    handle, draft = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    os.close(handle)
    try:
        Path(draft).write_text(text, encoding="utf-8", newline="")
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
