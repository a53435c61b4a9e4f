import pytest

from core.arguments import parse_arguments
from core.errors import Conflict, InvalidArgument, NotFound
from marketplace.publishing.arguments import Marks
from marketplace.publishing.sources import mark
from memory.models import Memory
from memory.writing.copying import copy_memory
from tests.support.agents import make_agent
from tests.support.bundles import exported, import_
from tests.support.orgs import make_org

pytestmark = pytest.mark.usefixtures("hashed")


def add(person, text="Ferns like shade.", **fields):
    return person.call("memory_add", text=text, **fields)["id"]


def is_marked(person, uid):
    return person.call("memory_get", id=uid)["impersonal"]


def marks(person, **given):
    return mark(caller=person.caller, marks=parse_arguments(Marks, given))


@pytest.mark.parametrize(
    ("change", "stays"),
    [
        ({"text": "Ferns like Mira's porch."}, False),
        ({"title": "For Mira"}, False),
        ({"type": "episodic"}, False),
        ({"impersonal": None}, False),
        ({"text": "Ferns like deep shade.", "impersonal": True}, True),
        ({"importance": 0.9, "type": "procedural"}, True),
    ],
)
def test_the_mark_is_about_the_words_as_they_were(owner, change, stays):
    uid = add(owner, impersonal=True)
    assert owner.call("memory_update", id=uid, **change)["impersonal"] is stays


def test_no_new_version_inherits_the_mark(owner):
    corrected = owner.call("memory_correct", id=add(owner, impersonal=True), text="Ferns sulk.")
    add(owner, "Moss is green.", external_id="moss", impersonal=True)
    add(owner, "Ivy is green.", key="ivy", impersonal=True)
    later = [
        add(owner, "Moss is Mira's.", external_id="moss"),
        add(owner, "Ivy is red.", key="ivy"),
    ]
    assert not any(is_marked(owner, uid) for uid in [corrected["id"], *later])


def test_saying_it_again_can_mark_it_and_never_unmarks_it(owner):
    uid = add(owner)
    assert add(owner, impersonal=True) == add(owner) == uid
    assert is_marked(owner, uid)


def test_events_copies_and_dismissed_memories_are_refused(owner, outsider):
    with pytest.raises(InvalidArgument, match="never events"):
        add(owner, type="episodic", impersonal=True)
    original = Memory.objects.get(uid=add(outsider, impersonal=True))
    copy = copy_memory(original=original, into=owner.caller, origin="Ines")["id"]
    assert not is_marked(owner, copy)
    with pytest.raises(InvalidArgument, match="another owner"):
        owner.call("memory_update", id=copy, impersonal=True)
    owner.call("memory_dismiss", id=(dismissed := add(owner, "Moss is green.")))
    with pytest.raises(Conflict, match="dismissed"):
        owner.call("memory_update", id=dismissed, impersonal=True)
    event = add(owner, "Mira called.", type="episodic")
    for uid in (copy, dismissed, event):
        with pytest.raises(InvalidArgument, match=uid):
            marks(owner, ids=[uid])
    rule = add(owner, "Water at dawn.", type="procedural")
    assert marks(owner, collection="default") == 1
    assert [each.uid for each in owner.user.space.memories.filter(impersonal=True)] == [rule]
    assert marks(owner, collection="default", impersonal=False) == 1


def test_only_ones_own_and_ones_agents_memories_can_be_marked(owner, outsider):
    scout, acme = make_agent(owner, "scout"), make_org(owner)
    theirs, shared = add(outsider), acme.owner.share("Moss is green.", "company")["id"]
    uid = add(scout)
    for unseen in (theirs, shared, uid):
        with pytest.raises(NotFound):
            marks(acme.owner, ids=[unseen])
    with pytest.raises(NotFound):
        marks(outsider, agent="scout", ids=[uid])
    assert marks(owner, agent="scout", ids=[uid]) == 1
    for whole in ({}, {"topics": ["root"]}, {"topics": ["semantic"], "collection": "default"}):
        with pytest.raises(InvalidArgument, match="whole space"):
            marks(owner, **whole)


def test_a_bundle_keeps_the_mark(owner, outsider):
    add(owner, impersonal=True)
    add(owner, "Mira likes moss.")
    import_(outsider, exported(owner))
    held = {each["text"]: each["impersonal"] for each in outsider.call("memory_list")["items"]}
    assert held == {"Ferns like shade.": True, "Mira likes moss.": False}
