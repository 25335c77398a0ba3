"""A local Neo4j with Graph Data Science: the oracle of a test, and the peer of a benchmark."""

import shutil
from pathlib import Path

import graphpheno as gp
from graphpheno.graph.local.jars import class_path

GDS_JARS = Path(__file__).with_name("gds.txt")


class GdsServer(gp.LocalServer):
    settings = gp.LocalServer.settings | {"dbms.security.procedures.unrestricted": "gds.*"}

    def jars(self):
        """Neo4j looks for procedures in plugins/, and for extensions on the class path."""
        (self.home / "plugins").mkdir(exist_ok=True)
        return super().jars() + [Path(shutil.copy(jar, self.home / "plugins")) for jar in class_path(GDS_JARS)]
