"""What programs can rely on: routes, tools, flags and the SDK's names.

Each entry is a set of words. One that ends in `needs` may only shrink, and any other only grow.
"""

import inspect
from importlib import import_module

import typer
from django.urls import URLResolver, get_resolver

from fernery.cli import build
from fernery.companion.serving import CodeTools
from fernery.companion.settings import Settings

MODULES = ["", ".errors", ".functions", ".langchain", ".langgraph", ".pydantic_ai"]
_PAGES = ("app/", "in/", "admin/", "accounts/", "marketplace", "manual", "static")
_DEEPEST = 3


def surface(document):
    entries = [*_operations(document), *_commands(typer.main.get_command(build()), "fernery")]
    entries += [
        *_sdk(),
        ("routes", _routes(get_resolver(), "")),
        ("companion.toml", Settings._fields),
    ]
    return {name: set(words) for name, words in entries}


def _routes(resolver, prefix):
    for each in resolver.url_patterns:
        address = prefix + str(each.pattern)
        if not address.startswith(_PAGES):
            yield from _routes(each, address) if isinstance(each, URLResolver) else [f"/{address}"]


def _operations(document):
    def words(schema, path, *, needed=False, depth=0):
        if "$ref" in schema:
            schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        parts = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
        for part in [*parts, *filter(None, [schema.get("items")])]:
            yield from words(part, path, needed=needed, depth=depth)
        yield from (f"{path}={value}" for value in schema.get("enum", ()) if not needed)
        for name, field in schema.get("properties", {}).items() if depth < _DEEPEST else ():
            inner = f"{path}.{name}".lstrip(".")
            if not needed or name in schema.get("required", ()):
                yield inner
                yield from words(field, inner, needed=needed, depth=depth + 1)

    def of(holders, **how):
        contents = (each for holder in holders for each in holder.get("content", {}).values())
        return [word for each in contents for word in words(each.get("schema", {}), "", **how)]

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            name, given = f"{method.upper()} {path}", operation.get("parameters", ())
            body = [operation.get("requestBody", {})]
            replies = [reply for code, reply in operation["responses"].items() if code < "300"]
            yield f"{name} takes", [*(each["name"] for each in given), *of(body)]
            yield (
                f"{name} needs",
                [*(e["name"] for e in given if e.get("required")), *of(body, needed=True)],
            )
            yield f"{name} gives", of(replies)


def _commands(command, name):
    def names(parameters):
        return [flag for each in parameters for flag in (*each.opts, *each.secondary_opts)]

    yield f"{name} takes", names(command.params)
    yield f"{name} needs", names(each for each in command.params if each.required)
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


def _sdk():
    for suffix in MODULES:
        module = import_module(f"fernery{suffix}")
        own = [
            n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        for name in getattr(module, "__all__", own):
            if name[0] != "_":
                yield from _signatures(getattr(module, name), f"{module.__name__}.{name}")
    yield from _signatures(CodeTools, "fernery code", methods_alone=True)


def _signatures(value, name, *, methods_alone=False):
    if inspect.isclass(value):
        yield from [(f"{name} is", [base.__name__ for base in value.__mro__[:-1]])] * (
            not methods_alone
        )
        for member, inner in inspect.getmembers(value, inspect.isfunction):
            is_public = member[0] != "_" or (member == "__init__" and not methods_alone)
            if is_public and inner.__module__.startswith("fernery"):
                yield from _signatures(inner, f"{name}.{member}")
        return
    given = list(inspect.signature(value).parameters.values())
    yield (
        f"{name} takes",
        [f"{n}:{p.name}" if p.kind < p.VAR_POSITIONAL else p.name for n, p in enumerate(given)],
    )
    plain = (each for each in given if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
    yield f"{name} needs", [each.name for each in plain if each.default is each.empty]


def breaks(promised, present):
    for name, words in promised.items():
        if name not in present:
            yield f"{name}: it is gone"
        elif name.endswith(" needs") and (more := present[name] - words):
            yield f"{name}: now also {' '.join(sorted(more))}"
        elif not name.endswith(" needs") and (lost := words - present[name]):
            yield f"{name}: no longer {' '.join(sorted(lost))}"
