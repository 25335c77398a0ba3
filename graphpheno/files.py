"""Files and folders that hold patient data or secrets."""

import os
import tempfile
from pathlib import Path


def private_folder(folder: Path) -> Path:
    """Make `folder`, or keep it, readable by its owner alone."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def write_private(file: Path, text: str) -> None:
    """Replace `file` in one step with one that its owner alone can read."""
    handle, draft = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="") as stream:
            stream.write(text)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
