"""Real speech from a synthesiser, and recordings and images made of it."""

import io
import os
from fractions import Fraction
from functools import cache

import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

WHISPER = "openai/whisper-tiny"
RATE = 22_050
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@cache
def _voice():
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    files = [hf_hub_download("rhasspy/piper-voices", _VOICE + end) for end in ("", ".json")]
    return PiperVoice.load(*files)


@cache
def say(text):
    from piper import SynthesisConfig

    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    return np.concatenate([chunk.audio_float_array for chunk in _voice().synthesize(text, steady)])


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def tune(seconds):
    """Plucked chords."""
    time = np.arange(RATE // 2) / RATE
    roots = np.random.default_rng(0).choice([196, 220, 262, 294, 330], int(seconds * 2))
    chords = [sum(np.sin(2 * np.pi * root * n * time) for n in (1, 1.25, 1.5, 2)) for root in roots]
    return np.concatenate([chord * np.exp(-4 * time) / 5 for chord in chords]).astype(np.float32)


def recorded(*sounds, kind="wav", codec="pcm_s16le", video=False, subtitles=None, options=None):
    """A file's bytes. `subtitles` is a language and the text of an SRT file."""
    import av

    samples = np.concatenate(sounds) if sounds else silence(1)
    file = io.BytesIO()
    with av.open(file, "w", format=kind, options=options) as container:
        rate = 48_000 if codec == "libopus" else RATE
        sound = container.add_stream(codec, rate=rate, layout="stereo") if sounds else None
        picture = container.add_stream("mpeg4", rate=1, width=32, height=32) if video else None
        if subtitles:
            _add_subtitles(container, *subtitles)
        if picture:
            for _ in range(len(samples) // RATE):
                container.mux(picture.encode(av.VideoFrame(32, 32, "yuv420p")))
            container.mux(picture.encode())
        if sound:
            for start in range(0, len(samples), 1024):
                frame = av.AudioFrame.from_ndarray(
                    samples[None, start : start + 1024], "flt", "mono"
                )
                frame.sample_rate, frame.pts, frame.time_base = RATE, start, Fraction(1, RATE)
                container.mux(sound.encode(frame))
            container.mux(sound.encode())
    return file.getvalue()


def _add_subtitles(container, language, text):
    import av

    with av.open(io.BytesIO(text.encode()), format="srt") as source:
        track = container.add_stream_from_template(source.streams[0])
        track.metadata["language"] = language
        for packet in source.demux():
            if packet.size:
                packet.stream = track
                container.mux(packet)


def picture(colour="white", *, text="", size=(640, 200), kind="PNG", **saving):
    from PIL import Image, ImageDraw

    image = Image.new("RGB", size, colour)
    ImageDraw.Draw(image).multiline_text((30, 30), text, fill="black", font_size=32, spacing=12)
    image.save(file := io.BytesIO(), kind, **saving)
    return file.getvalue()
