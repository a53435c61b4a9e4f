"""Turning DOT into an SVG of shapes and text alone, under limits on size, time and memory."""

import math
import os
import re
import subprocess
import sys
from pathlib import Path

from lxml import etree

from core import limits
from core.errors import InvalidArgument

_CHILD = Path(__file__).with_name("child.py")
_MESSAGE_CHARS = 400
_SVG = "{http://www.w3.org/2000/svg}"
_DRAWN = "svg g defs linearGradient radialGradient stop ellipse path polygon polyline text tspan"
_ELEMENTS = {_SVG + name for name in _DRAWN.split()}
_RUNS_OR_LINKS = re.compile(r"^on|href$", re.IGNORECASE)


class Undrawable(InvalidArgument):
    """The message is for the person who wrote the source."""


def draw(source: str, *, seconds: float | None = None) -> bytes:
    """`seconds` is what is left of the time limit, where several diagrams share it."""
    if len(source) > limits.DIAGRAM_CHARS:
        raise Undrawable(
            f"It has {len(source):,} characters, and the limit is {limits.DIAGRAM_CHARS:,}. "
            "Split it into smaller diagrams."
        )
    picture = _run(source, limits.DIAGRAM_SECONDS if seconds is None else seconds)
    if len(picture) > limits.DIAGRAM_PICTURE_BYTES:
        raise Undrawable("Its picture is too large. Split it into smaller diagrams.")
    return _inert(picture)


def _run(source: str, seconds: float) -> bytes:
    caps = (math.ceil(limits.DIAGRAM_SECONDS) + 1, limits.DIAGRAM_MEMORY_BYTES)
    try:
        done = subprocess.run(
            [sys.executable, "-P", _CHILD, *map(str, caps)],
            input=source.encode(),
            capture_output=True,
            timeout=seconds,
            env={name: each for name, each in os.environ.items() if name.startswith("PYTHON")},
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Undrawable(
            f"Drawing takes more than {limits.DIAGRAM_SECONDS:g} seconds. Use fewer edges."
        ) from None
    if done.returncode:
        raise Undrawable(_complaint(done.stderr.decode(errors="replace")))
    return done.stdout


def _complaint(said: str) -> str:
    if errors := re.findall(r"^Error: (.+)", said, re.MULTILINE):
        return f"Graphviz says: {'; '.join(errors)[:_MESSAGE_CHARS]}"
    if lacking := re.search(r"^ImportError: (lib\S+):", said, re.MULTILINE):
        return f"Graphviz cannot run: the server lacks the system library {lacking[1]}."
    return "Graphviz found no graph in it, or ran out of memory."


def _inert(picture: bytes) -> bytes:
    """Graphviz copies some attributes into its output unescaped, so the output is not trusted."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(picture, parser)
    except etree.XMLSyntaxError:
        raise Undrawable("A font name or a label in it has a character that SVG forbids.") from None
    etree.strip_tags(root, _SVG + "a")
    for element in list(root.iter()):
        if element.tag not in _ELEMENTS:
            element.getparent().remove(element)
        for name in filter(_RUNS_OR_LINKS.search, element.keys()):
            del element.attrib[name]
    return bytes(etree.tostring(root, encoding="utf-8"))
