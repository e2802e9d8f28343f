"""Concurrent calls: 1,000 of 100 ms at concurrency 32, against the ideal and against the bare client.

The service is a loopback server in a process of its own. Start-up (imports, the first call) is left out.
"""

import json
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection
from pathlib import Path

from validation_assets.capabilities.documents.backends.chat import ChatModel
from validation_assets.capabilities.documents.reply import Request, outputs_table
from validation_assets.llm.endpoint import Endpoint

CALLS, SECONDS, CONCURRENCY, LIMIT = 1000, 0.1, 32, 1.5
_CHOICE = {"message": {"role": "assistant", "content": "A summary. " * 50}, "finish_reason": "stop"}
_BODY = json.dumps({"choices": [_CHOICE], "usage": {"prompt_tokens": 500, "completion_tokens": 150}}).encode()


class _Slow(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(SECONDS)
        head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(_BODY)}\r\n\r\n"
        self.wfile.write(head.encode() + _BODY)


def _serve(announce: Connection) -> None:
    ThreadingHTTPServer.request_queue_size = 4 * CONCURRENCY
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Slow)
    announce.send(server.server_port)
    server.serve_forever()


def _through_assay(endpoint: Endpoint, requests: list[Request]) -> None:
    with tempfile.TemporaryDirectory() as journal:
        replies = ChatModel(endpoint=endpoint).answer(requests, Path(journal))
    assert (outputs_table(requests, replies)["status"] == "ok").all()


def _through_the_bare_client(endpoint: Endpoint, requests: list[Request]) -> None:
    with endpoint.client() as client, ThreadPoolExecutor(CONCURRENCY) as pool:

        def ask(request: Request) -> object:
            return client.chat.completions.create(
                model="m", messages=[{"role": "user", "content": request.prompt}]
            )

        list(pool.map(ask, requests))


def _timed(name: str, way: Callable[[Endpoint, list[Request]], None], endpoint: Endpoint) -> float:
    alike = {"variant": "baseline", "sample": 0, "documents": "{}", "tools": "{}"}
    requests = [Request(case=str(n), prompt=f"Note {n}. " * 200, **alike) for n in range(CALLS)]
    way(endpoint, requests[:1])
    wall, cpu = time.perf_counter(), time.process_time()
    way(endpoint, requests)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    ratio = wall / (CALLS * SECONDS / CONCURRENCY)
    print(f"{name:<22} {wall:5.2f} s  {ratio:4.2f} x ideal  {1000 * cpu / CALLS:4.1f} ms of CPU a call")
    return ratio


def main() -> None:
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=_serve, args=(theirs,), daemon=True)
    server.start()
    try:
        endpoint = Endpoint(url=f"http://127.0.0.1:{ours.recv()}/v1", model="m", concurrency=CONCURRENCY)
        ratio = _timed("Assay, with journal", _through_assay, endpoint)
        _timed("openai client alone", _through_the_bare_client, endpoint)
    finally:
        server.kill()
    print(f"{'Within' if ratio <= LIMIT else 'Above'} the limit of {LIMIT} x ideal.")


if __name__ == "__main__":
    main()
