"""An OpenAI-compatible service on loopback, whose answers a test decides."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    body: str | list = ""
    """A list is sent a piece at a time, `pause` seconds apart."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    pause: float = 0


def completion(content, finish="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 11, "completion_tokens": 5}
    return Raw(json.dumps({"model": "m-2031", "choices": [choice], "usage": usage}))


def asked(body):
    return body["messages"][-1]["content"]


def echo(body):
    return completion(asked(body))


def fair_judge(body):
    """Needs `include_reference`."""
    data = json.loads(asked(body))
    met = data["reference"]["evidence"][0].casefold() in data["output"].casefold()
    return completion(json.dumps({"reasoning": "Compared.", "quote": "", "score": int(met)}))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, "body": body})
        reply = self.server.answer(body)
        pieces = [piece.encode() for piece in ([reply.body] if isinstance(reply.body, str) else reply.body)]
        headers = {"Content-Type": "application/json", "Content-Length": sum(map(len, pieces))}
        with suppress(OSError):  # the client may have given up
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for piece in pieces:
                self.server.closing.wait(reply.pause)
                self.wfile.write(piece)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        pass  # a killed client resets its connections


@contextmanager
def serving(answer):
    """Yields the server: `url`, the `requests` so far, and `closing`, on which an answer can hang."""
    server = _Server(("127.0.0.1", 0), _Handler)
    server.answer, server.requests, server.closing = answer, [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}/v1/chat/completions"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.closing.set()
        server.shutdown()
        server.server_close()
