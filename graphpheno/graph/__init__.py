"""The graph: its schema, the API over it, the two stores beneath it and the local Neo4j."""
