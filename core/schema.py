"""JSON Schemas of the tools, in the plain subset that every MCP client accepts.

That subset has no references, type lists or boolean schemas, and gives every array its `items`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from core.registry import Tool

Schema = dict[str, Any]

_NULL = {"type": "null"}
_HOLDS_ONE = {"items", "additionalProperties", "propertyNames", "contains", "not"}
_HOLDS_LIST = {"anyOf", "oneOf", "allOf", "prefixItems"}
_HOLDS_MAP = {"properties", "patternProperties"}
_DROPPED = {"title", "$defs", "discriminator"}
# A model pays for these in every conversation, and the rare call that breaks one is told so.
_NOT_WORTH_TOKENS = {"minLength", "maxLength", "propertyNames"}


@cache
def schema_of(shape: type, *, titled: bool = False) -> Schema:
    """The whole schema of a model or TypedDict. The result is shared: do not change it.

    `titled` keeps each object's name, for those who make types from it.
    """
    nested = TypeAdapter(shape).json_schema()
    flat = _flatten(nested, nested.get("$defs", {}), ())
    flat = flat if titled else _untitled(flat)
    return {word: value for word, value in flat.items() if word != "description"}


@cache
def prompt_schema(tool: Tool) -> Schema:
    """A tool's input as a model is shown it.

    Null mostly means the same as leaving an argument out, so it is offered only where the
    description of the tool, or of the argument, says what it does.
    """
    return _compact(schema_of(tool.arguments), keep_null="null" in tool.description.lower())


def _flatten(schema: Schema | bool, definitions: Schema, entered: tuple[str, ...]) -> Schema:
    if isinstance(schema, bool):
        return {} if schema else {"not": {}}
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        beside = {word: value for word, value in schema.items() if word != "$ref"}
        # A shape that contains itself cannot be written out: it ends at its first repeat.
        target = {"type": "object"} if name in entered else definitions[name]
        return _flatten(target | beside, definitions, (*entered, name))

    flat = {word: value for word, value in schema.items() if word not in _DROPPED}
    if "properties" in schema and "title" in schema:
        flat["title"] = schema["title"]
    if isinstance(flat.get("additionalProperties"), bool):
        del flat["additionalProperties"]
    if flat.get("default", ...) is None:
        del flat["default"]
    if isinstance(flat.get("type"), list):
        flat["anyOf"] = [{"type": each} for each in flat.pop("type")]
    if flat.get("type") == "array":
        flat.setdefault("items", {})
    if "properties" in flat:
        # Inherited filters would otherwise stand before the one argument that matters.
        flat["properties"] = dict.fromkeys(flat.get("required", ())) | flat["properties"]
    return _map_children(flat, lambda child: _flatten(child, definitions, entered))


def _untitled(schema: Schema) -> Schema:
    return _map_children({w: value for w, value in schema.items() if w != "title"}, _untitled)


def _compact(schema: Schema, *, keep_null: bool) -> Schema:
    keep_null = keep_null or "null" in schema.get("description", "").lower()
    short = {word: value for word, value in schema.items() if word not in _NOT_WORTH_TOKENS}
    if not keep_null and _NULL in short.get("anyOf", ()):
        options = [option for option in short.pop("anyOf") if option != _NULL]
        short = (options[0] if len(options) == 1 else {"anyOf": options}) | short
        return _compact(short, keep_null=False)
    if short.get("format") == "date-time":
        # A client that enforces this format would refuse a bare date, which the tools accept.
        del short["format"]
        short["description"] = f"{short.get('description', '')} ISO 8601.".lstrip()
    return _map_children(short, lambda child: _compact(child, keep_null=keep_null))


def _map_children(schema: Schema, change: Callable[[Any], Schema]) -> Schema:
    def changed(word: str, value: Any) -> Any:
        if word in _HOLDS_ONE:
            return change(value)
        if word in _HOLDS_LIST:
            return [change(child) for child in value]
        if word in _HOLDS_MAP:
            return {name: change(child) for name, child in value.items()}
        return value

    return {word: changed(word, value) for word, value in schema.items()}
