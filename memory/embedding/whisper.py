"""Speech to timed words: Silero finds the voice, and Whisper, as int8, writes it down."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from memory.embedding import cpu, hub, store
from memory.embedding.lazy import Lazy

SAMPLE_RATE = 16_000
_SHORTEST_SPEECH_MS = 200

# ONNX Runtime, which runs Silero, reports to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Whisper:
    """Nothing is fetched or loaded until a voice is heard."""

    def __init__(self, model: str, model_dir: Path) -> None:
        self._model = Lazy(model, lambda: _load(model, model_dir))

    def words(self, samples: np.ndarray) -> Iterator[tuple[float, float, str]]:
        """Each word's start, end and text, with any space before it. Raises `ModelUnavailable`."""
        from faster_whisper.transcribe import restore_speech_timestamps
        from faster_whisper.vad import VadOptions, get_speech_timestamps

        # Given silence or music, Whisper makes words up.
        options = VadOptions(min_speech_duration_ms=_SHORTEST_SPEECH_MS)
        if not (voiced := get_speech_timestamps(samples, options)):
            return
        segments, _ = self._model.get().transcribe(
            np.concatenate([samples[span["start"] : span["end"]] for span in voiced]),
            word_timestamps=True,
            # Otherwise one misheard phrase can be repeated for minutes.
            condition_on_previous_text=False,
        )
        for segment in restore_speech_timestamps(segments, voiced, SAMPLE_RATE):
            for word in segment.words or ():
                yield float(word.start), float(word.end), word.word


def prepare_whisper(model: str, model_dir: Path) -> Path:
    """The folder of the converted model. Raises `ModelUnavailable`."""
    if _is_converted(located := hub.located(model)):
        return Path(located)
    return store.converted(located, model_dir, converter="convert_whisper")


def is_prepared(model: str, model_dir: Path) -> bool:
    return (
        _is_converted(located := hub.located(model))
        or store.place("int8", located, model_dir).exists()
    )


def _is_converted(model: str) -> bool:
    return Path(model).is_absolute() and Path(model, "model.bin").is_file()


def _load(model: str, model_dir: Path) -> Any:
    folder = prepare_whisper(model, model_dir)
    cpu.tune()
    import ctranslate2
    from faster_whisper import WhisperModel

    # A hard stretch is decoded again by sampling, and the same file must give the same text.
    ctranslate2.set_random_seed(0)
    return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=cpu.workers())
