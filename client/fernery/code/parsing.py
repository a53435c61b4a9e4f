"""From one file's text to its definitions, calls and imports. Nothing is resolved here."""

import codecs
import re
from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b
from importlib import import_module
from typing import NamedTuple

import tree_sitter

from fernery.code.language import Language
from fernery.code.resolving import SELF, SUPER, UNKNOWN

_KINDS = ("class", "function", "extension")
_DOTTED = re.compile(r"[^\W\d]\w*(?:(?:\.|::)\w+)*")
_SIGNATURE_CHARS = 200

Captures = dict[str, list[tree_sitter.Node]]


@dataclass(slots=True)
class Definition:
    name: str
    kind: str
    start: int
    end: int
    line: int
    last_line: int
    signature: str
    digest: str
    owner: str = ""
    """The qualified name of what it lies in or belongs to."""
    is_method: bool = False
    own_word: str = ""
    bases: list[str] = field(default_factory=list)
    locals: set[str] = field(default_factory=set)

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Call(NamedTuple):
    name: str
    receiver: str
    caller: Definition | None
    line: int
    column: int


class Import(NamedTuple):
    module: str
    member: str
    """Empty for the module itself, and `*` for all that it has."""
    alias: str
    """The name by which this file knows it, if any."""
    line: int


class Parsed(NamedTuple):
    definitions: list[Definition]
    calls: list[Call]
    imports: list[Import]
    lines: int


@cache
def _tools(language: Language) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    module, _, function = language.grammar.rpartition(".")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, language.query)


def parse(source: bytes, language: Language) -> Parsed:
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        source = source.decode("utf-16", errors="replace").encode()
    source = source.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    parser, query = _tools(language)
    tree = parser.parse(source)
    definitions: dict[int, Definition] = {}
    inside: list[tuple[tree_sitter.Node, str, Captures]] = []
    imports: dict[Import, None] = {}
    for _, found in tree_sitter.QueryCursor(query).matches(tree.root_node):
        if kind := next((each for each in _KINDS if each in found), None):
            definitions[found[kind][0].id] = _definition(kind, found, source)
        elif "module" in found:
            imports[_import(found, language)] = None
        elif role := next((each for each in ("call", "base", "local") if each in found), None):
            inside.append((found[role][0], role, found))
    ordered = sorted(definitions.values(), key=lambda each: (each.start, -each.end))
    calls = _placed(ordered, inside, language)
    kept = [each for each in ordered if each.kind != "extension"]
    return Parsed(kept, calls, list(imports), source.count(b"\n") + (not source.endswith(b"\n")))


def _text(found: Captures, name: str) -> str:
    return (found[name][0].text or b"").decode(errors="replace") if found.get(name) else ""


def _type_name(text: str) -> str:
    """Without its pointer and its parameters."""
    found = _DOTTED.search(text)
    return found[0].replace("::", ".") if found else text


def _definition(kind: str, found: Captures, source: bytes) -> Definition:
    node = found[kind][0]
    text = source[node.start_byte : node.end_byte]
    body = (node.child_by_field_name("value") or node).child_by_field_name("body")
    head = text[: body.start_byte - node.start_byte] if body else text.partition(b"\n")[0]
    said = re.sub(r"(?m)^\s*(?:#|//).*", "", head[:2000].decode(errors="replace"))
    name = _text(found, "name")
    return Definition(
        name=_type_name(name) if kind == "extension" else name,
        kind=kind,
        start=node.start_byte,
        end=node.end_byte,
        line=found["name"][0].start_point.row + 1,
        last_line=node.end_point.row + 1,
        signature=" ".join(said.split()).rstrip(" :{")[:_SIGNATURE_CHARS],
        digest=blake2b(b"".join(text.split()), digest_size=6).hexdigest(),
        owner=_type_name(_text(found, "owner")),
        is_method="owner" in found,
        own_word=_text(found, "self"),
    )


def _import(found: Captures, language: Language) -> Import:
    module, member = _text(found, "module").strip("'\"`"), _text(found, "member")
    if "everything" in found:
        member, alias = "*", ""
    elif "bare" in found:
        alias = ""
    else:
        whole = module.rpartition("/")[2] if "folders" in language.rules else module
        alias = _text(found, "alias") or member or whole
    return Import(module, member, alias, found["module"][0].start_point.row + 1)


def _placed(
    definitions: list[Definition],
    inside: list[tuple[tree_sitter.Node, str, Captures]],
    language: Language,
) -> list[Call]:
    """One sweep gives each definition its owner, and each call the definitions around it."""
    events = [(each.start, 0, n) for n, each in enumerate(definitions)]
    events += [(node.start_byte, 1, n) for n, (node, _, _) in enumerate(inside)]
    around: list[Definition] = []
    sites = {}
    for start, is_inside, number in sorted(events):
        while around and around[-1].end <= start:
            around.pop()
        if not is_inside:
            definition = definitions[number]
            if around and not definition.owner:
                definition.owner, definition.is_method = (
                    around[-1].qualified,
                    around[-1].kind != "function",
                )
            around.append(definition)
            continue
        node, role, found = inside[number]
        if role == "call":
            sites[node.id] = (node, found, tuple(around))
        elif around and role == "base":
            around[-1].bases.append(_type_name(_text(found, "base")))
        elif around and around[-1].kind == "function":
            around[-1].locals.add(_text(found, "local"))
    return [_call(node, found, held, language) for node, found, held in sites.values()]


def _call(
    node: tree_sitter.Node, found: Captures, around: tuple[Definition, ...], language: Language
) -> Call:
    name, receiver = _text(found, "call"), ""
    if found.get("receiver"):
        given = found["receiver"][0]
        receiver = _text(found, "receiver") if given.end_byte - given.start_byte < 200 else UNKNOWN
    head = re.split(r"\W", receiver or name, maxsplit=1)[0]
    if receiver and (receiver in language.selves or any(receiver == e.own_word for e in around)):
        receiver = SELF
    elif receiver in language.supers:
        receiver = SUPER
    elif any(head in each.locals for each in around) or (
        receiver and not _DOTTED.fullmatch(receiver)
    ):
        receiver = UNKNOWN
    caller = next((each for each in reversed(around) if each.kind != "extension"), None)
    return Call(
        name, receiver.replace("::", "."), caller, node.start_point.row + 1, node.start_point.column
    )
