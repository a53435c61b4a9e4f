import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers import subtitles
from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.transcript import MOST_SECONDS, Cue, join_cues

SRT = """1
00:00:01,000 --> 00:00:03,500
{\\an8}<font color="red">Le café</font> opens
at <i>nine</i>.

2
00:00:04,000 --> 00:00:05,000
1984

3
01:00:00,250 --> 01:00:02,000
If a < b &amp; b > c, stop.
"""
VTT = """WEBVTT - a talk

STYLE
::cue { color: red }

opening
00:01.000 --> 00:02.000 line:0
<v.loud Ines>Welcome.</v>

NOTE check this
against the tape

second
00:02.000 --> 00:03.000
[Music]

00:03.000 --> 00:04.000
<v Tom>Thanks.
"""
ROLLING = """WEBVTT
Kind: captions

00:00:00.000 --> 00:00:02.000 align:start position:0%
\x20
today<00:00:00.500><c> we</c><00:00:01.000><c> plant</c>

00:00:02.000 --> 00:00:02.010 align:start position:0%
today we plant
\x20

00:00:02.010 --> 00:00:04.000 align:start position:0%
today we plant
ferns<00:00:02.500><c> in</c><00:00:03.000><c> shade</c>

00:00:04.000 --> 00:00:04.010 align:start position:0%
ferns in shade
\x20

00:00:06.000 --> 00:00:07.000 align:start position:0%
ferns in shade
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("subtitles") / "file"

    def read(data):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        records = subtitles.read(Document(path, "talk.srt"), Reading(path.parent))
        return [(each.metadata["start"], each.metadata["end"], each.text) for each in records]

    return read


def test_srt_gives_plain_text_with_offsets(read):
    assert read(SRT) == [
        (1, 5, "Le café opens at nine. 1984"),
        (3600.25, 3602, "If a < b & b > c, stop."),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        SRT.replace("\n", "\r\n").encode("utf-8-sig"),
        SRT.encode("utf-16"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
    ],
    ids=["windows", "utf-16", "no blank lines", "doubled line ends"],
)
def test_however_it_was_saved_it_reads_the_same(read, saved):
    assert read(saved) == read(SRT)


def test_webvtt_keeps_speakers_and_drops_what_is_not_said(read):
    assert read(VTT) == [(1, 4, "Ines: Welcome. Tom: Thanks.")]


def test_rolling_captions_are_read_once_but_words_said_twice_stay(read):
    assert read(ROLLING) == [(0, 7, "today we plant ferns in shade ferns in shade")]


@pytest.mark.parametrize(
    ("text", "cause"), [("WEBVTT\n\n", "no subtitles"), (SRT[: SRT.index("01:00:02")], "cut off")]
)
def test_empty_and_cut_off_files_are_refused(read, text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)


def joined(cues):
    return list(join_cues(cues, Record(text="")))


def test_records_end_with_the_first_sentence_after_half_a_minute():
    words = [" word"] * 100
    words[10], words[32], words[40], words[80] = " early.", " Dr.", " done.", " over?"

    records = joined(Cue(at, at + 1, word) for at, word in enumerate(words))

    assert [each.metadata["end"] for each in records] == [41, 81, 100]


def test_speech_with_no_sentences_is_cut_at_its_longest_pause():
    records = joined(Cue(at, at + 1, "字") for at in range(80) if at != 45)
    assert [(each.metadata["start"], each.text) for each in records] == [
        (0, "字" * 45),
        (46, "字" * 34),
    ]


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 12), st.sampled_from([" a", " b.", " c,"])), max_size=200))
def test_joining_loses_no_word(steps):
    cues, at = [], 0
    for pause, word in steps:
        cues.append(Cue(at + pause, at + pause + 1, word))
        at += pause + 1

    records = joined(cues)

    assert "".join(f" {each.text}" for each in records) == "".join(cue.text for cue in cues)
    assert all(each.metadata["end"] - each.metadata["start"] <= MOST_SECONDS for each in records)


@settings(max_examples=30)
@given(st.sampled_from([SRT, VTT, ROLLING]), st.integers(0, 300), st.binary())
def test_damaged_bytes_give_records_or_a_refusal(read, text, at, junk):
    try:
        records = read(text.encode()[:at] + junk + text.encode()[at + len(junk) :])
    except Unreadable:
        return
    assert all(start <= end and words for start, end, words in records)
