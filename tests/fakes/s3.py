"""One S3 bucket on loopback, addressed by path: objects, ranges, listings and multipart uploads."""

import hashlib
import re
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

_PAGE = 2  # S3 may list fewer keys than were asked for.


class FakeBucket:
    """objects: bytes by key. requests: each one's method, key and Range. down: hangs up."""

    name = "memories"
    access_key = "test-access"

    def __init__(self):
        self.objects = {}
        self.requests = []
        self.down = False
        self._written = {}
        self._parts = {}

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, method, path, headers, body):
        """A status, headers and a body."""
        address = urlsplit(path)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        bucket, _, key = unquote(address.path)[1:].partition("/")
        self.requests.append((method, key, headers["Range"]))
        if f"Credential={self.access_key}/" not in headers.get("Authorization", ""):
            return _error(403, "InvalidAccessKeyId")
        if bucket != self.name:
            return _error(404, "NoSuchBucket")
        if not key:
            return self._list(query["prefix"], query.get("marker", ""))
        if "uploads" in query or "uploadId" in query:
            return self._multipart(method, key, query, body)
        if method == "PUT":
            return self._put(key, body)
        if method == "DELETE":
            self.objects.pop(key, None)
            return 204, {}, b""
        return self._get(key, headers["Range"]) if key in self.objects else _error(404, "NoSuchKey")

    def _put(self, key, body):
        self.objects[key], self._written[key] = body, time.time()
        return 200, {"ETag": _etag(body)}, b""

    def _get(self, key, asked):
        data = self.objects[key]
        headers = {"Last-Modified": formatdate(self._written[key], usegmt=True)}
        if not asked:
            return 200, headers, data
        first = int(re.fullmatch(r"bytes=(\d+)-", asked)[1])
        if first >= len(data):
            return _error(416, "InvalidRange")
        headers["Content-Range"] = f"bytes {first}-{len(data) - 1}/{len(data)}"
        return 206, headers, data[first:]

    def _multipart(self, method, key, query, body):
        if "uploads" in query:
            self._parts[key] = {}
            return _xml("InitiateMultipartUploadResult", "<UploadId>1</UploadId>")
        if method == "PUT":
            self._parts[key][int(query["partNumber"])] = body
            return 200, {"ETag": _etag(body)}, b""
        parts = self._parts.pop(key)
        if method == "DELETE":
            return 204, {}, b""
        self._put(key, b"".join(parts[number] for number in sorted(parts)))
        return _xml("CompleteMultipartUploadResult", f"<Key>{escape(key)}</Key>")

    def _list(self, prefix, marker):
        inside = [key.removeprefix(prefix) for key in list(self.objects) if key.startswith(prefix)]
        names = {prefix + "".join(rest.partition("/")[:2]) for rest in inside}
        left = sorted(name for name in names if name > marker)
        listed = [
            f"<CommonPrefixes><Prefix>{escape(name)}</Prefix></CommonPrefixes>"
            if name.endswith("/")
            else f"<Contents><Key>{escape(name)}</Key></Contents>"
            for name in left[:_PAGE]
        ]
        listed.append(f"<IsTruncated>{str(len(left) > _PAGE).lower()}</IsTruncated>")
        if len(left) > _PAGE:
            listed.append(f"<NextMarker>{escape(left[_PAGE - 1])}</NextMarker>")
        return _xml("ListBucketResult", "".join(listed))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def _answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.fake.down:
            self.close_connection = True
            return
        status, headers, body = self.server.fake.answer(self.command, self.path, self.headers, sent)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _answer

    def log_message(self, *_):
        pass


def _etag(body):
    return f'"{hashlib.md5(body).hexdigest()}"'


def _xml(root, content, status=200):
    return status, {"Content-Type": "application/xml"}, f"<{root}>{content}</{root}>".encode()


def _error(status, code):
    return _xml("Error", f"<Code>{code}</Code><Message>{code}</Message>", status)
