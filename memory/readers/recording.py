"""The sound and the subtitles inside an audio or video file, by PyAV."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import av
import numpy as np
from av.container import InputContainer

from memory.embedding.whisper import SAMPLE_RATE
from memory.readers.base import Reading, Unreadable
from memory.readers.transcript import Cue

WINDOW_SECONDS = 300
"""How much sound is held at once."""

# Formats that hold their own sound. A playlist would have FFmpeg open the files that it names.
_OPTIONS = {
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,"
    "mpegts,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}
# The length of the others is guessed from their size.
_STATE_THEIR_LENGTH = {"aiff", "flac", "flv", "matroska", "mov"}
_SLACK_SECONDS = 1.0
_SLACK_SHARE = 0.02
# A recorder that cannot seek back writes zero, or about the largest number, as a WAV's size.
_UNKNOWN_SIZE = 0x7FFF0000
_LONGEST_OGG_PAGE = 65_307
_TEXT_SUBTITLES = {"ass", "ssa", "mov_text", "srt", "subrip", "text", "webvtt"}
_FIELDS_BEFORE_TEXT = 8
_CUT_OFF = "it is cut off before its end. Send the whole file."


@contextmanager
def open_recording(path: Path) -> Iterator[InputContainer]:
    with io.FileIO(path) as file:
        file.name = ""  # FFmpeg would go by the extension.
        try:
            container = av.open(file, "r", options=_OPTIONS, metadata_errors="replace")
        except (av.FFmpegError, OSError):
            raise Unreadable(
                "it is cut off or damaged, or is a kind of recording that cannot be read. "
                "Send the whole file, or save it as MP3 or MP4."
            ) from None
        with container:
            yield container


def measure(path: Path, beat: Callable[[], None]) -> float:
    """Its length in seconds. A cut-off file is refused now, before hours are spent on it."""
    with open_recording(path) as container:
        end = 0.0
        try:
            for count, packet in enumerate(container.demux()):
                # A camera's timecode is one packet, at the start, that lasts the whole film.
                if packet.pts is not None and packet.time_base and packet.stream.type != "data":
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if count % 10_000 == 0:
                    beat()
        except av.FFmpegError:
            raise Unreadable("it is cut off or damaged. Send the whole file.") from None
        if end < _stated_seconds(container) * (1 - _SLACK_SHARE) - _SLACK_SECONDS:
            raise Unreadable(_CUT_OFF)
    with path.open("rb") as file:
        if _ends_early(file):
            raise Unreadable(_CUT_OFF)
    return end


def own_subtitles(container: InputContainer) -> Iterator[Cue]:
    """The cues of a whole text track in the language that is spoken, if there is one."""
    sound = container.streams.best("audio")
    language = sound.language if sound else None
    tracks = [
        track
        for track in container.streams.subtitles
        if track.codec_context
        and track.codec_context.name in _TEXT_SUBTITLES
        and av.stream.Disposition.forced not in track.disposition
        # With no language, it is as likely a camera's log of speed and position.
        and track.language not in (None, "und")
        and language in (None, "und", track.language)
    ]
    if not tracks:
        return
    for packet in container.demux(tracks[0]):
        if packet.pts is not None and packet.size and packet.time_base:
            start = float(packet.pts * packet.time_base) - _origin(container)
            end = start + float((packet.duration or 0) * packet.time_base)
            shown: Any
            for shown in packet.decode():
                line = shown.ass.decode(errors="replace")
                yield Cue(start, end, line.split(",", _FIELDS_BEFORE_TEXT)[-1])


def windows(container: InputContainer, reading: Reading) -> Iterator[tuple[float, np.ndarray]]:
    """The sound as 16 kHz mono, a few minutes at a time, each with its offset in seconds."""
    sound = container.streams.best("audio")
    if sound is None:
        raise Unreadable("it has no sound, so there is nothing to transcribe.")
    if sound.codec_context is None:
        raise Unreadable("its sound is locked, or in a format that cannot be read. Save it as MP3.")
    begins = float((sound.start_time or 0) * (sound.time_base or 0))
    offset = max(begins - _origin(container), 0)
    held: list[np.ndarray] = []
    size = 0
    for samples in _samples(container, sound, reading):
        held.append(samples)
        size += len(samples)
        if size >= WINDOW_SECONDS * SAMPLE_RATE:
            window = np.concatenate(held)
            cut = _quietest(window)
            held, size = [window[cut:].copy()], size - cut
            yield offset, window[:cut]
            offset += cut / SAMPLE_RATE
    if size:
        yield offset, np.concatenate(held)


def _samples(container: InputContainer, sound: Any, reading: Reading) -> Iterator[np.ndarray]:
    resampler, shape = None, None
    lost, heard = 0.0, False
    for packet in container.demux(sound):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            # Silence in its place keeps the later offsets true.
            seconds = min(max(float((packet.duration or 0) * sound.time_base), 0), _SLACK_SECONDS)
            lost += seconds
            yield np.zeros(round(seconds * SAMPLE_RATE), np.float32)
            continue
        for frame in frames:
            heard = True
            # Files that were joined together change their rate or channels on the way.
            if resampler is None or shape != (frame.format.name, frame.layout.name, frame.rate):
                shape = (frame.format.name, frame.layout.name, frame.rate)
                resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
            frame.pts = None
            for mono in resampler.resample(frame):
                yield np.nan_to_num(mono.to_ndarray()[0]).clip(-1, 1)
    if lost and not heard:
        raise Unreadable("its sound is damaged or locked. Save a copy as MP3.")
    if lost > _SLACK_SECONDS:
        reading.warn(f"About {lost:.0f} seconds of sound were damaged, and were left out.")


def _quietest(window: np.ndarray) -> int:
    """Where, near its end, a window can be cut between words."""
    step = SAMPLE_RATE // 5
    steps = max(len(window) // 10 // step, 1)
    tail = window[-steps * step :].reshape(steps, step)
    return len(window) - (steps - int(np.abs(tail).sum(axis=1).argmin())) * step + step // 2


def _origin(container: InputContainer) -> float:
    return max(container.start_time or 0, 0) / av.time_base


def _stated_seconds(container: InputContainer) -> float:
    kind = container.format.name.partition(",")[0]
    # An MP3 starts late just when it has the encoder's header, which counts its frames.
    is_stated = kind in _STATE_THEIR_LENGTH or (kind == "mp3" and container.start_time)
    if not is_stated:
        return 0
    tracks = (*container.streams.audio, *container.streams.video)
    longest = max(
        (float((each.duration or 0) * (each.time_base or 0)) for each in tracks), default=0
    )
    whole = (container.duration or 0) / av.time_base
    return min(longest or whole, whole)


def _ends_early(file: IO[bytes]) -> bool:
    """For the formats whose length FFmpeg takes from whatever is there."""
    head = file.read(8)
    size = file.seek(0, io.SEEK_END)
    if head.startswith(b"RIFF"):
        stated = int.from_bytes(head[4:], "little")
        return stated < _UNKNOWN_SIZE and size < stated * (1 - _SLACK_SHARE)
    if head.startswith(b"OggS"):
        file.seek(max(size - _LONGEST_OGG_PAGE, 0))
        # A page has 27 bytes of header, the last of which counts the lengths that follow.
        page = b"OggS" + file.read().rpartition(b"OggS")[2]
        return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    return False
