import gzip
import json

import pytest
from google.rpc.status_pb2 import Status
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as messages

from agents_app.models import Agent, WireEvent
from agents_app.wire import otlp, reporting
from agents_app.wire.recording import recent_refusals
from agents_app.wire.reporting import report_spans
from core import limits
from core.errors import InvalidArgument
from tests.support.agents import make_agent
from tests.support.wire import attributes, export, on_the_wire, span

PROTOBUF = "application/x-protobuf"
PROMPT = "Tell me everything that you know about the marmalade, please"
TREE = [
    span(1, invoke="planner"),
    span(2, 1),
    span(3, 2, invoke="scout"),
    span(4, 3, tool="search"),
    span(5, 1, invoke="courier"),
    span(6, 5, tool="send"),
]


def binary(*span_ids):
    request = messages.ExportTraceServiceRequest()
    spans = request.resource_spans.add().scope_spans.add().spans
    for span_id in span_ids:
        spans.add(trace_id=b"t" * 16, span_id=span_id, name="work")
    return request.SerializeToString()


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(spans=st.permutations(TREE + TREE[2:4]), size=st.integers(1, 8))
def test_a_trace_reads_the_same_in_any_order_and_batches(owner, scout, planner, spans, size):
    WireEvent.objects.all().delete()
    for start in range(0, len(spans), size):
        batch = otlp.read_json(export(*spans[start : start + size]))
        report_spans(caller=owner.caller, spans=batch.spans)
    assert on_the_wire("span_id") == [
        ("Planner", "invoke_agent", [], ""),
        ("Planner", "step", [], ""),
        ("Planner", "invoke_agent", ["scout"], ""),
        ("scout", "execute_tool search", [], ""),
        ("Planner", "invoke_agent", ["[courier]"], ""),
        ("[courier]", "execute_tool send", [], ""),
    ]
    assert not WireEvent.objects.filter(awaits_parent=True).exists()
    assert Agent.objects.count() == 2


def test_parents_in_a_circle_end(owner, send):
    assert send(owner, "/v1/traces", export(span(1, 2), span(2, 1))).json() == {}
    assert on_the_wire() == [("[app]", "step", [], "")] * 2


def test_an_agents_key_reports_only_as_itself(owner, scout, planner, send):
    spans = [span(1, invoke="Helper"), span(2, 1, tool="x", agent="planner"), TREE[4]]
    send(scout, "/v1/traces", export(*spans, span(7, 1, invoke="planner"), service="planner"))
    assert [(who, targets) for who, _, targets, _ in on_the_wire("span_id")] == [
        ("scout", []),
        ("scout", []),
        ("scout", ["[courier]"]),
        ("scout", ["Planner"]),
    ]
    for name in ("planner", "nobody"):
        assert send(scout, "/api/trace", {"agent": name, "action": "x"}).status_code == 403


def test_a_report_never_passes_for_an_observed_call(owner, scout, outsider, send):
    make_agent(outsider, "theirs")
    send(scout, "/api/trace", {"action": "memory_add", "ok": False, "target": "theirs"})
    assert on_the_wire() == [("scout", "memory_add", ["[theirs]"], "error")]
    assert WireEvent.objects.get().reported
    assert not recent_refusals(owner.user.pk)
    assert send(scout, "/api/trace", {"action": "x", "reported": False}).status_code == 400


def test_prompts_are_never_kept(owner, send):
    said = attributes({"gen_ai.input.messages": PROMPT + "\ud83d", "gen_ai.agent.name": PROMPT})
    status = {"code": 2, "message": PROMPT}
    spans = [
        span(1, name=PROMPT, attributes=said, status=status, events=[{"name": PROMPT}]),
        span(2, name="GET /search?q=marmalade\x00"),
    ]
    assert send(owner, "/v1/traces", export(*spans)).json() == {}
    assert on_the_wire() == [("[unnamed]", "span", [], "error"), ("[app]", "GET /search", [], "")]
    assert "marmalade" not in str(list(WireEvent.objects.values()))
    assert send(owner, "/api/trace", {"agent": "a", "action": PROMPT}).status_code == 400


def test_times_are_the_spans_own_but_never_ahead(owner, send):
    past = span(1, startTimeUnixNano="1700000000000000000", endTimeUnixNano=1700000000250000000)
    send(owner, "/v1/traces", export(past, span(2, startTimeUnixNano=str(9 * 10**18))))
    first, second = WireEvent.objects.order_by("span_id")
    assert (first.at.timestamp(), first.ms) == (1_700_000_000, 250)
    assert (second.at.year < 2200, second.ms) == (True, None)


def test_bad_and_surplus_spans_are_counted_and_the_rest_kept(owner, send, monkeypatch):
    monkeypatch.setattr(limits, "SPANS", 3)
    spans = [span(0xA, spanId="00000000000000AB"), span(0), span(2, traceId="W47/95gD"), span(3)]
    partial = send(owner, "/v1/traces", export(*spans)).json()["partialSuccess"]
    assert (partial["rejectedSpans"], "hex" in partial["errorMessage"]) == ("3", True)

    body = gzip.compress(binary(b"12345678", b"short"))
    reply = send(owner, "/v1/traces", body, PROTOBUF, content_encoding="gzip")
    answer = messages.ExportTraceServiceResponse.FromString(reply.content)
    assert (reply["Content-Type"], answer.partial_success.rejected_spans) == (PROTOBUF, 1)
    kept = WireEvent.objects.order_by("pk").values_list("span_id", flat=True)
    assert list(kept) == ["00000000000000ab", b"12345678".hex()]


def test_a_flood_of_reports_is_trimmed_as_it_comes(owner, send, settings, monkeypatch):
    settings.WIRE_EVENTS = 2
    monkeypatch.setattr(reporting, "_TRIM_EVERY", 4)
    send(owner, "/v1/traces", export(*(span(n, tool=str(n)) for n in range(1, 6))))
    assert [row[1] for row in on_the_wire()] == ["execute_tool 4", "execute_tool 5"]


def test_refusals_come_in_the_type_that_was_sent(owner, send):
    swollen = gzip.compress(bytes(limits.TRACE_BYTES + 1), 1)
    for key, body, encoding, status, says in [
        ("fr_unknown", binary(), "", 401, "not known"),
        (owner.new_key("read", "write"), binary(), "", 403, "'agents'"),
        (owner, b"\xff\xff", "", 400, "protobuf"),
        (owner, gzip.compress(binary(b"12345678"))[:-9], "gzip", 400, "gzip"),
        (owner, swollen, "gzip", 413, "16 MB"),
        (owner, binary(), "br", 415, "gzip"),
    ]:
        reply = send(key, "/v1/traces", body, PROTOBUF, content_encoding=encoding)
        assert (reply.status_code, reply["Content-Type"]) == (status, PROTOBUF)
        assert says in Status.FromString(reply.content).message
    assert "array" in send(owner, "/v1/traces", {"resourceSpans": 1}).json()["message"]
    assert send(owner, "/v1/traces", b"x", "text/plain").status_code == 415


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["key", "value", "stringValue", "code"]), inner)
    ),
    max_leaves=4,
)
FIELDS = [*span(1), "status", "startTimeUnixNano", "endTimeUnixNano"]


@given(st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=2), VALUES)
def test_any_json_is_kept_or_refused_with_a_reason(fields, junk):
    batch = otlp.read_json(export(span(1) | fields, junk))
    assert len(batch.spans) + batch.rejected == 2
    assert batch.problem
    if junk and not isinstance(junk, list):
        with pytest.raises(InvalidArgument):
            otlp.read_json({"resourceSpans": junk})


def test_plain_events_are_stored_whole_and_once(owner, scout, planner, send):
    first = {"agent": "PLANNER", "action": "delegate", "target": scout.agent.uid, "id": "1"}
    both = {"events": [first, {"agent": "scout", "action": "dig", "id": 1}]}
    assert send(owner, "/api/trace", first).json() == {"ok": True, "stored": 1, "repeated": 0}
    packed = gzip.compress(json.dumps(both).encode())
    assert send(owner, "/api/trace", packed, content_encoding="gzip").json()["repeated"] == 1
    nameless = {"events": [{"agent": "scout", "action": "lost"}, {"action": "dig"}]}
    assert "agent" in send(owner, "/api/trace", nameless).json()["error"]["message"]
    for _ in range(2):
        send(scout, "/api/trace", {"action": "rest"}, idempotency_key="one")
    assert on_the_wire() == [
        ("Planner", "delegate", ["scout"], ""),
        ("scout", "dig", [], ""),
        ("scout", "rest", [], ""),
    ]
