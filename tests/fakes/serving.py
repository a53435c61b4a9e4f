"""What the fake model servers share: JSON posted to a free port on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    path: str
    body: dict
    authorization: str | None


@dataclass(frozen=True)
class Raw:
    """A response sent as it is: bytes, a value in JSON, or an iterator of bytes to stream."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG_UP = object()


class FakeServer:
    """A subclass gives `answer`, from a `call_type` to a `Raw` or `HANG_UP`."""

    call_type = Request

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake = self.server.fake
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = fake.answer(fake.call_type(self.path, body, self.headers["Authorization"]))
        if reply is HANG_UP:
            return
        if isinstance(reply.body, Iterator):
            pieces, headers = reply.body, {"Content-Type": "text/event-stream"}
        else:
            whole = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            pieces = [whole]
            headers = {"Content-Type": "application/json", "Content-Length": str(len(whole))}
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for piece in pieces:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass
