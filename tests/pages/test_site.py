"""The landing page and the manual."""

from pathlib import Path
from urllib.parse import urldefrag, urljoin

import lxml.html
import pytest
from django.conf import settings
from django.contrib.staticfiles import finders

from config.site import manual
from tests.pages.markup import words


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_the_landing_page_offers_only_the_ways_in_that_exist(client, web, settings, mode):
    settings.SIGNUP = mode
    assert ("Create an account" in words(client.get("/"))) is (mode == "open")
    assert web.get("/").url == "/app/"


def test_the_manual_lists_every_page_of_the_docs():
    written = {each.stem for each in Path(settings.CONTENT_DIR, "docs").glob("*.md")}
    assert {each.name for each in manual.entries()} == written | {manual.HOME}


def test_every_link_anchor_and_picture_leads_somewhere(client, db):
    addresses = ["/", *(manual.url_of(each.name) for each in manual.entries())]
    pages = {address: lxml.html.fromstring(client.get(address).text) for address in addresses}
    broken = []
    for address, page in pages.items():
        for link in page.xpath("//main//a/@href[not(starts-with(., 'https://'))]"):
            target, anchor = urldefrag(urljoin(address, link))
            if target not in pages:
                broken += [(address, link)] * (client.get(target).status_code != 200)
            elif anchor and anchor not in pages[target].xpath("//@id"):
                broken.append((address, link))
        pictures = [each.removeprefix("/static/") for each in page.xpath("//img/@src")]
        broken += [(address, each) for each in pictures if not finders.find(each)]
        unlinked = [each.text for each in page.xpath("//article//a[not(@href)]")]
        broken += [(address, each) for each in unlinked if address != "/manual/"]
    assert broken == []
    assert client.get("/manual/nothing/").status_code == 404


def test_a_search_leads_to_the_section_and_keeps_its_words_as_text(client, db):
    def found(query):
        reply = client.get("/manual/search/", {"q": query})
        assert "<script>" not in reply.text
        return lxml.html.fromstring(reply.text).xpath("//main//h2/a/@href")

    assert found("Rate LIMIT")[0] == "/manual/api/#rate-limit"
    assert "/manual/configuration/" in " ".join(found("FERNERY_WEBHOOK_DAYS"))
    assert found("<script>zqx(\x00") == found("") == found("ebhook") == []
