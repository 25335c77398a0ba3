"""A process that outlives the one that drafts files, even if that is killed. It imports nothing of graphpheno."""

import json
import shutil
import sys
from pathlib import Path


def sweep(lines: list[str]) -> None:
    """Move and remove files if the last order is to commit. Delete the scratch folders in any case."""
    orders = [json.loads(line) for line in lines if line.endswith("\n")]
    try:
        for verb, *paths in orders if orders[-1:] == [["commit"]] else ():
            if verb == "move":
                Path(paths[0]).replace(paths[1])
            elif verb == "remove":
                Path(paths[0]).unlink(missing_ok=True)
    finally:
        for verb, *paths in orders:
            if verb == "scratch":
                shutil.rmtree(paths[0], ignore_errors=True)


if __name__ == "__main__":
    sweep(sys.stdin.readlines())
