"""Neo4j's own jars: from Maven Central or from a folder, and always checked against a list of checksums."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
lazy from jgo.maven import Artifact, MavenContext

from graphpheno.errors import GraphError
from graphpheno.progress import step

FOLDER_VARIABLE, MIRROR_VARIABLE = "GRAPHPHENO_NEO4J_JARS", "GRAPHPHENO_MAVEN_URL"
SERVER_JARS = Path(__file__).with_name("jars.txt")
WAYS_OUT = (
    f"Offline, run `graphpheno neo4j jars FOLDER` on a connected machine, bring the folder and set "
    f"{FOLDER_VARIABLE} to it; or set {MIRROR_VARIABLE} to a Maven mirror; or use an existing server's URI."
)


class JarsUnavailableError(GraphError):
    """The jars are not on this machine and cannot be fetched."""


def class_path(listed: Path = SERVER_JARS) -> list[Path]:
    """Every jar of a list, fetched if it is not in Maven's local repository yet."""
    pins = _pins(listed)
    if folder := os.environ.get(FOLDER_VARIABLE):
        return [_from_folder(Path(folder).expanduser().resolve(), *pin) for pin in pins]
    with FileLock(user_cache_path("graphpheno", ensure_exists=True) / "jars.lock"):
        if missing := [(jar, checksum) for jar, checksum in pins if not _is_intact(_cached(jar), checksum)]:
            with step(f"Fetching {len(missing)} of Neo4j's jars, once"), ThreadPoolExecutor(8) as pool:
                list(pool.map(lambda pin: _fetch(*pin), missing))
    return [_cached(jar) for jar, _ in pins]


def save_jars(folder: Path, listed: Path = SERVER_JARS) -> None:
    """Put the jars of a list in `folder`, to be carried to a machine with no network."""
    folder.mkdir(parents=True, exist_ok=True)
    for jar in class_path(listed):
        if jar.parent != folder.resolve():
            shutil.copyfile(jar, folder / jar.name)


def _pins(listed: Path) -> list[tuple[Artifact, str]]:
    mirror = os.environ.get(MIRROR_VARIABLE)
    maven = MavenContext(remote_repos={"mirror": mirror.rstrip("/")} if mirror else None, timeout=60)
    pins = []
    for checksum, coordinates in map(str.split, listed.read_text().splitlines()):
        group, name, version, classifier = coordinates.split(":")
        pins.append((maven.project(group, name).at_version(version).artifact(classifier=classifier), checksum))
    return pins


def _from_folder(folder: Path, jar: Artifact, checksum: str) -> Path:
    file = folder / jar.filename
    if not _is_intact(file, checksum):
        fault = "does not match its pinned checksum" if file.exists() else "is missing"
        raise JarsUnavailableError(f"{file} {fault}. Fill the folder with `graphpheno neo4j jars FOLDER`.")
    return file


def _fetch(jar: Artifact, checksum: str) -> None:
    _cached(jar).unlink(missing_ok=True)  # jgo writes in place, so a stopped download leaves half a file
    try:
        jar.resolve()
    except (OSError, RuntimeError) as error:
        # Only the error's kind is shown: its text holds the mirror's URL, which may hold a login.
        message = f"Cannot fetch Neo4j's {jar.filename} ({type(error).__name__}).\n{WAYS_OUT}"
        raise JarsUnavailableError(message) from error
    if not _is_intact(_cached(jar), checksum):
        _cached(jar).unlink()
        raise GraphError(f"The fetched {jar.filename} does not match its pinned checksum.\n{WAYS_OUT}")


def _cached(jar: Artifact) -> Path:
    return Path(str(jar.cached_path)).absolute()


def _is_intact(file: Path, checksum: str) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == checksum
