"""Neo4j Browser on a graph, served from this process."""
