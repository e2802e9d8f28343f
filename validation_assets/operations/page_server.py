"""Serves dossiers and the hub on loopback. A browser follows no link from Dagster's UI to a file."""

import re
import threading
import zlib
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

HOST = "127.0.0.1"
_SERVED = re.compile(r"runs/\w[\w.-]*/\w[\w.-]*/dossier\.html|hub/\w[\w.-]*\.html")


def page_port(store: Path) -> int:
    """Follows from the store's path, so that a command can record a link before any UI has started."""
    return 20_000 + zlib.crc32(bytes(store.resolve())) % 10_000


def page_url(store: Path, name: str) -> str:
    return f"http://{HOST}:{page_port(store)}/{quote(name)}"


def dossier_url(run: Path) -> str:
    return page_url(run.parents[2], f"runs/{run.parent.name}/{run.name}/dossier.html")


def serve_pages(store: Path) -> ThreadingHTTPServer:
    """Serves from a thread until it is shut down. Raises `OSError` if the port is taken."""

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name = unquote(urlsplit(self.path).path).removeprefix("/")
            # A site that points its own name at this machine must not read the evidence.
            is_local = self.headers.get("Host", "").partition(":")[0] in (HOST, "localhost")
            if not (is_local and _SERVED.fullmatch(name) and (store / name).is_file()):
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write((store / name).read_bytes())

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer((HOST, page_port(store)), Pages)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
