"""Telling the kinds of text apart by how they begin."""

import codecs
import json
import re

from memory.readers.base import Unreadable
from memory.readers.chats.signs import html_app, json_app
from memory.readers.delimited import looks_delimited

HEAD_BYTES = 256 * 1024
_PROSE_CHARS = 32 * 1024
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Not tabs, line ends or escapes, which terminal logs and ISO-2022 are full of.
_CONTROLS = re.compile(r"[\x01-\x06\x10-\x19]")

_JSON_OBJECT = re.compile(r'[\[\s]*\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_JSON_OPENING = re.compile(r'[\[\s]*(\{\s*("|$)|("[^"\n]*"|[-\d.]+)\s*,)')
_JSON_LINE = re.compile(r'[{}\]"]|\[\s*([\["{]|[-\d.]+\s*(,|\]$)|$)')
_JSON_WRAPPER = re.compile(r"((```|//).*\n\s*)+(?=[\[{])")
_HEADER = re.compile(r"([!-9;-~]+):(.*(?:\n[ \t].*)*)\n?")
_WRITTEN_HEADERS = {"from", "to", "cc", "date", "subject"}
_MACHINE_HEADERS = {"message-id", "mime-version", "received", "return-path", "delivered-to"}
_SUBTITLES = re.compile(r"WEBVTT(\s|$)|(\d+\s*\n)?\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d")
_ROOT = re.compile(
    # Not `*+`, which before Python 3.11.5 keeps what a failed repeat of a group has read.
    r"(?>(?:\s++|<\?.*?>|<!--.*?-->|<!doctype(?!\s+html)[^>\[]*(?:\[.*?\]\s*)?>)*)"
    r"<(?:!doctype\s+)?(?:\w+:)?([a-z][\w-]*)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
_PAGE_TAG = re.compile(r"html|head|body|meta|title|link|base")
_CLOSING_TAG = re.compile(
    r"</(p|div|h[1-6]|li|td|a|span|b|i|pre|article|section|body|script)>|<(br|p)\s*/?>", re.I
)
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:#.*\n|\n)*[^\s:][^:\n]*:(?s:.*?)\n(---|\.\.\.)[ \t]*$", re.M
)
_MARKDOWN_BLOCK = re.compile(r"^(```|~~~[a-z]*$|\|? *:?-{3,}:? *\| *:?-{3,}|\| *:?-+:? *\|)", re.M)
_MARKDOWN_HEADING = re.compile(r"^#{1,6} +\S", re.M)
_MARKDOWN_LINK = re.compile(
    r"\[\[[^\[\]\n]+\]\]|\[[^\[\]\n]*\]\([^\s()]+[ )]|^ *[-*] \[[ xX]\] |^> \[!", re.M
)
# Plain text has these now and then, so they count only where they are frequent.
_MARKDOWN_HINT = re.compile(
    r"\*\*\w[^*\n]*\*\*|(?<![\w`])`[^`'\n]+`"
    r"|\S\n(={3,}|-{3,})$|(?<!\S)#[^\W\d_][\w/-]+(?![^\s.,])",
    re.M,
)
_CHARS_A_HINT = 2_000
_FENCED = re.compile(r"^ *(```|~~~).*?(^ *\1|\Z)", re.M | re.DOTALL)
_CODE_LINE = re.compile(
    r"([{}]|\):|\\|\*/|[=(_].*;)$"
    r"|^\s*([\w.\[\]\"'-]+ ?[+:]?= ?\S|[\w.]+\(.*\)$|[})\]],?$|/[/*]|\"\"\"|>>> "
    r"|\s[a-z_-]+:( \S+)?$"
    r"|#\s*(include|define|ifn?def|endif)\b|(import|from [\w.]+ import|def|class|return|const) \S)"
)


def head_text(head: bytes) -> str | None:
    """The start of a file as text, or None if it is binary.

    Only the ASCII in it is sure to be right, and that is all that tells formats apart.
    """
    text = head.decode(_encoding(head), "replace").lstrip("\ufeff")
    sample = text[:_PROSE_CHARS]
    # A few stray control characters do not make a text binary.
    nuls, controls = sample.rstrip("\0").count("\0"), len(_CONTROLS.findall(sample))
    if controls > 2 + len(sample) / 100 or nuls > (20 if controls > 5 else 2 + len(sample) / 5):
        return None
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def text_format(text: str) -> str:
    text = text.lstrip()
    if _is_json(text):
        return json_app(text) or "json"
    if (wrapper := _JSON_WRAPPER.match(text)) and json_app(text[wrapper.end() :]):
        raise Unreadable("it is a chat export after a code fence or a comment. Remove that.")
    if _SUBTITLES.match(text):
        return "subtitles"
    if text.startswith("From ") and _is_mail(text.partition("\n")[2]):
        return "mbox"
    if _is_mail(text):
        return "eml"
    return _markup_format(text) or _prose_format(text)


def _encoding(head: bytes) -> str:
    for bom, encoding in _BOMS.items():
        if head.startswith(bom):
            return encoding
    # With no mark, UTF-16 shows by the zero half of each space, digit and Latin letter.
    even, odd = head[:4096:2].count(0), head[1:4096:2].count(0)
    if max(even, odd) > 3 + 10 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _is_json(text: str) -> bool:
    """Damaged and cut-off JSON is JSON too, so that its reader refuses it."""
    if not text.startswith(("{", "[")):
        return False
    try:
        _, end = json.JSONDecoder(strict=False).raw_decode(text)
    except json.JSONDecodeError as error:
        ran_out = error.pos >= len(text.rstrip()) - 5 or error.msg.startswith("Unterminated")
        return bool(_JSON_OBJECT.match(text) or (ran_out and _JSON_OPENING.match(text)))
    except (RecursionError, ValueError):
        return True
    rest = [line.strip() for line in text[end:].split("\n") if line.strip("\x1a \t")]
    return sum(bool(_JSON_LINE.match(line)) for line in rest) >= len(rest) / 2


def _is_mail(text: str) -> bool:
    """A note may open with "Subject:" or "To:", but not with a sender's address or routing."""
    headers: dict[str, str] = {}
    position = 0
    while found := _HEADER.match(text, position):
        headers[found[1].lower()] = found[2]
        position = found.end()
    written, machine = headers.keys() & _WRITTEN_HEADERS, headers.keys() & _MACHINE_HEADERS
    if "content-type" in headers:
        machine.add("content-type")
    return bool(machine or "@" in headers.get("from", "")) and len(written | machine) > 1


def _markup_format(text: str) -> str | None:
    if not (root := _ROOT.match(text)):
        return None
    tag = root[1].lower()
    if tag in ("rss", "feed") or (tag == "rdf" and "purl.org/rss" in text):
        return "feed"
    if tag == "svg":
        raise Unreadable("it is an SVG drawing. Save it as PNG or PDF.")
    # A README often opens with a centred logo.
    is_markdown = _MARKDOWN_HEADING.search(text) or _MARKDOWN_BLOCK.search(text)
    is_fragment = _CLOSING_TAG.search(text) and not text.startswith("<?xml")
    if _PAGE_TAG.fullmatch(tag) or (is_fragment and (not is_markdown or "<pre" in text)):
        return html_app(text) or "html"
    return "text" if text.startswith("<?xml") else None


def _prose_format(text: str) -> str:
    if text.startswith("#!"):
        return "text"
    if _FRONT_MATTER.match(text[:_PROSE_CHARS]):
        return "markdown"
    # A table's cells can hold Markdown, so only what precedes its first quote counts.
    if not _MARKDOWN_BLOCK.search(text.partition('"')[0]) and looks_delimited(text[:_PROSE_CHARS]):
        return "csv"
    sample = text[:_PROSE_CHARS]
    # In a program, "# " opens a comment and not a heading.
    if _is_code(_FENCED.sub("", sample)):
        return "text"
    if any(sign.search(text) for sign in (_MARKDOWN_BLOCK, _MARKDOWN_HEADING, _MARKDOWN_LINK)):
        return "markdown"
    return (
        "markdown" if len(_MARKDOWN_HINT.findall(sample)) > len(sample) / _CHARS_A_HINT else "text"
    )


def _is_code(text: str) -> bool:
    lines = [line.rstrip()[-300:] for line in text.split("\n") if line.strip()]
    return sum(bool(_CODE_LINE.search(line)) for line in lines) > max(1, len(lines) / 4)
