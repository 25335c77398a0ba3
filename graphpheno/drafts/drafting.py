"""Draft files in hidden folders, and have the sweeper put them in place."""

import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PREFIX = ".graphpheno-draft-"
ABANDONED_SECONDS = 24 * 3600  # only a power cut or the like leaves a scratch folder


class Drafts:
    """Get one from `drafting`."""

    def __init__(self, orders: IO[str]) -> None:
        self._orders = orders
        self._scratches: dict[Path, Path] = {}

    def scratch(self, parent: Path) -> Path:
        """A folder in `parent` that its owner alone can read, and that goes when the block ends."""
        if parent not in self._scratches:
            _remove_abandoned(parent)
            self._scratches[parent] = parent / f"{PREFIX}{uuid.uuid4().hex}"
            self.order("scratch", self._scratches[parent])
            self._scratches[parent].mkdir(mode=0o700)
        return self._scratches[parent]

    def draft(self, target: Path) -> Path:
        """Where to make the file or folder that is to become `target`."""
        draft = self.scratch(target.parent) / target.name
        self.order("move", draft, target)
        return draft

    def write(self, target: Path, text: str, private: bool = True) -> None:
        if target.is_dir():  # which would stop the sweeper halfway
            raise IsADirectoryError(f"{target} is a folder. Move it away.")
        (draft := self.draft(target)).touch(0o600 if private else 0o666)
        with draft.open("w", encoding="utf-8", newline="") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())  # some disks tell only now that they are full

    def remove(self, target: Path) -> None:
        self.order("remove", target)

    def order(self, verb: str, *paths: Path) -> None:
        print(json.dumps([verb, *(str(path.absolute()) for path in paths)]), file=self._orders, flush=True)


@contextmanager
def drafting() -> Iterator[Drafts]:
    """If the block ends well, all its drafts take their places. However it ends, none is left."""
    command, pipe = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sweeper.py"))], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stderr=pipe, text=True, start_new_session=True) as sweeper:
        assert sweeper.stdin
        drafts = Drafts(sweeper.stdin)
        try:
            yield drafts
            drafts.order("commit")
        finally:
            _, errors = sweeper.communicate()
    if sweeper.returncode:
        raise OSError(f"New files could not be put in place: {errors.strip().rpartition('\n')[2]}")


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(folder)
