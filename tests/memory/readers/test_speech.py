import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers import recording, speech
from memory.readers.base import Document, Reading, Unreadable
from tests.support.media import RATE, WHISPER, recorded, say, silence, tune

FERRY = "The ferry leaves the harbour on Thursday morning."
PUMP = "We agreed to replace the water pump before winter."
SRT = "1\n00:00:01,000 --> 00:00:02,500\n<i>Mind the gap,</i>\nplease.\n"
KINDS = {
    "wav": {},
    "mp3": {"kind": "mp3", "codec": "libmp3lame"},
    "flac": {"kind": "flac", "codec": "flac"},
    "ogg": {"kind": "ogg", "codec": "libopus"},
    "webm": {"kind": "webm", "codec": "libopus"},
    "mp4": {"kind": "mp4", "codec": "aac", "video": True},
    "streamed mp4": {"kind": "mp4", "codec": "aac", "options": {"movflags": "empty_moov"}},
}


@pytest.fixture
def read(tmp_path, settings):
    def read(data, name="minutes.wav", on_progress=lambda share: None, **options):
        (path := tmp_path / name).write_bytes(data)
        options = {"whisper": WHISPER, "model_dir": str(settings.MODEL_DIR)} | options
        return list(speech.read(Document(path, name), Reading(tmp_path, options, on_progress)))

    return read


def test_speech_keeps_its_offsets_across_music_silence_and_windows(read, monkeypatch):
    monkeypatch.setattr(recording, "WINDOW_SECONDS", 20)
    before = [tune(4), say(FERRY), silence(30)]
    shares = []

    first, second = read(recorded(*before, say(PUMP)), on_progress=shares.append)

    assert "thursday morning" in first.text.lower()
    assert "water pump" in second.text.lower()
    assert first.metadata["start"] == pytest.approx(4, abs=1)
    assert second.metadata["start"] == pytest.approx(sum(map(len, before)) / RATE, abs=1)
    assert (first.kind, first.title, first.attachments) == ("speech", "minutes", [])
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] <= 1


def test_a_video_with_the_wrong_extension_is_heard_and_kept(read):
    video = recorded(say(PUMP), **KINDS["mp4"])

    [record] = read(video, "clip.m3u8", keep=True)

    assert "water pump" in record.text.lower()
    assert [each.path.read_bytes() for each in record.attachments] == [video]


def test_a_videos_own_subtitles_need_no_model(read):
    video = recorded(silence(3), kind="matroska", codec="aac", video=True, subtitles=("eng", SRT))

    [record] = read(video, whisper="/nowhere")

    assert record.text == "Mind the gap, please."
    assert record.metadata == pytest.approx({"start": 1, "end": 2.5}, abs=0.1)


def test_a_text_track_in_no_language_is_not_taken_for_speech(read):
    video = recorded(silence(3), kind="matroska", codec="aac", video=True, subtitles=("und", SRT))
    with pytest.raises(Unreadable, match="no speech"):
        read(video)


@pytest.mark.parametrize("kind", KINDS)
def test_music_gives_no_words_in_any_format(read, kind):
    with pytest.raises(Unreadable, match="no speech"):
        read(recorded(tune(3), silence(1), **KINDS[kind]))


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_off_recording_is_refused(read, kind):
    whole = recorded(tune(5), **KINDS[kind])
    with pytest.raises(Unreadable, match="cut off"):
        read(whole[: len(whole) // 2])


@pytest.mark.parametrize("size", [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x24\xf0\xff\x7f"])
def test_a_wav_that_was_written_to_a_pipe_is_not_taken_for_cut_off(read, size):
    whole = recorded(tune(1))
    with pytest.raises(Unreadable, match="no speech"):
        read(whole[:4] + size + whole[8:])


def test_a_silent_film_is_refused(read):
    with pytest.raises(Unreadable, match="no sound"):
        read(recorded(kind="mp4", video=True))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{other}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(read, tmp_path, playlist):
    (other := tmp_path / "other.wav").write_bytes(recorded(say(PUMP)))
    with pytest.raises(Unreadable, match="cannot be read"):
        read(playlist.format(other=other).encode(), "list.m3u8")


def test_a_model_that_cannot_be_had_is_named(read, tmp_path):
    (folder := tmp_path / "bert").mkdir()
    (folder / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(Unreadable, match="bert is unavailable: it is not a Whisper model"):
        read(recorded(say(PUMP)), whisper=str(folder), model_dir=str(tmp_path / "models"))


def test_a_slow_model_is_not_taken_for_a_hang(monkeypatch):
    monkeypatch.setattr(speech, "_BEAT_SECONDS", 0.01)
    beats = []
    slow = (time.sleep(0.2) or word for word in "ab")

    assert list(speech._patiently(slow, lambda: beats.append(1))) == ["a", "b"]
    assert len(beats) > 2


def windows(path):
    with recording.open_recording(path) as container:
        return list(recording.windows(container, Reading(path.parent)))


def test_windows_lose_no_sound_and_end_in_pauses(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "WINDOW_SECONDS", 10)
    (path := tmp_path / "a").write_bytes(recorded(tune(9), silence(0.6), tune(9)))

    (start, first), (offset, second) = windows(path)

    assert start == 0
    assert 9 < offset == len(first) / 16_000 < 9.6
    assert offset + len(second) / 16_000 == pytest.approx(18.6, abs=0.01)


@settings(max_examples=30)
@given(kind=st.sampled_from(list(KINDS)), damage=st.lists(st.tuples(st.floats(0, 1), st.binary())))
def test_damaged_bytes_give_sound_or_a_refusal(tmp_path_factory, kind, damage):
    data = bytearray(recorded(tune(0.5), **KINDS[kind]))
    for share, junk in damage:
        at = int(share**4 * len(data))
        data[at : at + len(junk)] = junk
    (path := tmp_path_factory.mktemp("damaged") / "a").write_bytes(data)
    try:
        recording.measure(path, lambda: None)
        heard = windows(path)
    except Unreadable:
        return
    assert all(np.abs(samples).max(initial=0) <= 1 for _, samples in heard)
