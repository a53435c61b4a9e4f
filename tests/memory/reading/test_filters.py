import pytest

from core.errors import InvalidArgument
from tests.support.memory import add_all, listed, recalled

pytestmark = pytest.mark.usefixtures("hashed")

BOXES = {
    "a": {
        "type": "episodic",
        "kind": "note",
        "tags": ["x", "y"],
        "author": "Ines",
        "at": "2024-03-01T23:30",
        "metadata": {"room": "attic", "floor": 3, "size": {"w": 2}, "day": "2024-01-05"},
    },
    "b": {
        "kind": "email",
        "tags": ["x"],
        "thread": "t",
        "source": "s",
        "at": "2024-03-02",
        "metadata": {"room": "cellar", "floor": 10, "it's": "%s"},
    },
    "c": {"collection": "other", "at": "2024-04-01", "metadata": {"floor": "5", "room": None}},
}


@pytest.fixture
def boxes(owner):
    for name, fields in BOXES.items():
        owner.call("memory_add", text=f"Parcel {name}", **fields)


@pytest.mark.usefixtures("boxes")
@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "abc"),
        ({"types": ["episodic"]}, "a"),
        ({"kinds": ["note", "email"]}, "ab"),
        ({"tags": ["x", "y"]}, "a"),
        ({"collection": "default"}, "ab"),
        ({"collection": "unknown"}, ""),
        ({"source": "s"}, "b"),
        ({"author": "Ines"}, "a"),
        ({"thread": "t"}, "b"),
        ({"since": "2024-03-02"}, "bc"),
        ({"until": "2024-03-01"}, "a"),
        ({"until": "2024-03"}, "ab"),
        ({"until": "2024-03-01T12:00"}, ""),
        ({"where": {"room": "attic"}}, "a"),
        ({"where": {"room": {"ne": "attic"}}}, "bc"),
        ({"where": {"room": None}}, "c"),
        ({"where": {"floor": {"gte": 3, "lte": 7}}}, "a"),
        ({"where": {"floor": {"gt": 3}}}, "b"),
        ({"where": {"floor": {"lt": 10.5}}}, "ab"),
        ({"where": {"floor": {"in": [10, "5"]}}}, "bc"),
        ({"where": {"floor": {"in": []}}}, ""),
        ({"where": {"day": {"lt": "2024-02-01"}}}, "a"),
        ({"where": {"size.w": 2}}, "a"),
        ({"where": {"size": {"eq": {"w": 2}}}}, "a"),
        ({"where": {"it's": "%s"}}, "b"),
        ({"where": '{"floor": 3.0}', "tags": "x"}, "a"),
    ],
)
def test_recall_context_list_and_stats_agree_on_a_filter(owner, filters, expected):
    texts = [f"Parcel {name}" for name in expected]

    assert sorted(listed(owner, **filters)) == texts
    assert sorted(recalled(owner, "parcel", **filters)) == texts
    assert len(owner.call("memory_context", query="parcel", **filters)["ids"]) == len(texts)
    assert owner.call("memory_stats", **filters)["memories"] == len(texts)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ({"a": {"like": 1}}, "not an operator"),
        ({"a": {"in": 1}}, "list"),
        ({"a": {"gt": None}}, "number"),
    ],
)
def test_a_bad_condition_names_its_cause(owner, where, cause):
    with pytest.raises(InvalidArgument, match=cause):
        owner.call("memory_list", where=where)


def test_pages_cover_everything_once_even_when_times_are_equal(owner):
    texts = [f"Note {n}" for n in range(7)]
    add_all(owner, texts)
    seen, cursor = [], None
    for _ in range(3):
        page = owner.call("memory_list", limit=3, cursor=cursor)
        seen += [item["text"] for item in page["items"]]
        cursor = page["next_cursor"]

    assert (seen, cursor) == (texts[::-1], None)
    with pytest.raises(InvalidArgument, match="cursor"):
        owner.call("memory_list", cursor="nonsense")


def test_listing_and_counting_by_status(owner):
    add_all(owner, ["Turin", "Lyon"], key="city", pinned=True)
    add_all(owner, ["Lift out"], at="2020-01-01", valid_until="2020-02-01")

    assert [listed(owner, status=name) for name in ("current", "superseded", "expired")] == [
        ["Lyon"],
        ["Turin"],
        ["Lift out"],
    ]
    assert listed(owner, status="all", pinned=False) == ["Lift out"]
    stats = owner.call("memory_stats")
    assert stats["statuses"] == {"current": 1, "superseded": 1, "expired": 1}
    assert (stats["memories"], stats["pinned"], stats["types"]["semantic"]) == (1, 1, 1)
