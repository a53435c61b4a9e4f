import codecs
import json
from dataclasses import replace

import pytest
from django.db import OperationalError
from hypothesis import given
from hypothesis import strategies as st

from core import limits, registry
from core.errors import InvalidArgument
from gateway.encoding import decode, encode

FACT = "The ferry leaves at 07:10"


def test_a_tool_answers_in_the_contracts_shape(api):
    added = api.post("memory_add", text=FACT).json()
    assert set(added) == {"ok", "tool", "ms", "text", "data"}
    assert (added["ok"], added["tool"]) == (True, "memory_add")
    hits = api.post("memory_recall/", query="ferry").json()["data"]["hits"]
    assert [hit["id"] for hit in hits] == [added["data"]["id"]]


def test_an_empty_body_is_no_arguments(api):
    assert api.send("POST", "memory_stats").json()["data"]["memories"] == 0


@pytest.mark.parametrize(
    "content_type", ["text/plain", "application/x-www-form-urlencoded", "multipart/form-data"]
)
def test_the_body_is_json_whatever_the_headers_say(api, content_type):
    body = codecs.BOM_UTF8 + json.dumps({"text": FACT}).encode()
    reply = api.send("POST", "memory_add", body, {"Accept": "text/html"}, content_type=content_type)
    assert reply.json()["data"]["status"] == "created"


def test_text_that_postgres_cannot_hold_is_cleaned(api):
    uid = api.post("memory_add", text="gate\x00 code \ud83d").json()["data"]["id"]
    assert api.post("memory_get", id=uid).json()["data"]["text"] == "gate code \ufffd"


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"null", b"\xff{}", b"[" * 100_000, b'{"page": NaN}', b"9" * 5_000],
    ids=lambda body: repr(body[:8]),
)
@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "a"}])
def test_a_body_that_is_not_a_json_object_is_refused(api, failure, body, headers):
    assert failure(api.send("POST", "memory_add", body, headers)) == (400, "invalid_argument")


@pytest.mark.parametrize(
    ("method", "path", "expected"),
    [
        ("POST", "memory_fly", (404, "not_found")),
        ("POST", "/api/v2/memory_add", (404, "not_found")),
        ("GET", "/api/", (404, "not_found")),
        ("GET", "memory_stats", (405, "method_not_allowed")),
        ("OPTIONS", "keys/", (405, "method_not_allowed")),
        ("PUT", "keys/abc/", (405, "method_not_allowed")),
        ("POST", "/api/openapi.json", (405, "method_not_allowed")),
    ],
)
def test_a_wrong_route_or_method_is_an_error_like_any_other(api, failure, method, path, expected):
    assert failure(api.send(method, path)) == expected


def test_no_valid_key_is_401_even_in_a_signed_in_browser(owner, client, failure):
    client.force_login(owner.user)
    reply = client.post("/api/v1/memory_stats")
    assert failure(reply) == (401, "unauthenticated")
    assert reply["WWW-Authenticate"].startswith("Bearer")


def test_a_capability_that_was_not_granted_is_403(owner, api_with, failure):
    reader = api_with(owner.new_key("read"))
    assert failure(reader.post("memory_add", text=FACT)) == (403, "forbidden")


def test_an_oversized_body_is_413(api, failure):
    body = b" " * (limits.BODY_BYTES + 1)
    assert failure(api.send("POST", "memory_stats", body)) == (413, "too_large")


@pytest.mark.parametrize(
    ("kind", "expected"), [(OperationalError, (503, "unavailable")), (KeyError, (500, "internal"))]
)
def test_a_failure_inside_a_tool_reveals_no_memory(
    api, failure, monkeypatch, caplog, kind, expected
):
    def broken(caller, args):
        try:
            int(args.text)
        except ValueError as cause:
            raise kind(args.text) from cause

    tool = replace(registry.get_tool("memory_add"), function=broken)
    monkeypatch.setitem(registry._tools, "memory_add", tool)
    reply = api.post("memory_add", text=FACT)
    assert failure(reply) == expected
    assert FACT not in reply.text + caplog.text
    assert ("in broken" in caplog.text) == (kind is KeyError)


def test_the_tool_route_answers_in_mcps_shape(api, failure):
    added = api.post("/api/tool/memory_add", text=FACT).json()
    assert (added["isError"], added["structuredContent"]["status"]) == (False, "created")
    assert added["content"][0]["type"] == "text"
    refused = api.post("/api/tool/memory_add")
    assert failure(refused) == (400, "invalid_argument")
    assert refused.json()["isError"]
    assert "text: is required" in refused.json()["content"][0]["text"]


@given(st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=5))
def test_what_is_encoded_decodes_to_itself(value):
    assert decode(encode([value, 2**70])) == [value, 2**70]
    assert decode(encode(value)) == value


@given(st.binary(max_size=20))
def test_any_bytes_decode_or_are_the_callers_fault(body):
    try:
        value = decode(body)
    except InvalidArgument:
        return
    assert value == ({} if not body.strip() else json.loads(body))
