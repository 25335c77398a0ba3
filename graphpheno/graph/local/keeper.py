"""A small process that stops a server once no client has been connected for a while."""

import sys
import time
from contextlib import suppress

import psutil

from graphpheno.graph.local.server import LocalServer

LAST_USED = "last-used"  # clients touch this file, as a short query can fall between two looks


def keep(server: LocalServer, process: psutil.Process, idle_seconds: float) -> None:
    last_seen = time.time()
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        time.sleep(min(5, idle_seconds / 4))
        if server.process() != process:  # the folder was deleted or moved under it
            process.kill()
            return
        with server.lock:
            if any(link.status == psutil.CONN_ESTABLISHED for link in process.net_connections("tcp")):
                last_seen = time.time()
            with suppress(FileNotFoundError):
                last_seen = max(last_seen, (server.home / LAST_USED).stat().st_mtime)
            if time.time() - last_seen > idle_seconds and server.process() == process:
                server.stop()
                return


def launched(server: LocalServer) -> psutil.Process | None:
    """By its command, as whoever started it may have been killed before noting its id."""
    with server.lock:  # which the starter holds until the server is up
        own = (each for each in psutil.process_iter(["cmdline"]) if server.argument in (each.info["cmdline"] or ()))
        return server.process() or next(own, None)


if __name__ == "__main__":
    kept = LocalServer(sys.argv[1])
    with suppress(psutil.NoSuchProcess):
        if found := launched(kept):
            keep(kept, found, float(sys.argv[2]))
