"""What `fernery embedder` serves. It keeps and logs no text."""

import asyncio
import hmac

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from core import limits
from memory.embedding import cpu
from memory.embedding.base import Embedder, ModelUnavailable
from memory.embedding.queueing import EmbeddingQueue
from memory.embedding.remote import BATCH_SIZE
from memory.embedding.shared import ROUTE, pack


class _Asked(BaseModel):
    model: str
    texts: list[str] = Field(min_length=1, max_length=BATCH_SIZE)
    query: bool = False


def application(model: Embedder, *, key: str) -> Starlette:
    queue = EmbeddingQueue(model, threads=cpu.workers())

    async def embed(request: Request) -> Response:
        shown = request.headers.get("authorization", "").removeprefix("Bearer ")
        if key and not hmac.compare_digest(shown.encode(), key.encode()):
            return PlainTextResponse("Send FERNERY_EMBEDDER_KEY as a bearer key.", 401)
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.BODY_BYTES:
                return PlainTextResponse(f"Send at most {limits.BODY_BYTES >> 20} MB.", 413)
        try:
            asked = _Asked.model_validate_json(body)
        except ValidationError:
            return PlainTextResponse(f"Send a `model` and 1 to {BATCH_SIZE} `texts`.", 400)
        if asked.model != model.name:
            return PlainTextResponse(f"It runs {model.name}. Give both one FERNERY_EMBEDDER.", 409)
        try:
            embeddings = await asyncio.wrap_future(queue.submit(asked.texts, query=asked.query))
        except ModelUnavailable as problem:
            return PlainTextResponse(problem.message, 503)
        return Response(pack(embeddings), media_type="application/octet-stream")

    async def healthz(_: Request) -> Response:
        return JSONResponse({"ok": True})

    routes = [Route(f"/v1{ROUTE}", embed, methods=["POST"]), Route("/healthz", healthz)]
    return Starlette(routes=routes)
