"""A reverse proxy on loopback that goes wrong as it is told to."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

LOSE = "passes the request on, and hangs up in place of the answer"
STALL = "never answers"


class FlakyProxy:
    """`faults` befall requests in turn: `LOSE`, `STALL`, or a status with headers."""

    def __init__(self, target, port=0):
        self._port = port
        self.target, self.faults, self.seen, self.ended = target, [], [], threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), _Handler)
        self._server.proxy = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.ended.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def _relay(self):
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.seen.append(self.headers.get("Idempotency-Key"))
        fault = proxy.faults.pop(0) if proxy.faults else None
        if fault == STALL:
            proxy.ended.wait()
            return
        if isinstance(fault, tuple):
            reply = httpx2.Response(fault[0], headers=fault[1])
        else:
            sent = {"headers": dict(self.headers), "content": body, "trust_env": False}
            reply = httpx2.request(self.command, proxy.target + self.path, **sent, timeout=60)
        if fault != LOSE:
            with suppress(ConnectionError):
                self.send_response(reply.status_code)
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.content)

    do_GET = do_POST = do_DELETE = _relay

    def log_message(self, *_):
        pass
