"""From the glyphs of a line to the text that someone would type."""

import re
import unicodedata
from itertools import groupby
from typing import Any

import pymupdf

_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHAPED = re.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]+")
_LOOSE_ACCENT = re.compile(r"[¨´ˆ˜][aeiouAEIOU]|˜n|¸c")
_ACCENTS = str.maketrans("¨´ˆ˜¸", "\u0308\u0301\u0302\u0303\u0327")
_LEADER = re.compile(r"(?: ?\.){5,} ?")


def is_garbage(text: str) -> bool:
    """A font may draw letters without saying which they are."""
    return len(_UNMAPPED.findall(text)) > len("".join(text.split())) / 2


def runs_leftward(text: str) -> bool:
    return len(_RIGHT_TO_LEFT.findall(text)) > len(re.findall(r"[^\W\d]", text)) / 2


def spell(spans: list[dict[str, Any]]) -> str:
    text = ""
    for span in spans:
        # 10 and a raised 6 are not 106.
        is_raised = span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT and span["text"][:1].isdigit()
        text += "^" * bool(is_raised and text[-1:].isdigit()) + span["text"]
    if spans[0]["bbox"][0] < spans[-1]["bbox"][0] and _RIGHT_TO_LEFT.search(text):
        text = _from_the_right([span["text"] for span in spans]) if runs_leftward(text) else text
    return clean(text)


def clean(text: str) -> str:
    text = re.sub(r"^\s*[\ue000-\uf8ff](?=\s|$)", "•", text)  # Word's bullets, in a symbol font.
    text = _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _LOOSE_ACCENT.sub(lambda found: found[0][::-1].translate(_ACCENTS), text)
    text = _LEADER.sub(" … ", _UNMAPPED.sub("", text))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _from_the_right(spans: list[str]) -> str:
    """For Hebrew or Arabic drawn from the left, where MuPDF turns only each word's letters."""
    runs: list[str] = []
    for is_turned, run in groupby(spans, lambda text: bool(_RIGHT_TO_LEFT.search(text))):
        if is_turned:
            runs += run
        elif parts := re.fullmatch(r"(\W*)(.*?)(\W*)", "".join(run), re.DOTALL):
            runs += [parts[1][::-1], parts[2], parts[3][::-1]]
    return "".join(reversed(runs))
