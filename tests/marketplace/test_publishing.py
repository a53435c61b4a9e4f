import pytest

from core import limits
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound, TooLarge
from marketplace.models import Item, Listing, Publisher
from marketplace.publishing import releasing
from memory.models import Placement
from skills.services import save_version
from tests.support import topics
from tests.support.agents import make_agent
from tests.support.listings import FERNS, install_for, make_listing, preview, publish, texts_of
from tests.support.memory import add_all, at_once, listed, tables_holding
from tests.support.orgs import make_org
from tests.support.skills import files, make_skill

pytestmark = pytest.mark.usefixtures("hashed")
MARKED = {"collection": "ferns", "impersonal": True}
IBAN = "DE89 3704 0044 0532 0130 00"


def test_only_marked_current_facts_and_rules_leave_and_only_their_stated_fields(owner):
    private = {name: f"private-{name}" for name in ("author", "thread", "source", "url", "key")}
    fact = {"text": FERNS[0], "title": "Spores", "tags": ["botany"], "metadata": {"private": 1}}
    owner.call("memory_add", **fact, **private, **MARKED)
    owner.call("memory_add", text="Water at dawn.", type="procedural", **MARKED)
    owner.call("memory_add", text="Mira likes moss.", collection="ferns")
    owner.call("memory_add", text="Elsewhere.", impersonal=True)
    owner.call("memory_add", text="Over.", at="2020-01-01", valid_until="2021-01-01", **MARKED)
    owner.call("memory_add", text="Not yet.", valid_from="2999-01-01", **MARKED)
    owner.call("memory_dismiss", id=owner.call("memory_add", text="Unwanted.", **MARKED)["id"])
    assert preview(owner).left_out == 1
    release = publish(owner).latest
    assert list(release.items.values_list("type", "title", "text", "tags")) == [
        ("semantic", "Spores", FERNS[0], ["botany"]),
        ("procedural", "", "Water at dawn.", []),
    ]
    assert (release.number, release.facts, release.rules) == (1, 1, 1)
    assert not [table for table in tables_holding("private") if table.startswith("marketplace")]


def test_publishing_is_bound_to_the_preview(owner):
    first, *_ = add_all(owner, FERNS, **MARKED)
    changes = [
        lambda: owner.call("memory_add", text="Slipped in.", **MARKED),
        lambda: owner.call("memory_update", id=first, text="Reworded.", impersonal=True),
        lambda: owner.call("memory_update", id=first, tags=["mira"]),
        lambda: owner.call("memory_delete", id=first),
    ]
    for change in changes:
        digest = preview(owner).draft.digest
        change()
        with pytest.raises(Conflict, match="no longer what was previewed"):
            publish(owner, digest=digest)
    digest = preview(owner, visibility="unlisted").draft.digest
    with pytest.raises(Conflict):
        publish(owner, digest=digest, visibility="public")
    assert not Listing.objects.exists()
    assert not Publisher.objects.exists()


@pytest.mark.parametrize(
    ("said", "memory", "where"),
    [
        ({"title": "Ask mira@kiln.dev"}, {}, "e-mail address .* in the title"),
        ({"description": f"Ferns.\nPay {IBAN}"}, {}, "IBAN .* in the description, line 2"),
        ({"tags": ["ferns", "mira@kiln.dev"]}, {}, "in tag 2"),
        ({"notes": "Call +44 20 7946 0958"}, {}, "phone number .* in the version's notes"),
        ({"publisher_name": "mira@kiln.dev"}, {}, "in the publisher's name"),
        ({"handle": "4111-1111-1111-1111"}, {}, "card number .* in the publisher's handle"),
        ({}, {"text": f"Pay {IBAN}"}, r"IBAN .* in the text of memory \w{16}"),
        ({}, {"title": "mira@kiln.dev"}, "in the title of memory"),
        ({}, {"tags": ["mira@kiln.dev"]}, "in a tag of memory"),
    ],
)
def test_the_scan_says_what_it_found_and_where(owner, said, memory, where):
    owner.call("memory_add", **{"text": FERNS[0]} | memory, **MARKED)
    with pytest.raises(InvalidArgument, match=where) as refusal:
        publish(owner, **said)
    assert "mira@" not in refusal.value.message
    assert not Listing.objects.exists()


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"metadata": {"author": "mira@kiln.dev"}}, r"in the file SKILL\.md, line \d"),
        ({"description": IBAN.replace(" ", "\u202f")}, r"IBAN .* in the file SKILL\.md, line 3"),
        ({"extras": {"pay.txt": IBAN.encode()}}, r"IBAN .* in the file pay\.txt"),
        ({"extras": {"4111111111111111.txt": b"A card."}}, "in the name of file 2"),
        ({"extras": {"cup.png": b"\x89PNG\0"}}, "'cup.png' is not UTF-8 text"),
    ],
)
def test_every_file_of_a_skill_is_scanned_or_refused(owner, fields, problem):
    make_skill(owner, **fields)
    with pytest.raises(InvalidArgument, match=problem):
        publish(owner, skill="brew-tea")


def test_a_skill_is_published_with_its_files_and_only_by_its_writer(owner, outsider):
    skill = make_skill(owner, extras={"notes.md": b"Oolong."})
    listing = publish(owner, skill="brew-tea")
    assert (listing.kind, listing.latest.files, listing.latest.consistency) == ("skill", 2, None)
    save_version(caller=owner.caller, skill=skill, files=files(body="Boil it."))
    assert preview(owner, listing).draft.changes == (0, 1, 1)
    with pytest.raises(NotFound):
        publish(outsider, skill=skill.uid)
    with pytest.raises(Forbidden, match="was installed"):
        publish(outsider, skill=install_for(outsider, listing).skill.uid)
    make_org(owner)
    make_skill(owner, "ours", organisation="Acme")
    with pytest.raises(Forbidden, match="organisation"):
        publish(owner, skill="ours", title="Ours")


def test_topics_of_an_agents_collection(owner):
    scout = make_agent(owner, "scout")
    add_all(scout, topics.notes(60), **MARKED)
    topics.place()
    leaf = Placement.objects.first().topic
    held = Placement.objects.filter(topic=leaf).values_list("memory__text", flat=True)
    listing = publish(owner, agent="scout", topics=[leaf.uid])
    assert sorted(texts_of(listing)) == sorted(held)
    assert len(held) < 60
    assert preview(owner, listing).draft.changes == (0, 0, 0)
    assert len(texts_of(publish(owner, listing, topics=[]))) == 60
    with pytest.raises(NotFound, match="No topic"):
        preview(owner, topics=[leaf.uid], title="From my own space")


def test_items_keep_their_keys_through_edits_and_corrections(owner):
    edited, corrected, dropped, _ = add_all(owner, FERNS, **MARKED)
    first = publish(owner)
    keys = [item.key for item in first.latest.items.all()]
    owner.call("memory_update", id=edited, text="Edited.", impersonal=True)
    corrected = owner.call("memory_correct", id=corrected, text="Corrected.")["id"]
    owner.call("memory_update", id=corrected, impersonal=True)
    owner.call("memory_update", id=dropped, impersonal=False)
    owner.call("memory_add", text="New.", **MARKED)
    assert texts_of(first) == FERNS
    assert preview(owner, first).draft.changes == (1, 2, 1)
    second = publish(owner, first, notes="Tidied").latest
    now = dict(second.items.values_list("text", "key"))
    assert [now["Edited."], now["Corrected."], now[FERNS[3]]] == [keys[0], keys[1], keys[3]]
    assert (second.number, second.notes) == (2, "Tidied")


def test_new_details_make_no_new_version_and_offer_it_again(owner):
    listing = make_listing(owner, tags=["House Plants", "#ferns", "ferns"])
    releasing.unpublish(caller=owner.caller, uid=listing.uid)
    again = publish(owner, listing, title="Ferns")
    assert (again.title, again.status, again.latest.number) == ("Ferns", "published", 1)
    assert again.tags == ["house-plants", "ferns"]


def test_what_was_installed_cannot_be_published_on(owner, outsider):
    name = install_for(outsider, make_listing(owner)).collection.name
    with pytest.raises(InvalidArgument, match="No current fact"):
        publish(outsider, collection=name)


def test_refusals_name_their_cause(owner, outsider, monkeypatch):
    listing = make_listing(owner)
    add_all(outsider, FERNS, **MARKED)
    for person, given, error, words in [
        (owner, {}, Conflict, "listing of that title"),
        (owner, {"title": "B", "handle": "other"}, InvalidArgument, "cannot be changed"),
        (owner, {"title": "B", "collection": "none"}, NotFound, "no collection"),
        (owner, {"title": "B", "visibility": "organisation"}, NotFound, "no organisation"),
        (outsider, {"handle": "Owner"}, Conflict, "someone else"),
        (outsider, {"handle": "admin"}, InvalidArgument, "reserved"),
        (outsider, {"handle": None}, InvalidArgument, "choose a public handle"),
        (outsider, {"collection": None}, InvalidArgument, "whole space"),
    ]:
        with pytest.raises(error, match=words):
            publish(person, **given)
    with pytest.raises(Forbidden, match="Only its publisher"):
        publish(outsider, listing)
    monkeypatch.setattr(limits, "LISTING_BYTES", 50)
    with pytest.raises(TooLarge, match="50 bytes"):
        publish(outsider)
    monkeypatch.setattr(limits, "LISTING_MEMORIES", 3)
    with pytest.raises(TooLarge, match="at most 3"):
        publish(outsider)


def test_an_erased_memory_leaves_every_version_and_its_teaser_goes(owner):
    uids = add_all(owner, FERNS[:2], **MARKED)
    listing = publish(owner)
    add_all(owner, FERNS[2:3], **MARKED)
    listing = publish(owner, listing)
    owner.call("memory_delete", id=uids[1])
    assert tables_holding("young frond") == []
    left = [(each.facts, len(each.teasers)) for each in listing.releases.order_by("number")]
    assert left == [(1, 1), (2, 2)]
    owner.call("memory_delete", collection="ferns")
    assert Listing.objects.get().status == "unpublished"
    assert not Item.objects.exists()


def test_installed_copies_outlive_the_memory_the_listing_and_the_account(owner, teammate, outsider):
    listing = make_listing(owner)
    install_for(outsider, listing)
    owner.call("memory_delete", id=listing.latest.items.first().memory.uid)
    install_for(teammate, listing)
    owner.user.delete()
    assert sorted(listed(outsider)) == sorted(FERNS)
    assert sorted(listed(teammate)) == sorted(FERNS[1:])
    assert not any(model.objects.exists() for model in (Publisher, Listing, Item))


@pytest.mark.django_db(transaction=True)
def test_a_second_press_publishes_nothing_more(owner):
    add_all(owner, FERNS, **MARKED)
    digest = preview(owner).draft.digest
    results = at_once(*[lambda: publish(owner, digest=digest)] * 2)
    assert sorted(type(each).__name__ for each in results) == ["Conflict", "Listing"]
    assert Listing.objects.get().releases.count() == 1
