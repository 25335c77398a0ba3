"""Set up .venv with pip, then run the demo, the tests or the linters. Needs only Python 3.15 or later.

python3 dev.py demo
python3 dev.py test [pytest's arguments]
python3 dev.py test-long [pytest's arguments]
python3 dev.py lint
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTEST = ["pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadgroup"]
TASKS = {  # the extras that each needs, and its commands
    "demo": ("", [["graphpheno", "demo"]]),
    "test": ("[test]", [[*PYTEST, "-m", "not long"]]),
    "test-long": ("[test]", [[*PYTEST, "-m", "long"]]),
    "lint": ("[test,lint]", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]),
}


def run(program: str, *arguments: str) -> None:
    if status := subprocess.run([BIN / program, *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def main(task: str = "", *arguments: str) -> None:
    if task not in TASKS or sys.version_info < (3, 15):
        sys.exit(__doc__)
    extras, commands = TASKS[task]
    installed, wanted = VENV / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if not installed.exists() or installed.read_bytes() != wanted:
        print(f"Installing graphpheno{extras} into {VENV}", flush=True)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        run("python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}")
        installed.write_bytes(wanted)
    for command in commands:
        run(*command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
