"""The real command line on a terminal, so that its progress shows when to strike."""

import os
import pty
import subprocess
import sys
import time
from contextlib import suppress

from graphpheno.drafts.drafting import PREFIX


class Watched:
    def __init__(self, *arguments, **options):
        self._terminal, theirs = pty.openpty()
        command = [sys.executable, "-m", "graphpheno", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=theirs, stderr=theirs, start_new_session=True, **options)
        os.close(theirs)
        self.output, self.steps = "", []  # each step that was shown, and when

    def until(self, is_reached):
        """Read until the steps so far satisfy `is_reached`, or the command ends."""
        with suppress(OSError):  # which is how a terminal ends
            while not is_reached(self.steps):
                self.output += os.read(self._terminal, 1 << 16).decode(errors="replace")
                shown = self.output.split(f"\r{'':75}\r")[1:]
                self.steps += [(text, time.monotonic()) for text in shown[len(self.steps) :]]
        return self

    def until_shown(self, text, times=1):
        return self.until(lambda steps: sum(step.startswith(text) for step, _ in steps) >= times)

    def signal(self, number):
        """To its whole group, as a terminal or a scheduler sends it."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def finish(self):
        self.until(lambda _: False)
        os.close(self._terminal)
        return self.process.wait()


def eventually(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds()


def drafts(folder):
    return [name for _, folders, _ in os.walk(folder) for name in folders if name.startswith(PREFIX)]


def results(out):
    """Every file of a run but its graph, once no drafts are left."""
    assert eventually(lambda: not drafts(out))
    files = (file for file in out.rglob("*") if file.is_file() and "graph.duckdb" not in str(file))
    return {str(file.relative_to(out)): file.read_bytes() for file in files if file.name != ".lock"}
