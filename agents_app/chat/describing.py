"""The tools as a model is shown them. Every step pays for all of this, so it is kept short.

An argument that is not listed still works, and a call that breaks a bound is told so.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from core.registry import Tool
from core.schema import Schema, prompt_schema

_UNLISTED = frozenset(
    [
        "attachments",
        "author",
        "beam",
        "boosts",
        "diagnostics",
        "entities",
        "evidence",
        "explain",
        "external_id",
        "hops",
        "impersonal",
        "importance",
        "intent",
        "kinds",
        "known_at",
        "metadata",
        "min_relevance",
        "page",
        "redact",
        "rerank",
        "settled_by",
        "since",
        "source",
        "spaces",
        "thread",
        "topics",
        "types",
        "until",
        "url",
        "verified_at",
        "where",
    ]
)
# These share long lists of fields with `memory_recall` or `memory_add`.
_ONLY = {
    "memory_add_conversation": {"role", "content", "author", "collection"},
    "memory_add_many": {"type", "collection", "tags"},
    "memory_answer": {"collection", "as_of", "outside_knowledge"},
    "memory_asof": {"query", "as_of", "known_at", "limit", "cursor"},
    "memory_context": {"collection", "chars"},
    "memory_stats": {"collection"},
    "memory_update": {"text", "title", "type", "collection", "tags", "valid_until"},
}
_ALSO = {
    "memory_add": {"author"},
    "memory_list": {"since", "until", "source", "topics"},
    "memory_recall": {"since", "until", "author", "hops"},
}
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "minItems", "maxItems", "pattern"}
_NULL = {"type": "null"}
_SENTENCE_END = re.compile(r"(?<=\.) ")


@cache
def described(tool: Tool) -> Mapping[str, Any]:
    """The result is shared: do not change it."""
    whole = prompt_schema(tool)
    schema = _listed(whole, tool.name)
    hidden = whole.get("properties", {}).keys() - schema.get("properties", {}).keys()
    sentences = _SENTENCE_END.split(tool.description)
    kept = [each for each in sentences if hidden.isdisjoint(re.findall(r"`(\w+)`", each))]
    return {"name": tool.name, "description": " ".join(kept or sentences), "parameters": schema}


def _listed(schema: Schema, tool: str) -> Schema:
    options = [option for option in schema.get("anyOf", ()) if option != _NULL]
    if len(options) == 1 and tool in _ONLY:
        told = " ".join(filter(None, (each.get("description") for each in (schema, *options))))
        schema = options[0] | ({"description": told} if told else {})
    short = {word: value for word, value in schema.items() if word not in _BOUNDS}
    if "items" in short:
        short["items"] = _listed(short["items"], tool)
    if "properties" in short:
        short["properties"] = {
            name: _listed(each, tool)
            for name, each in short["properties"].items()
            if name in short.get("required", ()) or _is_listed(name, tool)
        }
    return short


def _is_listed(name: str, tool: str) -> bool:
    if tool in _ONLY:
        return name in _ONLY[tool]
    return name not in _UNLISTED or name in _ALSO.get(tool, ())
