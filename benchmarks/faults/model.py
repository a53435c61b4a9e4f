"""A language model on loopback that knows nothing, and can be made to hang."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_CONTENT = json.dumps({"answer": "I do not know.", "known": False})
_REPLY = json.dumps({"choices": [{"message": {"content": _CONTENT}, "finish_reason": "stop"}]})


class Model(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.answering.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.answering.wait()
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Length", str(len(_REPLY)))
            self.end_headers()
            self.wfile.write(_REPLY.encode())

    def log_message(self, *_: object) -> None:
        pass
