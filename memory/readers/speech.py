"""Audio and video: what is said, with its offsets. A video's own subtitles come before Whisper."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

from memory.embedding.base import ModelUnavailable
from memory.embedding.whisper import Whisper
from memory.readers import recording
from memory.readers.base import Attached, Document, Reading, Record, Unreadable
from memory.readers.subtitles import spoken
from memory.readers.transcript import Cue, join_cues

T = TypeVar("T")

_BEAT_SECONDS = 2


def read(document: Document, reading: Reading) -> Iterator[Record]:
    seconds = recording.measure(document.path, lambda: reading.progress(document, 0))
    with recording.open_recording(document.path) as container:
        title = container.metadata.get("title", "").strip() or document.stem
        subtitles = list(spoken(recording.own_subtitles(container)))
    like = Record(text="", title=title, url=document.url)
    if reading.options.get("keep"):
        like.attachments = [Attached(document.path, document.name)]
    found = False
    for record in join_cues(subtitles or _heard(document, reading, seconds), like):
        found = True
        yield record
    if not found:
        raise Unreadable("no speech was heard in it, so there is nothing to transcribe.")


def _heard(document: Document, reading: Reading, seconds: float) -> Iterator[Cue]:
    whisper = Whisper(reading.options["whisper"], Path(reading.options["model_dir"]))
    reached = 0.0

    def beat() -> None:
        reading.progress(document, min(reached / (seconds or 1), 1))

    with recording.open_recording(document.path) as container:
        for offset, samples in recording.windows(container, reading):
            reached = offset
            beat()
            try:
                for start, end, word in _patiently(whisper.words(samples), beat):
                    reached = offset + end
                    yield Cue(offset + start, offset + end, word)
            except ModelUnavailable as problem:
                raise Unreadable(f"it cannot be transcribed, as {problem.message}") from problem


def _patiently(items: Iterator[T], beat: Callable[[], None]) -> Iterator[T]:
    """Shows life during a download or a slow stretch, which would be taken for a hang."""
    thread = ThreadPoolExecutor(1, "whisper")
    try:
        while True:
            pending = thread.submit(next, items, None)
            while wait([pending], _BEAT_SECONDS).not_done:
                beat()
            if (item := pending.result()) is None:
                return
            yield item
    finally:
        thread.shutdown(wait=False)
