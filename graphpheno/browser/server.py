"""Serve Neo4j Browser on loopback. The page holds no data: it logs in to the graph's Neo4j by itself."""

import json
import mimetypes
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

from graphpheno.browser.pages import INDEX, pages
from graphpheno.errors import GraphError
from graphpheno.graph.graph import Graph
from graphpheno.graph.local.server import HOST, LocalServer, free_port

PORT = 7480  # the web browser keeps the user's saved queries by port
# Even with its telemetry off, Browser calls Segment, Sentry, Canny and Google Fonts. This forbids that.
POLICY = (
    "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; worker-src 'self' blob:; frame-ancestors 'none'; connect-src 'self' {bolt}"
)


class Browser:
    """Neo4j Browser on a graph, at `url` until it is closed. Printing it shows the login."""

    def __init__(self, graph: Graph, port: int = 0) -> None:
        graph.require_data()
        self._graph, self._bolt, self._pages = graph, graph.bolt(), pages()
        try:
            self._server = ThreadingHTTPServer((HOST, port or free_port(PORT)), partial(_Handler, self))
        except OSError as error:
            raise GraphError(f"Browser cannot use port {port} ({error.strerror}). Choose another.") from error
        self.url = f"http://localhost:{self._server.server_port}{INDEX}"  # a guide may only come from "localhost"
        if self._bolt.database:
            self.url += "?" + urlencode({"dbms": self._address("bolt", "+s"), "db": self._bolt.database})
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def __str__(self) -> str:
        local = LocalServer.listening_at(self._bolt.uri)
        password = local.password if local else "(that of NEO4J_PASSWORD)"
        return f"Neo4j Browser: {self.url}\nUsername: {self._bolt.username}\nPassword: {password}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def wait(self) -> None:
        """Until interrupted, keep an embedded graph's Neo4j running and in step with the file."""
        while True:
            time.sleep(2)
            with suppress(GraphError):  # a run may be writing the file
                self._bolt = self._graph.bolt()

    def respond(self, path: str) -> tuple[int, dict[str, str], bytes]:
        headers = {"Content-Security-Policy": POLICY.format(bolt=f"{self._address('ws')} {self._address('http')}")}
        if path == "/":  # where Browser asks for its server
            body = json.dumps({"bolt_direct": self._address("bolt", "+s")}).encode()
            return 200, headers | {"Content-Type": "application/json"}, body
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        return 200 if path in self._pages else 404, headers | {"Content-Type": kind}, self._pages.get(path, b"")

    def _address(self, scheme: str, if_encrypted: str = "s") -> str:
        bolt = urlsplit(self._bolt.uri)
        return f"{scheme}{if_encrypted * ('+' in bolt.scheme)}://{bolt.netloc}{'' if bolt.port else ':7687'}"


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, browser: Browser, *arguments: Any) -> None:
        self._browser = browser
        with suppress(ConnectionError):  # the page was closed
            super().__init__(*arguments)

    def do_GET(self) -> None:
        status, headers, body = self._browser.respond(urlsplit(self.path).path)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass
