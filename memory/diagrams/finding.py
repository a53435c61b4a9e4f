"""Finding Graphviz source in a text."""

import re

from markdown_it import MarkdownIt

_LANGUAGES = {"dot", "graphviz", "gv"}
_GAP = r"(?>(?:\s|//[^\n]*+|\#[^\n]*+|/\*.*?\*/)*)"
_NAME = r'(?:"(?>(?:[^"\\]|\\.)*)"|[\w.-]++)'
_OPENING = re.compile(
    rf"{_GAP}(?:strict\b{_GAP})?(?:di)?graph\b{_GAP}{_NAME}?{_GAP}\{{", re.IGNORECASE | re.DOTALL
)
_FENCE = re.compile("```|~~~")


def sources_in(text: str) -> list[str]:
    """The text itself if it is a graph, and otherwise its fenced blocks that are."""
    text = text.removeprefix("\ufeff")
    # A Markdown heading reads as a comment in DOT, so fences come first.
    return _fenced(text) or ([text] if _OPENING.match(text) else [])


def _fenced(text: str) -> list[str]:
    if not _FENCE.search(text):
        return []
    blocks = MarkdownIt("commonmark").disable("inline").parse(text)
    return [
        block.content
        for block in blocks
        if block.type == "fence" and _is_graphviz(block.info, block.content)
    ]


def _is_graphviz(info: str, content: str) -> bool:
    language = re.search(r"\w+", info.lower())
    return language[0] in _LANGUAGES if language else bool(_OPENING.match(content))
