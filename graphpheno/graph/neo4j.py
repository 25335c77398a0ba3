"""The Neo4j store. Only names from the schema are written into Cypher; everything else is a parameter."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager

import pyarrow as pa

from graphpheno.errors import GraphError
from graphpheno.graph.bolt import Bolt
from graphpheno.graph.schema import INDEXES, KEY, NODES, PATIENT, UNFINISHED, Kind, Node, Relationship, touching
from graphpheno.graph.store import Where, as_lists

NODES_A_PAGE = 20_000
ROWS_A_WRITE = 10_000
VALUES_A_WRITE = 100_000
WRITERS = 2  # a transaction keeps one of the server's cores busy


class Neo4jStore:
    def __init__(self, bolt: Bolt) -> None:
        self.location = bolt.uri
        self._bolt = bolt

    def read(self, kind: Kind, columns: pa.Schema, where: Where) -> pa.Table:
        # A list for each column is many times faster than a record for each row. Unlike collect(), a list
        # comprehension keeps nulls.
        lists = ", ".join(
            f"[x IN found | {_value(kind, name, f'$columns[{i}]')}] AS c{i}" for i, name in enumerate(columns.names)
        )
        cypher = f"{_page(kind, where)} WITH collect(x) AS found RETURN {lists}"
        pages = [columns.empty_table()]
        for low, high in self._pages(kind):
            [values] = self._bolt.run(cypher, low=low, high=high, where=as_lists(where), columns=columns.names)
            pages.append(pa.table(list(map(self._array, values, columns, strict=True)), schema=columns))
        return pa.concat_tables(pages)

    def upsert(self, kind: Node, table: pa.Table) -> None:
        cypher = f"UNWIND $rows AS row MERGE (x:{kind.label} {{{KEY}: row.{KEY}}}) SET x += row"
        size = max(1, VALUES_A_WRITE // table.num_columns)
        self._write_batches(cypher, table, size, lambda batch: {"rows": batch.to_pylist()})

    def add(self, kind: Relationship, table: pa.Table) -> None:
        properties = [name for name in kind.properties if name in table.column_names]
        properties = [name for name in properties if table[name].null_count < len(table)]
        values = ", ".join(f"{name}: $columns.{name}[i]" for name in properties)
        # Each node is looked up once a batch, not once a relationship.
        cypher = (
            f"WITH {_look_up(kind.source, 'source')} AS sources, {_look_up(kind.target, 'target')} AS targets "
            "UNWIND range(0, size($columns.source) - 1) AS i "
            "WITH i, sources[$columns.source[i]] AS a, targets[$columns.target[i]] AS b "
            f"CREATE (a)-[:{kind.type} {{{values}}}]->(b)"
        )

        def parameters(batch: pa.Table) -> dict[str, object]:
            columns, keys = batch.select(properties).to_pydict(), {}
            for end in ("source", "target"):
                encoded = batch[end].combine_chunks().dictionary_encode()
                columns[end], keys[end] = encoded.indices.to_numpy().tolist(), encoded.dictionary.to_pylist()
            return {"columns": columns, "keys": keys}

        self._write_batches(cypher, table, ROWS_A_WRITE, parameters)

    def delete(self, kind: Kind, where: Where) -> None:
        if not self._has_any(kind, where):
            return
        for link, end in touching(kind) if isinstance(kind, Node) else []:
            if where:  # from the chosen nodes, which spares a walk over everyone
                chosen = f"{_match(kind, where)} WITH x AS {'a' if end == 'source' else 'b'} SKIP 0"
                cypher = f"{chosen} {_match(link, {})} WITH x LIMIT {ROWS_A_WRITE} DELETE x RETURN count(*)"
                while self._bolt.run(cypher, write=True, where=as_lists(where)) == [[ROWS_A_WRITE]]:
                    pass
            else:
                self.delete(link, {})
        for low, high in self._pages(kind, NODES_A_PAGE // 4):
            self._bolt.run(f"{_page(kind, where)} DELETE x", write=True, low=low, high=high, where=as_lists(where))

    def foreign(self, kind: Kind, where: Where) -> str | None:
        if not self._has_any(kind, where):  # planning a search takes a cold server most of a second
            return None
        searches = []
        if isinstance(kind, Node):
            ours = [
                f"(r:{link.type} AND a:{link.source.label} AND b:{link.target.label} AND {_is_ours(link, 'r')})"
                for link, _ in touching(kind)
            ]
            searches.append(
                "MATCH (x)-[r]-() WITH r, startNode(r) AS a, endNode(r) AS b "
                f"WHERE NOT ({' OR '.join(ours) or 'false'}) RETURN type(r) + ' relationships'"
            )
        # All the nodes of a label go only when the user says "replace", and a patient only when they say "erase".
        if isinstance(kind, Relationship) or (where and kind is not PATIENT):
            searches.append("UNWIND keys(x) AS name WITH name WHERE NOT name IN $own RETURN 'the property ' + name")
        for search in searches:
            if found := self._bolt.run(
                f"{_match(kind, where)} {search} LIMIT 1", where=as_lists(where), own=list(kind.columns)
            ):
                return found[0][0]
        return None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A whole load would not fit in the server's memory, so each batch commits by itself."""
        yield

    def lock(self) -> AbstractContextManager[None]:
        """A node that is never committed. Its key is unique, so whoever else would create it waits."""
        self._create_indexes()
        return self._bolt.holding(f"MERGE (:{UNFINISHED.label} {{{KEY}: 'lock'}})")

    def _create_indexes(self) -> None:
        wanted = {
            f"graphpheno_{node.label}": f"CONSTRAINT {{}} IF NOT EXISTS FOR (x:{node.label}) REQUIRE x.{KEY} IS UNIQUE"
            for node in NODES
        } | {
            f"graphpheno_{node.label}_{name}": f"INDEX {{}} IF NOT EXISTS FOR (x:{node.label}) ON x.{name}"
            for node, name in INDEXES
        }
        if missing := wanted.keys() - {name for [name] in self._bolt.run("SHOW INDEXES YIELD name")}:
            self._bolt.run_together(["CREATE " + wanted[name].format(name) for name in sorted(missing)], {})
            self._bolt.run("CALL db.awaitIndexes(3600)")

    def scrub(self) -> None:
        """Neo4j has no way to: deleted records stay in its files until it reuses their space."""

    def bolt(self, write: bool) -> Bolt:
        return self._bolt

    def close(self) -> None:
        self._bolt.close()

    def _has_any(self, kind: Kind, where: Where) -> bool:
        return bool(self._bolt.run(f"{_match(kind, where)} RETURN 1 LIMIT 1", where=as_lists(where)))

    def _write_batches(self, cypher: str, table: pa.Table, size: int, parameters: Callable[[pa.Table], dict]) -> None:
        def write(start: int) -> None:
            self._bolt.run_together([cypher], parameters(table.slice(start, size)))

        with ThreadPoolExecutor(WRITERS) as pool:
            list(pool.map(write, range(0, len(table), size)))

    def _pages(self, kind: Kind, size: int = NODES_A_PAGE) -> Iterator[tuple[str, str]]:
        """Ranges of keys, of the nodes or of the relationships' sources, that bound each statement's work."""
        node = kind if isinstance(kind, Node) else kind.source
        cypher = (
            f"MATCH (x:{node.label}) WHERE x.{KEY} > $low WITH x.{KEY} AS key ORDER BY key LIMIT $size "
            "RETURN max(key), count(key)"
        )
        low, count = "", size
        while count == size:
            [[high, count]] = self._bolt.run(cypher, low=low, size=size)
            if count:
                yield low, high
            low = high

    def _array(self, values: list, column: pa.Field) -> pa.Array:
        try:
            if pa.types.is_date(column.type):
                values = [value and value.to_native() for value in values]
            return pa.array(values).cast(column.type)
        except (pa.ArrowException, AttributeError) as error:
            raise GraphError(
                f"In {self.location}, {column.name!r} has been given values that are not {column.type}: {error}"
            ) from error


def _match(kind: Kind, where: Where) -> str:
    """Binds `x` to our nodes or relationships of that kind, and `a` and `b` to a relationship's ends."""
    if isinstance(kind, Node):
        cypher = f"MATCH (x:{kind.label}) WHERE x.{KEY} IS NOT NULL"
    else:
        pattern = f"(a:{kind.source.label})-[x:{kind.type}]->(b:{kind.target.label})"
        cypher = f"MATCH {pattern} WHERE {_is_ours(kind, 'x')}"
    return cypher + "".join(f" AND {_value(kind, name, repr(name))} IN $where.{name}" for name in where)


def _page(kind: Kind, where: Where) -> str:
    node, label = ("x", kind.label) if isinstance(kind, Node) else ("a", kind.source.label)
    page = f"MATCH ({node}:{label}) WHERE $low < {node}.{KEY} <= $high WITH {node} SKIP 0"
    return f"{page} {_match(kind, where)}"  # SKIP keeps the planner from starting at the other end


def _is_ours(kind: Relationship, variable: str) -> str:
    mark = f" AND {variable}.{kind.marked_by} IS NOT NULL" if kind.marked_by else ""
    return f"a.{KEY} IS NOT NULL AND b.{KEY} IS NOT NULL{mark}"


def _value(kind: Kind, column: str, property_name: str) -> str:
    if isinstance(kind, Relationship) and column in ("source", "target"):
        return f"{'startNode' if column == 'source' else 'endNode'}(x).{KEY}"
    return f"x[{property_name}]"


def _look_up(node: Node, end: str) -> str:
    return f"[key IN $keys.{end} | head(COLLECT {{ MATCH (x:{node.label} {{{KEY}: key}}) RETURN x }})]"
