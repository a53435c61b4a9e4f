"""The document's tools and named objects, in terms that either language can spell."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from core.schema import Schema

_JSON = "application/json"
_NOT_OF_THE_TYPE = ("description", "default")


class Operation(NamedTuple):
    name: str
    description: str
    arguments: Schema
    data: Schema
    writes: bool

    @property
    def short_name(self) -> str:
        return self.name.removeprefix("memory_")

    @property
    def required(self) -> list[str]:
        return list(self.arguments.get("required", ()))


def body_of(part: Schema | None) -> Schema | None:
    """The JSON schema of a request's body or of a response."""
    return (part or {}).get("content", {}).get(_JSON, {}).get("schema")


def tools_in(document: Schema) -> Iterator[Operation]:
    for path, methods in document["paths"].items():
        post = methods.get("post", {})
        if path == f"/api/v1/{post.get('operationId')}":
            arguments, answer = body_of(post["requestBody"]), body_of(post["responses"]["200"])
            assert arguments is not None
            assert answer is not None
            data, writes = answer["properties"]["data"], bool(post["parameters"])
            yield Operation(post["operationId"], post["description"], arguments, data, writes)


def capitalised(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


@dataclass
class Named:
    """The objects met so far, each after those that it holds."""

    objects: dict[str, Schema] = field(default_factory=dict)

    def enter(self, schema: Schema) -> str:
        """Its name. That is a promise to programs, so two shapes may never share one."""
        name = str(schema["title"])
        if _essence(self.objects.setdefault(name, schema)) != _essence(schema):
            raise ValueError(f"Two shapes are called {name}. Rename the newer class.")
        return name


def _essence(schema: Schema) -> str:
    kept = {word: value for word, value in schema.items() if word not in _NOT_OF_THE_TYPE}
    return json.dumps(kept, sort_keys=True)
