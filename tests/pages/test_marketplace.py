import re

import pytest

from marketplace.models import Listing
from marketplace.pages import browsing
from marketplace.publishing import releasing
from memory.models import Memory
from tests.pages.markup import untouched_form, words
from tests.support.agents import make_agent
from tests.support.listings import FERNS, WITHHELD, install_for, make_listing, publish, rate
from tests.support.memory import add_all
from tests.support.orgs import make_org
from tests.support.skills import make_skill

pytestmark = pytest.mark.usefixtures("hashed")
MARKUP = "<img src=x onerror=alert(1)>"
FORM = {"title": "Ferns", "language": "en", "licence": "MIT", "visibility": "public"}
PUBLISH = "/marketplace/publish/?collection=ferns"


def titles(reply):
    return re.findall(r"data-result>([^<]+)</a>", reply.text)


def digest(reply):
    return re.search(r'name="digest" value="(\w+)"', reply.text)[1]


def test_no_page_or_search_reveals_more_than_the_teasers(owner, client, outsiders_web):
    listing = make_listing(owner, tags=["plants"])
    make_skill(owner, body="Warm the pot and then add the crozier.", extras={"indusium.md": b"A"})
    skill = publish(owner, skill="brew-tea", title="Tea")
    addresses = ["/marketplace/", "/marketplace/?tag=plants", "/marketplace/by/owner/"]
    for each in (listing, skill):
        ends = ["", "report/", "rate/", "publish/", "unpublish/", "delete/", "install/"]
        addresses += [f"/marketplace/{each.uid}/{end}" for end in ends]
    for web in (client, outsiders_web):
        seen = " ".join(web.get(address, follow=True).text for address in addresses)
        assert all(teaser in seen for teaser in listing.latest.teasers + skill.latest.teasers)
        assert [
            word for word in [*WITHHELD, "owner@", owner.caller.space.uid] if word in seen
        ] == []
        for word in [*WITHHELD, "Staghorn", "owner@example"]:
            assert titles(web.get("/marketplace/", {"q": word})) == []


def test_search_tags_sorting_and_paging(
    owner, teammate, outsider, client, monkeypatch, django_assert_max_num_queries
):
    ferns = make_listing(owner, title="Ferns", description="For shade", tags=["plants"])
    moss = make_listing(teammate, title="moss", tags=["plants", "damp"])
    make_skill(owner)
    publish(owner, skill="brew-tea", title="Tea")
    for person, listing in ((outsider, ferns), (teammate, ferns), (outsider, moss)):
        install_for(person, listing)
    rate(outsider, moss, 5)
    rate(outsider, ferns, 2)
    for asked, found in [
        ("", "Ferns moss Tea"),
        ("sort=stars", "moss Ferns Tea"),
        ("sort=recent", "Tea moss Ferns"),
        ("sort=title&tag=plants", "Ferns moss"),
        ("q=SHADE+plants", "Ferns"),
        ("q=@teammate", "moss"),
        ("q=%25", ""),
        ("q=tea%00&kind=skill&page=x", "Tea"),
    ]:
        with django_assert_max_num_queries(3):
            assert titles(client.get(f"/marketplace/?{asked}")) == found.split(), asked
    assert titles(client.get("/marketplace/by/owner/")) == ["Ferns", "Tea"]
    assert client.get("/marketplace/?sort=size").status_code == 400
    monkeypatch.setattr(browsing, "CARDS_A_PAGE", 2)
    assert titles(client.get("/marketplace/?page=2")) == ["Tea"]


def test_an_unlisted_listing_is_in_no_list_or_count(owner, client, web):
    listing = make_listing(owner, visibility="unlisted", tags=["hush"])
    reply = client.get(f"/marketplace/{listing.uid}/")
    assert (reply.status_code, reply["X-Robots-Tag"]) == (200, "noindex, nofollow")
    for each in (client, web):
        assert "Nothing is published yet" in words(shop := each.get("/marketplace/"))
        assert "hush" not in shop.text
        assert each.get("/marketplace/by/owner/").status_code == 404


def test_an_organisations_listing_is_for_those_who_belong_now(
    owner, outsider, client, outsiders_web
):
    acme = make_org(owner)
    address = f"/marketplace/{make_listing(owner, organisation='Acme').uid}/"

    def seen_by(web):
        return web.get(address).status_code, titles(web.get("/marketplace/"))

    assert seen_by(client) == seen_by(outsiders_web) == (404, [])
    acme.join(outsider)
    assert seen_by(outsiders_web) == (200, ["Growing ferns"])
    acme.membership(outsider).delete()
    assert seen_by(outsiders_web) == (404, [])


def test_only_its_publisher_sees_or_changes_an_unpublished_listing(owner, web, outsiders_web):
    address = f"/marketplace/{make_listing(owner).uid}/"
    for end in ("unpublish/", "delete/", "publish/"):
        assert outsiders_web.post(address + end).status_code == 403
    assert "Unpublished" in words(web.post(address + "unpublish/", follow=True))
    assert outsiders_web.get(address).status_code == 404
    assert "Only you see this listing" in words(web.get(address))
    web.post(address + "delete/")
    assert not Listing.objects.exists()


def test_a_changed_memory_brings_a_new_preview_and_publishes_nothing(owner, web):
    add_all(owner, FERNS, collection="ferns", impersonal=True)
    typed = FORM | {"handle": "grower", "description": "Two\r\nlines", "tags": "a, b"}
    shown = web.post(PUBLISH, typed)
    assert all(text in words(shown) for text in FERNS)
    owner.call("memory_add", text="Slipped in.", collection="ferns", impersonal=True)
    again = web.post(PUBLISH, untouched_form(shown) | {"digest": digest(shown)})
    assert "no longer what was previewed" in words(again)
    assert "Slipped in." in words(again)
    assert not Listing.objects.exists()
    web.post(PUBLISH, untouched_form(again) | {"digest": digest(again)})
    assert list(Listing.objects.values_list("description", "tags")) == [("Two\nlines", ["a", "b"])]


def test_a_finding_links_to_its_memory_and_offers_no_way_on(owner, web):
    [uid] = add_all(owner, ["Ask mira@kiln.dev."], collection="ferns", impersonal=True)
    shown = web.post(PUBLISH, FORM | {"handle": "grower"})
    assert "E-mail address" in words(shown)
    assert f'href="/app/memories/{uid}/"' in shown.text
    assert 'name="digest"' not in shown.text


def test_marking_one_or_many_in_an_agents_space(owner, web, outsiders_web):
    scout = make_agent(owner, "scout")
    first, second, *_ = add_all(scout, FERNS, collection="ferns")
    [event] = add_all(scout, ["Mira called."], collection="ferns", type="episodic")
    space, marked = scout.agent.space.uid, Memory.objects.filter(impersonal=True)
    assert "Mark as impersonal" in words(web.get(f"/in/{space}/app/memories/{first}/"))
    assert "Mark as impersonal" not in words(web.get(f"/in/{space}/app/memories/{event}/"))
    one = f"/marketplace/marks/{space}/{first}/"
    assert outsiders_web.post(one, {"impersonal": "true"}).status_code == 404
    assert "Clear the mark" in words(web.post(one, {"impersonal": "true"}, follow=True))
    many = f"/marketplace/marks/?agent={scout.agent.uid}&collection=ferns"
    assert "1 of 4 marked" in words(web.get(many))
    web.post(many, {"before": [first], "ticked": [second]})
    assert [each.uid for each in marked.all()] == [second]
    assert "Marked 3 memories" in words(web.post(many, {"every": "true"}, follow=True))
    assert outsiders_web.get(many).status_code == 404


def test_markup_stays_text(owner, outsider, client, web, outsiders_web):
    text = f"{MARKUP} and so on, at some length."
    owner.call("memory_add", text=text, title=MARKUP, tags=[MARKUP], collection=MARKUP)
    web.post(marks := f"/marketplace/marks/?collection={MARKUP}", {"every": "true"})
    said = dict.fromkeys(["title", "description", "notes", "publisher_name"], MARKUP)
    listing = publish(owner, collection=MARKUP, tags=[MARKUP], **said)
    install_for(outsider, listing)
    review, home = rate(outsider, listing, 4, MARKUP), f"/marketplace/{listing.uid}/"
    public = ["/marketplace/", f"/marketplace/?q={MARKUP}&tag={MARKUP}", "/marketplace/by/owner/"]
    own = ["/marketplace/mine/", "/marketplace/publish/", marks]
    own += [home + end for end in ("publish/", "unpublish/", f"report/?review={review.uid}")]
    replies = [client.get(each) for each in [*public, home]] + [web.get(each) for each in own]
    replies += [outsiders_web.get(home), web.post(home + "publish/", FORM | said)]
    releasing.unpublish(caller=owner.caller, uid=listing.uid)
    for reply in [*replies, web.post(home + "delete/", follow=True)]:
        assert "&lt;img" in reply.text, reply.request
        assert "<img src=x" not in reply.text, reply.request
        assert "<img-src" not in reply.text, reply.request
