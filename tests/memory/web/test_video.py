"""The real yt-dlp, against sites on loopback."""

import psutil
import pytest

from core.errors import InvalidArgument, Unavailable
from memory.readers.base import Document
from memory.web.video.recognising import shows_video
from memory.web.video.subtitles import choose_subtitles

CAPTIONS = "WEBVTT\n\n00:01.000 --> 00:03.000\nWater the ferns on Monday.\n"
FILM = b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 400
PROSE = f"<p>{'Ferns spread by spores and like the shade. ' * 20}</p>"


def page(body, head=""):
    return f"<!doctype html><html><head><title>Fern care</title>{head}</head><body>{body}</body>"


def player(media, subtitles=None):
    track = f'<track kind="captions" srclang="en" src="{subtitles}">' if subtitles else ""
    return f'<video controls><source src="{media}">{track}</video>'


@pytest.fixture
def film(site):
    return site.serve("/film.mp4", FILM, type="video/mp4")


@pytest.fixture
def watch(site, film):
    return site.serve("/watch", page(player(film, site.serve("/en.vtt", CAPTIONS))))


def test_subtitles_come_first(get, site, watch, tmp_path):
    [found] = get(watch).documents
    assert found.document.path.read_text() == CAPTIONS
    assert (found.title, found.document.name) == ("Fern care", "Fern care.vtt")
    assert found.document.url == watch
    assert "/film.mp4" not in site.paths
    assert list(tmp_path.iterdir()) == [found.document.path]


def test_keeping_takes_the_media(get, watch):
    [found] = get(watch, keep=True).documents
    assert (found.document.name, found.document.path.read_bytes()) == ("Fern care.mp4", FILM)


def test_without_subtitles_the_smallest_stream_is_taken(get, site):
    master = "#EXTM3U\n"
    for name, rate in (("small", 100_000), ("large", 900_000)):
        master += (
            f'#EXT-X-STREAM-INF:BANDWIDTH={rate},CODECS="avc1.4d401e,mp4a.40.2"\n{name}.m3u8\n'
        )
        parts = "".join(f"#EXTINF:4,\n{site.serve(f'/{name}{n}.ts', name)}\n" for n in (1, 2))
        site.serve(f"/{name}.m3u8", f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n{parts}#EXT-X-ENDLIST\n")
    [found] = get(site.serve("/watch", page(player(site.serve("/all.m3u8", master))))).documents
    assert found.document.path.read_text() == "smallsmall"


def test_subtitles_at_a_refused_address_give_way_to_the_sound(get, site, private_site, film):
    obtained = get(site.serve("/watch", page(player(film, private_site.serve("/en.vtt")))))
    assert obtained.documents[0].document.path.read_bytes() == FILM
    assert "FERNERY_FETCH_ALLOWED_HOSTS" in obtained.warnings[0]
    assert not private_site.visits


def test_media_at_a_refused_address_is_refused(get, site, private_site):
    media = site.redirect("/film.mp4", private_site.serve("/film.mp4", FILM))
    with pytest.raises(InvalidArgument, match="FERNERY_FETCH_ALLOWED_HOSTS"):
        get(site.serve("/watch", page(player(media))))
    assert not private_site.visits


def test_media_that_is_down_can_be_tried_again(get, site):
    with pytest.raises(Unavailable, match="503"):
        get(site.serve("/watch", page(player(site.serve("/film.mp4", status=503)))))


def test_a_page_whose_player_is_empty_is_read_as_a_page(get, site):
    obtained = get(site.serve("/watch", page("<video></video>")) + "?key=secret")
    assert obtained.documents[0].document.name == "watch.html"
    assert "no video was found" in obtained.warnings[0]
    assert "secret" not in obtained.warnings[0]


def test_a_stream_that_needs_ffmpeg_is_refused_without_starting_it(get, site):
    key = '#EXT-X-KEY:METHOD=SAMPLE-AES,URI="key"'
    stream = site.serve("/a.m3u8", f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n{key}\n#EXTINF:4,\n1.ts\n")
    with pytest.raises(InvalidArgument, match="cannot be downloaded"):
        get(site.serve("/watch", page(player(stream))))
    assert "/1.ts" not in site.paths


def test_cancelling_ends_the_download(get, site, tmp_path):
    def tick():
        if "/film.mp4" in site.paths:
            raise InterruptedError

    before = set(psutil.Process().children())
    with pytest.raises(InterruptedError):
        get(site.serve("/watch", page(player(site.drip("/film.mp4")))), tick=tick)
    assert set(psutil.Process().children()) <= before
    assert not any(tmp_path.iterdir())


def kind(name):
    return f'<meta property="og:type" content="{name}">'


@pytest.mark.parametrize(
    ("url", "text", "expected"),
    [
        ("https://site.example/a", page(player("a.mp4") + PROSE), False),
        ("https://site.example/a", page(player("a.mp4") + PROSE, kind("video.other")), True),
        ("https://site.example/a", page(f"{player('a.mp4')}<footer>{PROSE}</footer>"), True),
        ("https://site.example/a", page("", '<meta property="og:video" content="a.mp4">'), True),
        ("https://site.example/a", page('<video autoplay muted src="a.mp4"></video>'), False),
        ("https://site.example/a", f"<rss><item>{player('a.mp4')}</item></rss>", False),
        ("https://www.youtube.com/watch?v=aaaaaaaaaaa", page(""), True),
        ("https://www.bbc.com/news/world-12345678", page(PROSE, kind("article")), False),
    ],
    ids=range(8),
)
def test_a_page_is_a_video_only_if_that_is_its_main_content(tmp_path, url, text, expected):
    (tmp_path / "page").write_text(text)
    assert shows_video(Document(tmp_path / "page", "page", url), asked=url) is expected


@pytest.mark.parametrize(
    ("language", "written", "automatic", "expected"),
    [
        ("de", ["en", "de-DE"], ["de"], "written de-DE"),
        ("deu", ["en"], ["en", "de"], "automatic de"),
        (None, ["en"], ["en", "fr", "fr-orig"], "automatic fr-orig"),
        (None, ["es", "en"], [], "written es"),
        ("de", ["en"], [], None),
        (None, [], ["en", "fr"], None),
    ],
)
def test_subtitles_are_in_the_language_spoken(language, written, automatic, expected):
    def tracks(maker, codes):
        return {c: [{"ext": "json3"}, {"ext": "vtt", "name": f"{maker} {c}"}] for c in codes}

    video = {
        "language": language,
        "subtitles": tracks("written", written),
        "automatic_captions": tracks("automatic", automatic),
    }
    assert (choose_subtitles(video) or {}).get("name") == expected
