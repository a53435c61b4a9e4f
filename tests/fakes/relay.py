"""Stands between a client and the tests' Redis, so that Redis can seem to stop and start."""

import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class RedisRelay:
    """While `down`, it ends every connection, old or new."""

    def __init__(self, url):
        self.target = urlsplit(url)
        self.down = False

    def __enter__(self):
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Pipe)
        self._server.relay = self
        self.url = f"redis://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.down = True
        self._server.shutdown()
        self._server.server_close()

    def dial(self):
        if self.target.scheme != "unix":
            return socket.create_connection((self.target.hostname, self.target.port or 6379))
        link = socket.socket(socket.AF_UNIX)
        link.connect(self.target.path)
        return link


class _Pipe(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server.relay
        with suppress(OSError), relay.dial() as redis:
            other = {self.request: redis, redis: self.request}
            while not relay.down:
                for ready in select.select(list(other), [], [], 0.02)[0]:
                    if relay.down or not (data := ready.recv(65536)):
                        return
                    other[ready].sendall(data)
