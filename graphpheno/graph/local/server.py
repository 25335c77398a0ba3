"""Start, find and stop a Neo4j whose data, settings and password live in one private folder."""

import json
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from filelock import FileLock
from platformdirs import user_data_path, user_state_path

from graphpheno.errors import GraphError
from graphpheno.files import private_folder, write_private
from graphpheno.graph.local.jars import class_path
from graphpheno.graph.local.java import Java
from graphpheno.progress import step

HOST, DATABASE = "127.0.0.1", "neo4j"
LOCK = "graphpheno.lock"  # also marks a folder as ours
START_SECONDS, STOP_SECONDS = 300, 120
SETTINGS = {
    "server.default_listen_address": HOST,
    "server.http.enabled": "false",
    "server.directories.import": "import",  # or LOAD CSV reads any file of the user's
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # or stopping takes 10 s
    "db.tx_log.preallocate": "false",  # or an empty database takes 515 MB
    "db.tx_log.rotation.retention_policy": "keep_none",  # or deleted patients stay in the logs for days
}


class LocalServer:
    """The server in `home`, running or not. It listens on loopback only, behind a generated password."""

    main_class = "org.neo4j.server.CommunityEntryPoint"
    settings = SETTINGS

    def __init__(self, home: Path | str | None = None) -> None:
        self.home = Path(home or user_data_path("graphpheno") / "neo4j").expanduser().resolve()

    @classmethod
    def running(cls) -> list[LocalServer]:
        """Every server that this user has started and that still runs, whatever its home."""
        homes = {entry.read_text(encoding="utf-8") for entry in _registry().glob("[0-9]*")}
        return [server for server in map(cls, sorted(homes)) if server.process()]

    @classmethod
    def listening_at(cls, uri: str) -> LocalServer | None:
        address = urlsplit(uri)
        port, servers = address.port, cls.running() if address.hostname in (HOST, "localhost") else []
        return next((server for server in servers if server.port == port), None)

    @property
    def port(self) -> int:
        return self._state().get("port", 0)

    @property
    def uri(self) -> str:
        return f"bolt://{HOST}:{self.port}"

    @property
    def password(self) -> str:
        return (self.home / "password").read_text()

    @property
    def ends_when_idle(self) -> bool:
        return self._state().get("idle_seconds") is not None

    @property
    def argument(self) -> str:
        """That of its process's command which no other server's has."""
        return f"--home-dir={self.home}"

    @cached_property
    def lock(self) -> FileLock:
        """Held by whoever starts, stops or rebuilds this server."""
        if self.home.exists() and not (self.home / LOCK).exists() and any(self.home.iterdir()):
            raise GraphError(f"{self.home} holds other files. Give Neo4j an empty or new folder as its home.")
        private_folder(self.home)
        (self.home / LOCK).touch()
        return FileLock(self.home / "busy")

    def process(self) -> psutil.Process | None:
        """The server's process, if it runs."""
        with suppress(psutil.Error):
            # Process ids are reused, and folders copied: the command must name this very home.
            if (pid := self._state().get("pid")) and self.argument in psutil.Process(pid).cmdline():
                return psutil.Process(pid)
        return None

    def start(self, *, read_only: bool = False, idle_seconds: float | None = None) -> str:
        """Start the server unless it runs, and return its URI once it answers."""
        with self.lock:
            if not self.process():
                self._launch(read_only, idle_seconds)
            self._await_start()
        return self.uri

    def stop(self) -> bool:
        """Stop the server, and tell whether it was running."""
        if not self.process():
            return False
        with self.lock:
            if process := self.process():
                process.terminate()
                if not self._ends_within(STOP_SECONDS):
                    raise GraphError(f"Neo4j in {self.home} (process {process.pid}) is still stopping.")
            (_registry() / str(self.port)).unlink(missing_ok=True)
        return True

    def folders(self, database: str) -> list[Path]:
        return [self.home / "data" / part / database for part in ("databases", "transactions")]

    def drop_database(self, database: str) -> None:
        if database == DATABASE:
            self.stop()
        for folder in self.folders(database):
            if folder.exists():
                shutil.rmtree(folder)

    @cached_property
    def java(self) -> Java:
        private_folder(self.home / "conf")
        (self.home / "conf/neo4j.conf").touch()
        return Java(self.home, self.jars())

    def jars(self) -> list[Path]:
        return class_path()

    def _launch(self, read_only: bool, idle_seconds: float | None) -> None:
        java, port = self.java, free_port(self.port)
        settings = self.settings | {
            f"server.bolt.{name}_address": f"{HOST}:{port}" for name in ("listen", "advertised")
        }
        if read_only:
            settings["server.databases.read_only"] = DATABASE
        write_private(self.home / "conf/neo4j.conf", "".join(f"{k}={v}\n" for k, v in settings.items()))
        if not (self.home / "password").exists():
            write_private(self.home / "password", secrets.token_hex(16))
        if not (self.home / "data/dbms/auth.ini").exists():
            java.admin("dbms", "set-initial-password", "@password")  # by file, to stay out of the process list
        if idle_seconds is not None:  # first, so that there is no moment at which a kill leaves a server unkept
            keeper = [sys.executable, "-P", "-m", f"{__package__}.keeper", str(self.home), str(idle_seconds)]
            quiet = subprocess.DEVNULL
            subprocess.Popen(keeper, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
        pid = java.serve(self.main_class).pid
        write_private(self.home / "server.json", json.dumps({"pid": pid, "port": port, "idle_seconds": idle_seconds}))
        write_private(private_folder(_registry()) / str(port), str(self.home))

    def _await_start(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        with step("Starting Neo4j"):
            while not _is_listening(self.port):
                if self._ends_within(0.05) or time.monotonic() > deadline:
                    raise GraphError(f"Neo4j did not start. See the logs in {self.home / 'logs'}.")

    def _ends_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            time.sleep(0.05)
            if not self.process():
                return True
        return False

    def _state(self) -> dict[str, Any]:
        try:
            return json.loads((self.home / "server.json").read_text())
        except FileNotFoundError, NotADirectoryError:
            return {}


def _registry() -> Path:
    """A file for each port, naming the home of the server on it: that is how a URI finds its password."""
    return user_state_path("graphpheno") / "servers"


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def free_port(preferred: int) -> int:
    """The port of the last start if it is still free, so that saved URIs keep working."""
    for port in (preferred, 0):
        with suppress(OSError), socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    raise GraphError(f"No port is free on {HOST}.")
