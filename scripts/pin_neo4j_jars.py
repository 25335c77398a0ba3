"""Rewrite a list of jars and their checksums. For maintainers; needs Maven.

python scripts/pin_neo4j_jars.py server 5.26.30
python scripts/pin_neo4j_jars.py browser 5.24.0
python scripts/pin_neo4j_jars.py gds 2.13.9
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
GDS = ("proc", "opengds-extension", "open-model-catalog", "open-write-services")
LISTS = {  # each list's file, and the artifacts that it holds with their dependencies
    "server": ("graphpheno/graph/local/jars.txt", ["org.neo4j:neo4j"]),
    "browser": ("graphpheno/browser/jars.txt", ["org.neo4j.client:neo4j-browser"]),
    "gds": ("tests/gds.txt", [f"org.neo4j.gds:{name}" for name in GDS]),
}
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>graphpheno</groupId><artifactId>pin</artifactId><version>0</version>
<dependencies>{}</dependencies></project>"""
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
LIST_DEPENDENCIES = [
    *("mvn", "--quiet", "--batch-mode", "--strict-checksums"),
    "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:list",
    *("-DincludeScope=runtime", "-DoutputFile=found.txt", "-DoutputAbsoluteArtifactFilename=true"),
]
FOUND = re.compile(r"^\s*([^:\s]+):([^:]+):jar:(?:([^:]+):)?([^:]+):(?:compile|runtime):(.+?\.jar)", re.M)


def main(which: str, version: str) -> None:
    pins, artifacts = LISTS[which]
    with tempfile.TemporaryDirectory() as folder:
        dependencies = [DEPENDENCY.format(*each.split(":"), version) for each in artifacts]
        Path(folder, "pom.xml").write_text(POM.format("".join(dependencies)))
        subprocess.run(LIST_DEPENDENCIES, cwd=folder, check=True)
        found = FOUND.findall(Path(folder, "found.txt").read_text())
    lines = [
        f"{hashlib.sha256(Path(file).read_bytes()).hexdigest()} {group}:{name}:{number}:{classifier}\n"
        for group, name, classifier, number, file in found
    ]
    (ROOT / pins).write_text("".join(lines))  # in Maven's order, which is the class path's
    print(f"Pinned {len(lines)} jars in {pins}")


if __name__ == "__main__":
    main(*sys.argv[1:])
