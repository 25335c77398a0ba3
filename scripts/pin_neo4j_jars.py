"""Rewrite the list of Neo4j's jars and their checksums. For maintainers; needs Maven.

python scripts/pin_neo4j_jars.py 5.26.30
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

LIST = Path(__file__).parents[1] / "graphpheno/graph/local/jars.txt"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>graphpheno</groupId><artifactId>pin</artifactId><version>0</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{}</version>
</dependency></dependencies></project>"""
LIST_DEPENDENCIES = [
    *("mvn", "--quiet", "--batch-mode", "--strict-checksums"),
    "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:list",
    *("-DincludeScope=runtime", "-DoutputFile=found.txt", "-DoutputAbsoluteArtifactFilename=true"),
]
FOUND = re.compile(r"^\s*([^:\s]+):([^:]+):jar:(?:([^:]+):)?([^:]+):(?:compile|runtime):(.+?\.jar)", re.M)


def main(version: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(version))
        subprocess.run(LIST_DEPENDENCIES, cwd=folder, check=True)
        found = FOUND.findall(Path(folder, "found.txt").read_text())
    lines = [
        f"{hashlib.sha256(Path(file).read_bytes()).hexdigest()} {group}:{name}:{number}:{classifier}\n"
        for group, name, classifier, number, file in found
    ]
    LIST.write_text("".join(lines))  # in Maven's order, which is the class path's
    print(f"Pinned {len(lines)} jars in {LIST}")


if __name__ == "__main__":
    main(sys.argv[1])
