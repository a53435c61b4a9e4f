"""A web site on loopback, which can also answer as a SearXNG does.

with FakeSite() as site:
    settings.FETCH_ALLOWED_HOSTS = [site.host]
    url = site.serve("/feed.xml", "<rss>...</rss>", type="application/rss+xml", etag='"1"')
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass(frozen=True)
class Visit:
    path: str
    query: dict
    headers: Message


class FakeSite:
    """`visits` holds every request that it received. `tls` is a server's `ssl.SSLContext`."""

    def __init__(self, *, tls=None):
        self.visits = []
        self.stopped = threading.Event()
        self._tls = tls
        self._routes = {}

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if self._tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self):
        return [visit.path for visit in self.visits]

    def route(self, path, answer):
        """`answer` is given the request's handler, and writes whatever it likes. Gives the URL."""
        self._routes[path] = answer
        return self.url + path

    def serve(self, path, body="", *, type="text/html", status=200, etag=None, headers=None):
        content = body.encode() if isinstance(body, str) else body
        sent = {"Content-Type": type, **({"ETag": etag} if etag else {}), **(headers or {})}

        def answer(handler):
            # An ETag, when one is asked about, overrules the date.
            asked, known = handler.headers["If-None-Match"], etag
            if not asked:
                asked, known = handler.headers["If-Modified-Since"], sent.get("Last-Modified")
            if asked and asked == known:
                handler.reply(304, sent, b"")
            else:
                handler.reply(status, sent, content)

        return self.route(path, answer)

    def redirect(self, path, to):
        return self.serve(path, status=302, headers={"Location": to})

    def drip(self, path, start=b"HTTP/1.0 200 OK\r\n\r\n"):
        """Sends `start`, and then a byte now and again for ever."""

        def answer(handler):
            handler.wfile.write(start)
            while not self.stopped.wait(0.05):
                handler.wfile.write(b"x")

        return self.route(path, answer)

    def searxng(self, results, *, formats=("html", "json"), unresponsive=()):
        """Each result has `url`, `title` and `content`. Gives the value for SEARXNG_URL."""

        def answer(handler):
            query = parse_qs(urlsplit(handler.path).query)
            if query.get("format", ["html"])[0] not in formats:
                return handler.reply(403, {"Content-Type": "text/html"}, b"<h1>Forbidden</h1>")
            body = {
                "query": query["q"][0],
                "results": [{"engine": "fake", "publishedDate": None, **each} for each in results],
                "unresponsive_engines": [[engine, "timeout"] for engine in unresponsive],
            }
            handler.reply(200, {"Content-Type": "application/json"}, json.dumps(body).encode())

        self.route("/search", answer)
        return self.url

    def answer(self, handler):
        parts = urlsplit(handler.path)
        self.visits.append(Visit(parts.path, parse_qs(parts.query), handler.headers))
        self._routes.get(parts.path, lambda handler: handler.reply(404, {}, b""))(handler)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(OSError):
            self.server.site.answer(self)

    do_HEAD = do_GET

    def reply(self, status, headers, content):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass
