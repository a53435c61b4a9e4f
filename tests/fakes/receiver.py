"""A program that takes webhooks, and checks them with the specification's own library."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook


class Receiver:
    """`answers` are given in turn, then 204: a status, one with headers, or an event to await."""

    def __enter__(self):
        self.requests, self.answers = [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}/hook/pathsecret"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def verified(self, secret):
        """The events that have come since it was last asked."""
        taken, self.requests = self.requests, []
        return [Webhook(secret).verify(body, headers) for body, headers in taken]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers["Content-Length"]))
        receiver.requests.append((body, {name.lower(): v for name, v in self.headers.items()}))
        answer = receiver.answers.pop(0) if receiver.answers else 204
        if isinstance(answer, threading.Event):
            answer = 204 if answer.wait(10) else 500
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass
