"""A real Neo4j server on this machine, with no Docker and no installed Java."""
