"""What one e-mail holds: its headers as text, the words of its body, and its files."""

import mimetypes
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses
from itertools import groupby
from typing import NamedTuple

from memory.readers.decoding import decode
from memory.readers.markup import html_text

_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.I)
_FLOWED_LINE = re.compile(r"(>*) ?(.*)")
_SIGNATURES = ("pgp-signature", "pkcs7-signature", "x-pkcs7-signature")
_STAND_IN_CHARS = 200


class File(NamedTuple):
    name: str
    data: bytes
    charset: str | None
    is_decoration: bool
    """A picture that the HTML shows, which is most often a logo."""


def header(message: Message, name: str) -> str:
    return _words(_raw(message, name))


def people(message: Message, name: str) -> list[tuple[str, str]]:
    """Names and addresses. Encoded names are decoded last, since they can hold commas."""
    raw = _raw(message, name)
    if "@" not in raw:
        return [(_words(raw), "")] if raw.strip(" <>") else []
    found = [(_words(who), address) for who, address in getaddresses([raw]) if "@" in address]
    return found or [("", address) for address in re.findall(r"[\w.+-]{1,64}@[\w.-]+", raw)]


def message_ids(message: Message, name: str) -> list[str]:
    raw = _raw(message, name)
    return re.findall(r"<([^<>\s]+)>", raw) or [word for word in raw.split() if "@" in word]


def is_encrypted(message: Message) -> bool:
    is_enveloped = message.get_param("smime-type") == "enveloped-data"
    return is_enveloped or message.get_content_type() == "multipart/encrypted"


def contents(part: Message) -> Iterator[str | File]:
    kind, payload = part.get_content_type(), part.get_payload()
    if kind == "multipart/alternative" and isinstance(payload, list):
        yield from _best_version([each for each in payload if isinstance(each, Message)])
    elif kind.startswith("multipart/") and isinstance(payload, list):
        for each in payload:
            yield from contents(each) if isinstance(each, Message) else ()
    elif kind in ("message/rfc822", "message/global") and isinstance(payload, list):
        yield from (_attached_mail(part, each) for each in payload if isinstance(each, Message))
    elif isinstance(payload, list):
        yield decode(b"\n".join(_as_bytes(each) for each in payload if isinstance(each, Message)))
    elif part.get_content_subtype() not in _SIGNATURES:
        yield _leaf(part)


def _raw(message: Message, name: str) -> str:
    value = next((v for key, v in message.raw_items() if key.lower() == name), "")
    if not value.isascii() or "\x1b" in value:
        value = decode(value.encode(errors="surrogateescape"), message.get_content_charset())
    return " ".join(value.split())


def _words(raw: str) -> str:
    return " ".join(_ENCODED_WORDS.sub(_decoded_words, raw).split())


def _decoded_words(found: re.Match[str]) -> str:
    try:
        pieces = decode_header(found[0])
    except HeaderParseError:
        return found[0]
    return "".join(each if isinstance(each, str) else decode(each, name) for each, name in pieces)


def _best_version(versions: list[Message]) -> Iterator[str | File]:
    """Plain text, unless it only stands in for the HTML; and the files of every version."""
    texts = []
    for version in sorted(versions, key=lambda each: each.get_content_type() != "text/plain"):
        found = list(contents(version))
        texts.append("\n\n".join(each for each in found if isinstance(each, str)).strip())
        yield from (each for each in found if isinstance(each, File))
    plain, fullest = texts[0] if texts else "", max(texts, key=len, default="")
    stands_in = len(plain) < _STAND_IN_CHARS and re.search(r"(?i)html|browser|^$", plain)
    yield fullest if stands_in else plain


def _as_bytes(message: Message) -> bytes:
    return message.as_bytes(policy=message.policy.clone(max_line_length=0))


def _attached_mail(part: Message, mail: Message) -> File:
    data = _as_bytes(mail)
    # The standard forbids this encoding here, so the parser does not undo it.
    if header(part, "content-transfer-encoding").lower() == "base64" and not mail.keys():
        with suppress(ValueError):
            data = b64decode(data)
    # Its format is told from its bytes, and a bare From and Subject could open any note.
    if mail.keys() and "mime-version" not in mail and not mail.get_unixfrom():
        data = b"MIME-Version: 1.0\n" + data
    name = _file_name(part) or re.sub(r"[/\\]", " ", header(mail, "subject"))[:100] or "message"
    return File(name.removesuffix(".eml") + ".eml", data, None, is_decoration=False)


def _file_name(part: Message) -> str:
    named = Message()
    for name in ("content-type", "content-disposition"):
        named[name] = _raw(part, name)
    return re.split(r"[/\\]", _words(named.get_filename("")))[-1]


def _leaf(part: Message) -> str | File:
    kind, name, charset = part.get_content_type(), _file_name(part), part.get_content_charset()
    data = part.get_payload(decode=True)
    data = data if isinstance(data, bytes) else b""
    is_attached = part.get_content_disposition() == "attachment"
    is_text = kind in ("text/plain", "text/html", "text/enriched") or kind.startswith("multipart/")
    if name or is_attached or not is_text:
        is_shown = kind.startswith("image/") and "content-id" in part and not is_attached
        name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
        return File(name, data, charset, is_decoration=is_shown)
    text = decode(data, charset)
    if kind in ("text/html", "text/enriched"):
        return html_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        return _unflowed(text, drops_space=str(part.get_param("delsp")).lower() == "yes")
    return text


def _unflowed(text: str, *, drops_space: bool) -> str:
    """In format=flowed, a line that ends in a space goes on in the next."""
    parted = [found.groups() for found in map(_FLOWED_LINE.match, text.split("\n")) if found]
    lines: list[str] = []
    for marks, group in groupby(parted, key=lambda each: each[0]):
        joined = "".join(
            line[: -1 if drops_space else None]
            if line[-1:] == " " and line != "-- "
            else line + "\n"
            for _, line in group
        )
        lines += (
            f"{marks} {line}" if marks else line for line in joined.removesuffix("\n").split("\n")
        )
    return "\n".join(lines)
