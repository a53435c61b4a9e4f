"""SubRip (.srt) and WebVTT (.vtt)."""

import html
import re
from collections.abc import Iterable, Iterator

from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.decoding import open_text
from memory.readers.transcript import Cue, join_cues

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_NOT_SPOKEN = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,80})?\s([^<>]{1,200})>")
_MARKUP = re.compile(
    r"<rt>[^<]*</rt>|</?(?:[bciuvs]|font|lang|ruby|rt|span)(?:[.\s][^<>]{0,200})?>"
    r"|<\d[\d:.]{4,14}>|\{\\[^{}]{0,200}\}",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"\n|\\[Nn]|<br\s?/?>")
_SOUND_ONLY = re.compile(r"\[(music|applause|laughter)\]|[♪♫\s]+", re.IGNORECASE)
# A line that is shown again this soon has stayed on the screen, and was not said again.
_ROLLING_SECONDS = 0.05


def read(document: Document, reading: Reading) -> Iterator[Record]:
    found = False
    with open_text(document) as lines:
        like = Record(text="", title=document.stem, url=document.url)
        for record in join_cues(spoken(_cues(lines)), like):
            found = True
            yield record
    if not found:
        raise Unreadable("it has no subtitles with any words in them.")


def spoken(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Cues without their markup, or the lines that rolling captions carry over."""
    shown: list[str] = []
    shown_until = 0.0
    for start, end, text in cues:
        lines = [line for raw in _LINE_BREAK.split(text) if (line := _plain(raw))]
        if start - shown_until > _ROLLING_SECONDS:
            shown = []
        carried = max(n for n in range(3) if n == 0 or (shown and shown[-n:] == lines[:n]))
        shown, shown_until = lines, end
        if new := [line for line in lines[carried:] if not _SOUND_ONLY.fullmatch(line)]:
            yield Cue(start, end, " " + " ".join(new))


def _plain(line: str) -> str:
    line = _MARKUP.sub("", _VOICE.sub(r"\1: ", line))
    return " ".join(html.unescape(line).replace("\\h", " ").split())


def _cues(lines: Iterable[str]) -> Iterator[Cue]:
    """A cue runs to the next one's times, since blank lines are often missing or one too many."""
    times: tuple[float, float] | None = None
    held: list[str] = []
    for line in lines:
        if not (timing := _TIMING.match(line)):
            held.append(line.rstrip("\n"))
            continue
        if times:
            yield Cue(*times, _text(_without_label(held)))
        times, held = (_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])), []
    if times:
        if any("-->" in line for line in held[-1:]):
            raise Unreadable("it is cut off. Send the whole file.")
        yield Cue(*times, _text(held))


def _without_label(lines: list[str]) -> list[str]:
    """Less the number or name of the cue that follows."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    if not filled:
        return lines
    last = filled[-1]
    is_last = last == len(lines) - 1
    stands_apart = len(filled) > 1 and not lines[last - 1].strip()
    signs = is_last + stands_apart + lines[last].strip().isdigit()
    return lines[:last] if signs >= 2 else lines


def _text(lines: list[str]) -> str:
    first, *others = re.split(r"\n\n+", "\n".join(lines))
    return "\n".join([first, *(block for block in others if not _NOT_SPOKEN.match(block))])


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")
