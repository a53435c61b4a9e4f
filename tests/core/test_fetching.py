import gzip
import socket
import time

import pytest

from core import limits
from core.errors import InvalidArgument, TooLarge, Unavailable
from core.fetching import Fetcher, Refused, check_url
from core.fetching.addresses import is_allowed, is_public
from tests.fakes.web import FakeSite


def fetch(url, **options):
    with Fetcher(**options) as fetcher:
        return b"".join(fetcher.chunks(fetcher.send(url)))


NOT_PUBLIC = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:c0a8:101::1 2001::1 2001:db8::1
"""
PUBLIC = "8.8.8.8 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::8.8.8.8 2002:808:808::1"


def test_only_addresses_of_the_open_internet_are_public():
    assert list(filter(is_public, f"{NOT_PUBLIC} {PUBLIC}".split())) == PUBLIC.split()


def test_a_host_is_allowed_on_every_port_or_on_one():
    allowed = ["Wiki.Example", "files.example:8080", "[::1]:90"]
    assert is_allowed("wiki.example.", 443, allowed)
    assert is_allowed("files.example", 8080, allowed)
    assert is_allowed("::1", 90, allowed)
    assert not is_allowed("files.example", 80, allowed)
    assert not is_allowed("a.wiki.example", 443, allowed)


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"]
)
def test_loopback_is_refused_however_it_is_spelt(private_site, host):
    for attempt in (check_url, fetch):
        with pytest.raises(Refused, match="FERNERY_FETCH_ALLOWED_HOSTS"):
            attempt(f"http://{host}:{private_site.port}/")
    assert not private_site.visits


@pytest.mark.parametrize(
    "url", ["", "notes.txt", "file:///notes.txt", "http://", "http://[", "http://localhost:99999"]
)
def test_anything_but_a_web_address_is_refused(url):
    with pytest.raises(InvalidArgument, match="http:// or https://"):
        check_url(url)


def test_every_redirect_is_checked(site, private_site, tmp_path):
    site.serve("/end", "here")
    assert fetch(site.redirect("/start", "/end")) == b"here"
    with pytest.raises(Refused):
        fetch(site.redirect("/in", private_site.serve("/", "private")))
    with pytest.raises(InvalidArgument, match="http:// or https://"):
        fetch(site.redirect("/file", tmp_path.as_uri()))
    with pytest.raises(InvalidArgument, match="redirects more than"):
        fetch(site.redirect("/loop", "/loop"))
    assert not private_site.visits


def test_a_name_is_looked_up_once_and_that_address_is_used(site, monkeypatch):
    asked, lookup = [], socket.getaddrinfo

    def resolver(host, *rest, **options):
        asked.append(host)
        return lookup("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    site.serve("/", "here")
    assert fetch(f"http://wiki.test:{site.port}/", allowed=["wiki.test"]) == b"here"
    assert asked == ["wiki.test", "127.0.0.1"]
    assert site.visits[0].headers["Host"] == f"wiki.test:{site.port}"


def test_credentials_stay_with_their_origin(site, private_site):
    site.redirect("/a", "/b")
    site.redirect("/b", private_site.serve("/c"))
    fetch(f"http://me:secret@{site.host}/a", allowed=[site.host, private_site.host])
    assert all(visit.headers["Authorization"] for visit in site.visits)
    assert private_site.visits[0].headers["Authorization"] is None


def test_a_proxy_in_the_environment_is_not_used(site, private_site, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, private_site.url)
    monkeypatch.setenv("no_proxy", "")
    assert fetch(site.serve("/", "direct")) == b"direct"
    assert not private_site.visits


def test_size_is_limited_as_declared_and_after_decompression(site):
    packed = site.serve("/zeros", gzip.compress(bytes(5000)), headers={"Content-Encoding": "gzip"})
    assert len(fetch(packed, max_bytes=5000)) == 5000
    with pytest.raises(TooLarge):
        fetch(packed, max_bytes=4999)
    with pytest.raises(TooLarge, match="2,048 MB"):
        fetch(site.serve("/huge", headers={"Content-Length": limits.UPLOAD_BYTES + 1}))


def test_a_download_that_breaks_off_is_not_taken_for_whole(site):
    with pytest.raises(Unavailable, match="broke off"):
        fetch(site.serve("/", "half", headers={"Content-Length": 8}))


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nSlow: "])
def test_a_drip_runs_out_of_time(site, monkeypatch, start):
    monkeypatch.setattr(limits, "FETCH_SILENT_SECONDS", 0.3)
    began = time.monotonic()
    with pytest.raises(Unavailable, match="too long"):
        fetch(site.drip("/", start))
    assert time.monotonic() - began < 5


def test_https_checks_the_certificate_against_the_name(tls):
    with FakeSite(tls=tls) as site:
        by_number = site.serve("/", "sealed")
        assert fetch(f"https://localhost:{site.port}/", allowed=["localhost"]) == b"sealed"
        with pytest.raises(InvalidArgument, match="certificate"):
            fetch(by_number, allowed=[site.host])
