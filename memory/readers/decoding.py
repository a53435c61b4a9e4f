"""Bytes to text, in whatever encoding they were saved, with "\\n" line ends and in NFC."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import BinaryIO, TextIO
from unicodedata import normalize

from charset_normalizer import from_bytes

from memory.readers.base import Document

_CHUNK_BYTES = 1024 * 1024
_SAMPLE_BYTES = 32 * 1024
_BOMS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Programs that declare the first write the second, which holds more characters.
_WIDER = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
    "tis-620": "cp874",
    "iso2022_jp": "iso2022_jp_ext",
}
_SEVEN_BIT = ("iso2022", "utf-7", "hz")
_LEGACY = (*_SEVEN_BIT, "cp", "iso8859", "koi8", "mac", "euc", "gb", "big5", "shift")
# charset-normalizer often takes one Latin code page for another, so these are told apart by
# whether the accented letters spell one language. The first that fits is taken.
_WESTERN = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿßœšž"
_ALPHABETS = (
    ("cp1252", "àâæçéèêëîïôœùûüÿäöß"),
    ("cp1252", "áàâãçéèêíïñóòôõúüäöß"),
    ("cp1252", "àèéìíòóù"),
    ("cp1252", "åäöæøéüšž"),
    ("cp1252", "áðéíóúýþæö"),
    ("cp1250", "ąćęłńóśźż"),
    ("cp1250", "áčďéěíňóřšťúůýž"),
    ("cp1250", "áäčďéíĺľňóôŕšťúýž"),
    ("cp1250", "čćđšž"),
    ("cp1250", "ăâîşţ"),
    ("cp1254", "âçğıİîöşü"),
    ("cp1252", _WESTERN),
    ("mac_roman", _WESTERN),
)
# On a few lines it mistakes other scripts too, so first their letters are tried against a language.
_SCRIPTS = {
    **{"cp932": "ja", "euc_jp": "ja", "gb18030": "zh", "cp949": "ko", "cp1251": "ru"},
    **{"koi8_r": "ru", "cp1253": "el", "cp1255": "he", "cp1256": "ar"},
}
_GUESSED = [*_SCRIPTS, "cp950", "cp866", "cp874", "cp1250", "iso8859_2", "cp1257", "cp1252"]
_COMMON_WORDS = 3000
_LEAST_FAMILIAR = 0.3
_MISSPELT_SHARE = 0.04
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_UNLIKE_LATIN = re.compile(
    r"\b[À-ÖØ-öø-ž]{2,}\b"  # a word of accented letters alone
    r"|[^\x00-\x7f\xa0]{5,}|[‹›‚„†‡‰][^\x00-\x7f]{2}|[^\x00-\x7f]{2}[‹‚„†‡‰]"
    r"|(?<=[a-z])[À-ÖØ-Þ]"
    r"|(?<=[A-Za-z])[^\x00-\x7fÀ-ž’‘´–—…·\xa0\xad](?=[A-Za-z])"  # a sign inside a word
    r"|[\ufffd\x80-\x9fƒˆ]"
)
_AROUND_HIGH_BYTES = re.compile(rb"[\x80-\xff](?:[\x00-\x7f]{0,60}[\x80-\xff]){0,2000}")
_SHIFT_JIS_WORD = re.compile(rb"(?:[\x81-\x98][\x40-\xfc]){2,}")
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*[mK]")
_STRAY_BYTES = "fernery.stray_bytes"


class _Text(io.TextIOWrapper):
    def read(self, size: int | None = -1, /) -> str:
        return tidy(super().read(size))

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return tidy(super().readline(size))


def open_text(document: Document, *, composed: bool = True) -> TextIO:
    """Without `composed`, the text is not passed through `tidy`."""
    return _open(document.path.open("rb"), document.encoding, composed=composed)


def decode(data: bytes, declared: str | None = None) -> str:
    with _open(io.BytesIO(data), declared, composed=True) as text:
        return text.read()


def tidy(text: str) -> str:
    """In NFC, with plain spaces, and without the colour codes that a terminal leaves in a log."""
    return normalize("NFC", _COLOUR_CODES.sub("", text)).replace("\xa0", " ")


def share_read(text: TextIO, document: Document) -> float:
    """How far a file from `open_text` has been read, from 0 to 1."""
    return text.buffer.tell() / (document.path.stat().st_size or 1)


def _open(file: BinaryIO, declared: str | None, *, composed: bool) -> TextIO:
    encoding = _encoding(file, _codec(declared))
    file.seek(0)
    errors = _STRAY_BYTES if encoding.startswith("utf-8") else "replace"
    return (_Text if composed else io.TextIOWrapper)(file, encoding=encoding, errors=errors)


def _codec(declared: str | None) -> str | None:
    """Only a legacy encoding is taken on trust: the Unicode ones show in the bytes."""
    label = (declared or "").strip("\"' ").lower().removeprefix("x-").removesuffix("-i")
    for name in (label, label.replace("windows-", "cp")):
        with suppress(LookupError, ValueError):
            codec = codecs.lookup(name).name
            codec = _WIDER.get(codec, codec)
            return codec if codec.startswith(_LEGACY) else None
    return None


def _encoding(file: BinaryIO, declared: str | None) -> str:
    head = file.read(_SAMPLE_BYTES)
    if marked := next((name for bom, name in _BOMS if head.startswith(bom)), _utf16(head)):
        return marked
    if head.isascii() and declared and declared.startswith(_SEVEN_BIT):
        return declared
    if head.isascii() and b"\x1b$B" in head:
        return "iso2022_jp_ext"
    sample = _sample(chain([head], iter(partial(file.read, _CHUNK_BYTES), b"")))
    if _mostly_fits(sample, "utf-8"):
        return "utf-8"
    return declared if declared and _mostly_fits(sample, declared) else _guess(sample)


def _utf16(head: bytes) -> str | None:
    """With no BOM, it shows in the zero halves of its spaces, digits and Latin letters."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(1, len(head) / 100, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _sample(chunks: Iterable[bytes]) -> bytes:
    """The stretches that are not ASCII, wherever in the file they lie, with the words around."""
    sample = bytearray()
    for chunk in chunks:
        for found in () if chunk.isascii() else _AROUND_HIGH_BYTES.finditer(chunk):
            sample += chunk[max(0, found.start() - 30) : found.end() + 30]
            if len(sample) > _SAMPLE_BYTES:
                # No encoding has these inside a character.
                return bytes(sample[: max(map(sample.rfind, b"\n ,"))] or sample)
    return bytes(sample)


def _mostly_fits(sample: bytes, encoding: str) -> bool:
    text = sample.decode(encoding, "replace")
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    return 4 * broken <= len(_NOT_ASCII.findall(text))


def _guess(sample: bytes) -> str:
    if _is_shift_jis(sample):
        return "cp932"
    for encoding, alphabet in _ALPHABETS:
        if _spells(sample.decode(encoding, "replace"), alphabet + alphabet.upper() + "ªºµ"):
            return encoding
    familiar = {encoding: _familiarity(sample, encoding) for encoding in _SCRIPTS}
    if max(familiar.values()) >= _LEAST_FAMILIAR:
        return max(familiar, key=familiar.__getitem__)
    best = from_bytes(sample, cp_isolation=_GUESSED, preemptive_behaviour=False).best()
    return best.encoding if best else "cp1252"


def _is_shift_jis(sample: bytes) -> bool:
    """Its bytes are those of Western quotation marks, but those seldom come every second byte."""
    text = sample.decode("cp932", "replace")
    in_words = sum(map(len, _SHIFT_JIS_WORD.findall(sample))) // 2
    return "\ufffd" not in text and in_words >= max(3, 0.6 * len(_NOT_ASCII.findall(text)))


def _spells(text: str, alphabet: str) -> bool:
    counts = Counter(_NOT_ASCII.findall(text))
    foreign = sum(n for char, n in counts.items() if char.isalpha() and char not in alphabet)
    return foreign + len(_UNLIKE_LATIN.findall(text)) <= _MISSPELT_SHARE * counts.total()


def _familiarity(sample: bytes, encoding: str) -> float:
    """The share of its runs of two or three letters that occur in the language's common words."""
    text = sample.decode(encoding, "replace")
    size = 2 if _SCRIPTS[encoding] in ("ja", "zh", "ko") else 3
    runs = re.findall(rf"(?=([^\x00-\x7f]{{{size}}}))", text)[:_COMMON_WORDS]
    if not runs or not _mostly_fits(sample, encoding):
        return 0
    words = _common_words(_SCRIPTS[encoding])
    return sum(run[0].casefold() + run[1:].replace("ς", "σ") in words for run in runs) / len(runs)


@cache
def _common_words(language: str) -> str:
    from wordfreq import top_n_list  # Slow to import, and few files need it.

    return " ".join(top_n_list(language, _COMMON_WORDS, wordlist="small"))


def _read_as_western(error: UnicodeError) -> tuple[str, int]:
    """Bytes that break a UTF-8 file were most often pasted in from a Windows one."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _read_as_western)
