"""`POST /v1/traces` and `POST /api/trace`: where agents that run elsewhere report."""

import gzip
import io
import zlib
from typing import Any

from django.http import HttpResponse
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as messages
from rest_framework.request import Request

from agents_app.wire import otlp, reporting
from core import limits
from core.caller import Caller
from core.errors import FerneryError, InvalidArgument, TooLarge
from core.schema import Schema, schema_of
from gateway.encoding import decode, json_response
from gateway.failures import error_response, translate
from gateway.idempotency import run_once
from gateway.rest.base import ApiView

PROTOBUF = "application/x-protobuf"
JSON = "application/json"

_RPC_CODES = {400: 3, 401: 16, 402: 8, 403: 7, 405: 12, 413: 8, 415: 3, 429: 8, 503: 14}
_RPC_INTERNAL = 13


class Unsupported(FerneryError):
    status = 415
    code = "unsupported_media_type"


class _ReportView(ApiView):
    http_method_names = ["post"]

    def authenticate(self, request: Request) -> None:
        super().authenticate(request)
        reporting.require_reporter(self.admitted.caller)

    def body(self) -> bytes:
        plain = self.request._request
        encoding = plain.headers.get("content-encoding", "").strip().lower()
        if encoding not in ("", "identity", "gzip"):
            raise Unsupported("Send the body as it is, or with 'Content-Encoding: gzip'.")
        body = _within_limit(plain.read(limits.TRACE_BYTES + 1))
        if encoding != "gzip":
            return body
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(body)) as packed:
                return _within_limit(packed.read(limits.TRACE_BYTES + 1))
        except (OSError, EOFError, zlib.error):
            raise InvalidArgument("The body is not whole, valid gzip.") from None


class TraceView(_ReportView):
    def post(self, request: Request) -> HttpResponse:
        given = decode(self.body())
        stored = run_once(
            self.admitted,
            "trace",
            given,
            lambda: reporting.report_events(caller=self.admitted.caller, given=given),
        )
        return json_response({"ok": True, **stored})


class OtlpView(_ReportView):
    """Answers, and refuses, in the type that it was sent."""

    def post(self, request: Request) -> HttpResponse:
        if self._media_type not in (PROTOBUF, JSON):
            raise Unsupported(f"Send spans as '{PROTOBUF}' or '{JSON}'.")
        binary, body = self._media_type == PROTOBUF, self.body()
        batch = otlp.read_protobuf(body) if binary else otlp.read_json(decode(body))
        reporting.report_spans(caller=self.admitted.caller, spans=batch.spans)
        if not binary:
            partial = {"rejectedSpans": str(batch.rejected), "errorMessage": batch.problem}
            return json_response({"partialSuccess": partial} if batch.rejected else {})
        answer = messages.ExportTraceServiceResponse()
        if batch.rejected:
            answer.partial_success.rejected_spans = batch.rejected
            answer.partial_success.error_message = batch.problem
        return HttpResponse(answer.SerializeToString(), content_type=PROTOBUF)

    def handle_exception(self, exc: Exception) -> Any:
        failure = translate(exc)
        code = _RPC_CODES.get(failure.status, _RPC_INTERNAL)
        response = error_response(failure, code=code, message=failure.message)
        if self._media_type == PROTOBUF:
            # Encoded, this is a google.rpc.Status, which would take another package to import.
            status = messages.ExportTracePartialSuccess(
                rejected_spans=code, error_message=failure.message
            )
            response.content, response["Content-Type"] = status.SerializeToString(), PROTOBUF
        return response

    @property
    def _media_type(self) -> str:
        return (self.request._request.content_type or "").lower()


def trace_paths(caller: Caller) -> dict[str, Schema]:
    """For the OpenAPI document."""
    if caller.agent_id is None and "agents" not in caller.capabilities:
        return {}
    event = {"schema": schema_of(reporting.Events), "example": {"events": [_EXAMPLE]}}
    spans = {JSON: {"schema": {"type": "object"}}, PROTOBUF: {}}
    stored = {JSON: {"schema": schema_of(reporting.Stored)}}
    return {
        "/api/trace": _operation("trace", "Report calls made elsewhere", {JSON: event}, stored),
        "/v1/traces": _operation("traces", "Report OpenTelemetry spans", spans, spans),
    }


_EXAMPLE = {"agent": "planner", "action": "delegate", "target": "scout"}


def _operation(name: str, summary: str, takes: Schema, gives: Schema) -> Schema:
    return {
        "post": {
            "operationId": f"{name}_report",
            "summary": summary,
            "tags": ["agents"],
            "requestBody": {"required": True, "content": takes},
            "responses": {"200": {"description": "What was stored.", "content": gives}},
        }
    }


def _within_limit(body: bytes) -> bytes:
    if len(body) > limits.TRACE_BYTES:
        raise TooLarge(
            f"A report may hold at most {limits.TRACE_BYTES >> 20} MB once unpacked. "
            "Send smaller batches."
        )
    return body
