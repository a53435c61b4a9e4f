"""Reads OpenTelemetry's export requests, as protobuf or as JSON, into spans."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from agents_app.wire.spans import INVOKE, Span, label
from core import limits
from core.errors import InvalidArgument

_HEX = re.compile("[0-9a-f]*")
_NANOSECONDS = re.compile("[0-9]{1,19}")
_FAILED = (Status.STATUS_CODE_ERROR, "STATUS_CODE_ERROR")
_KINDS: dict[type, str] = {list: "an array", dict: "an object", str: "a string"}

_SERVICE = "service.name"
_OPERATION = "gen_ai.operation.name"
_AGENT = ("gen_ai.agent.name", "gen_ai.agent.id")
_DETAIL = ("gen_ai.tool.name", "gen_ai.request.model")
_READ = (_SERVICE, _OPERATION, *_AGENT, *_DETAIL)
"""No other attribute is looked at, nor any event, link or status message."""


@dataclass(slots=True)
class Batch:
    spans: list[Span] = field(default_factory=list)
    rejected: int = 0
    problem: str = ""
    """Why the first rejected span was."""

    def take(self, given: Sequence[Any], read: Callable[[Any], Span]) -> None:
        room = max(0, limits.SPANS - len(self.spans) - self.rejected)
        for each in given[:room]:
            try:
                self.spans.append(read(each))
            except InvalidArgument as error:
                self._reject(1, error.message)
        if len(given) > room:
            self._reject(len(given) - room, f"A request may hold at most {limits.SPANS:,} spans.")

    def _reject(self, count: int, problem: str) -> None:
        self.rejected += count
        self.problem = self.problem or problem


def read_protobuf(body: bytes) -> Batch:
    try:
        request = ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        raise InvalidArgument("The body is not a protobuf ExportTraceServiceRequest.") from None
    batch = Batch()
    for resource in request.resource_spans:
        service = _protobuf_attributes(resource.resource.attributes).get(_SERVICE, "")
        for scope in resource.scope_spans:
            batch.take(scope.spans, partial(_protobuf_span, service))
    return batch


def read_json(request: Any) -> Batch:
    """Protobuf's own JSON reader will not do: OTLP writes ids in hex, where it expects base64."""
    batch = Batch()
    for resource in _field(request, "resourceSpans", list):
        service = _json_attributes(_field(resource, "resource", dict)).get(_SERVICE, "")
        for scope in _field(resource, "scopeSpans", list):
            batch.take(_field(scope, "spans", list), partial(_json_span, service))
    return batch


def _protobuf_attributes(given: Iterable[Any]) -> dict[str, str]:
    return {each.key: each.value.string_value for each in given if each.key in _READ}


def _protobuf_span(service: str, span: Any) -> Span:
    return _span(
        ids=(span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex()),
        name=span.name,
        attributes=_protobuf_attributes(span.attributes),
        service=service,
        failed=span.status.code in _FAILED,
        start=span.start_time_unix_nano,
        end=span.end_time_unix_nano,
    )


def _field(holder: Any, name: str, kind: type) -> Any:
    if not isinstance(holder, dict):
        raise InvalidArgument(f"What holds '{name}' must be a JSON object.")
    if (value := holder.get(name)) is None:
        return kind()
    if not isinstance(value, kind):
        raise InvalidArgument(f"'{name}' must be {_KINDS[kind]}.")
    return value


def _json_attributes(holder: Any) -> dict[str, str]:
    return {
        each["key"]: _field(_field(each, "value", dict), "stringValue", str)
        for each in _field(holder, "attributes", list)
        if _field(each, "key", str) in _READ
    }


def _json_time(span: dict[str, Any], name: str) -> int:
    given = span.get(name) or 0
    digits = f"{given:.0f}" if isinstance(given, float) else str(given)
    if not _NANOSECONDS.fullmatch(digits):
        raise InvalidArgument(f"'{name}' must be a count of nanoseconds since 1970.")
    return int(digits)


def _json_span(service: str, span: Any) -> Span:
    return _span(
        ids=[_field(span, name, str).lower() for name in ("traceId", "spanId", "parentSpanId")],
        name=_field(span, "name", str),
        attributes=_json_attributes(span),
        service=service,
        failed=_field(span, "status", dict).get("code") in _FAILED,
        start=_json_time(span, "startTimeUnixNano"),
        end=_json_time(span, "endTimeUnixNano"),
    )


def _is_id(given: str, digits: int) -> bool:
    return len(given) == digits and bool(_HEX.fullmatch(given) and given.strip("0"))


def _span(
    *,
    ids: Sequence[str],
    name: str,
    attributes: Mapping[str, str],
    service: str,
    failed: bool,
    start: int,
    end: int,
) -> Span:
    trace_id, span_id, parent_id = ids
    if not (_is_id(trace_id, 32) and _is_id(span_id, 16)):
        raise InvalidArgument(
            "A span needs a trace id of 16 bytes and a span id of 8, neither all zero. "
            "In JSON they are written in hex."
        )
    operation = label(attributes.get(_OPERATION, ""))
    detail = label(_first(attributes, _DETAIL))
    if operation == INVOKE:
        action = INVOKE
    else:
        action = f"{operation} {detail}" if operation and detail else operation or label(name)
    return Span(
        trace_id=trace_id,
        span_id=span_id,
        parent_id=parent_id if _is_id(parent_id, 16) else "",
        action=action or "span",
        agent=_first(attributes, _AGENT)[: limits.NAME_CHARS + 1],
        invokes=operation == INVOKE,
        service=service[: limits.NAME_CHARS + 1],
        failed=failed,
        at=datetime.fromtimestamp(start / 1e9, UTC) if start else None,
        ms=round((end - start) / 1e6, 2) if 0 < start <= end else None,
    )


def _first(attributes: Mapping[str, str], names: Iterable[str]) -> str:
    return next(filter(None, map(attributes.get, names)), "")
