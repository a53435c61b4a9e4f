from datetime import UTC, datetime

import pytest

from core.errors import InvalidArgument, Unavailable


def test_a_link_gives_its_file_under_its_final_address(get, site):
    site.serve("/notes/caf%C3%A9", "Thé".encode("latin-1"), type="text/html; charset=ISO-8859-1")
    site.redirect("/old", "/notes/caf%C3%A9")
    [found] = get(f"http://me:secret@{site.host}/old").documents
    document = found.document
    assert (document.name, document.url) == ("café.html", f"{site.url}/notes/caf%C3%A9")
    assert document.path.read_text(document.encoding) == "Thé"


def test_the_name_that_the_server_gives_is_used_without_its_path(get, site):
    disposition = "attachment; filename*=UTF-8''..%2Fpl%C3%A4ne.csv"
    url = site.serve("/get", "a,b", headers={"Content-Disposition": disposition})
    assert get(url).documents[0].document.name == "pläne.csv"


@pytest.mark.parametrize(
    "header", [{"etag": '"1"'}, {"headers": {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}}]
)
def test_an_unchanged_page_is_not_downloaded_again(get, site, header):
    first = get(url := site.serve("/feed.xml", "<rss/>", **header))
    known = {"etag": first.etag, "last_modified": first.last_modified}
    again = get(url, **known)
    assert (again.not_modified, again.documents) == (True, [])
    assert (again.etag, again.last_modified) == (first.etag, first.last_modified)
    site.serve("/feed.xml", "<rss>new</rss>", etag='"2"')
    assert get(url, **known).etag == '"2"'


@pytest.mark.parametrize(
    ("status", "error"),
    [(404, InvalidArgument), (403, InvalidArgument), (429, Unavailable), (503, Unavailable)],
)
def test_a_failure_is_lasting_or_passing_and_names_no_secret(get, site, status, error):
    site.serve("/secret", status=status)
    with pytest.raises(error, match=str(status)) as raised:
        get(f"http://me:secret@{site.host}/secret?token=secret")
    assert "secret" not in raised.value.message


def test_cancelling_leaves_no_file(get, site, tmp_path):
    def tick():
        if any(tmp_path.iterdir()):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        get(site.drip("/slow"), tick=tick)
    assert not any(tmp_path.iterdir())


def test_a_search_gives_its_ten_best_pages(get, site, private_site, settings):
    urls = [site.serve(f"/{n}", f"Page {n}") for n in range(12)]
    results = [{"url": url, "title": "Ferns", "content": "..."} for url in [urls[0], *urls]]
    results[0]["publishedDate"] = "2024-03-01T09:00:00+00:00"
    settings.SEARXNG_URL = private_site.searxng(results)
    found = get(search="ferns & moss").documents
    assert private_site.visits[0].query["q"] == ["ferns & moss"]
    assert [each.scope for each in found] == urls[:10]
    assert found[3].document.path.read_text() == "Page 3"
    assert (found[0].title, found[0].at) == ("Ferns", datetime(2024, 3, 1, 9, tzinfo=UTC))


def test_a_result_that_cannot_be_fetched_gives_its_snippet(get, site, private_site, settings):
    urls = [private_site.serve("/inside", "private"), f"{site.url}/gone"]
    settings.SEARXNG_URL = private_site.searxng([{"url": url, "content": "Moss."} for url in urls])
    obtained = get(search="moss")
    assert [each.document.path.read_text() for each in obtained.documents] == ["Moss."] * 2
    assert "FERNERY_FETCH_ALLOWED_HOSTS" in obtained.warnings[0]
    assert "404" in obtained.warnings[1]
    assert private_site.paths == ["/search"]


def test_a_search_that_cannot_work_says_why(get, site, settings):
    settings.SEARXNG_URL = ""
    with pytest.raises(InvalidArgument, match="not set up"):
        get(search="moss")
    settings.SEARXNG_URL = site.searxng([], formats=["html"])
    with pytest.raises(InvalidArgument, match=r"search\.formats"):
        get(search="moss")
    site.searxng([], unresponsive=["one"])
    with pytest.raises(Unavailable, match="did not answer"):
        get(search="moss")
    site.serve("/search", "<html>Sign in</html>")
    with pytest.raises(InvalidArgument, match="not SearXNG's JSON"):
        get(search="moss")
