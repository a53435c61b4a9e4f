"""The types of the TypeScript client."""

import json
from collections.abc import Iterator

from core.schema import Schema
from gateway.generating.shapes import Named, body_of, tools_in

_SCALARS = {"integer": "number", **{name: name for name in ("string", "number", "boolean", "null")}}


class _Types:
    def __init__(self) -> None:
        self.named = Named()
        self.declared: dict[str, str] = {}

    def spell(self, schema: Schema, *, given: bool) -> str:
        """A reply's set of words is left open, since a later server may add to it."""
        if "$ref" in schema:
            return f"Resource[{json.dumps(schema['$ref'].rpartition('/')[2])}]"
        if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return " | ".join(dict.fromkeys(self.spell(each, given=given) for each in options))
        if isinstance(kinds := schema.get("type"), list):
            return " | ".join(self.spell(schema | {"type": each}, given=given) for each in kinds)
        if given and "enum" in schema:
            return " | ".join(map(json.dumps, schema["enum"]))
        if kinds == "array":
            return f"Array<{self.spell(schema.get('items', {}), given=given)}>"
        if kinds == "object":
            return self._object(schema, given=given)
        return _SCALARS.get(str(kinds), "unknown")

    def _object(self, schema: Schema, *, given: bool) -> str:
        if "properties" not in schema:
            values = schema.get("additionalProperties")
            held = self.spell(values, given=given) if isinstance(values, dict) else "unknown"
            return f"Record<string, {held}>"
        required = schema.get("required", ())
        fields = [
            f"{name}{'?' * (name not in required)}: {self.spell(each, given=given)}"
            for name, each in schema["properties"].items()
        ]
        spelt = f"{{ {'; '.join(fields)} }}" if fields else "Record<string, never>"
        if "title" not in schema:
            return spelt
        name = self.named.enter(schema)
        self.declared[name] = f"export type {name} = {spelt};"
        return name


def module(document: Schema) -> str:
    types, tools = _Types(), list(tools_in(document))
    calls = []
    for tool in tools:
        untitled = {word: value for word, value in tool.arguments.items() if word != "title"}
        takes, gives = types.spell(untitled, given=True), types.spell(tool.data, given=False)
        calls.append(f"  /** {tool.description.replace('*/', '* /')} */")
        calls.append(f"  {tool.name}: {{ arguments: {takes}; data: {gives} }};")
    routes = list(_routes(document, types))
    resources = [
        f"  {name}: {types.spell(schema, given=False)};"
        for name, schema in document["components"]["schemas"].items()
    ]
    return "\n".join(
        [
            "// Generated from the OpenAPI document by `fernery manage generate_clients`.\n",
            *types.declared.values(),
            *("\nexport interface Tools {", *calls, "}"),
            *("\nexport interface Resource {", *resources, "}"),
            *("\nexport interface Routes {", *routes, "}\n"),
        ]
    )


def _routes(document: Schema, types: _Types) -> Iterator[str]:
    """The resources, which are the paths that end with a slash."""
    for path, methods in document["paths"].items():
        for method, operation in methods.items() if path.endswith("/") else ():
            takes = body_of(operation.get("requestBody"))
            gives = body_of(operation["responses"][min(operation["responses"])])
            body = types.spell(takes, given=True) if takes else "never"
            reply = types.spell(gives, given=False) if gives else "undefined"
            route = f"{method.upper()} {path.removeprefix('/api/v1/')}"
            yield f"  {json.dumps(route)}: {{ body: {body}; reply: {reply} }};"
