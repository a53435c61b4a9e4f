"""mem0's own client, with only its host and key changed."""

import asyncio
import json
import random
from itertools import product

import pytest
from mem0 import AsyncMemoryClient, MemoryClient, exceptions

from memory.models import Collection
from tests.support.ingest import finish, send
from tests.support.memory import tables_holding, work
from tests.support.sdk import run_examples
from tests.support.upkeep import maintain

ANA = {"user_id": "ana"}


@pytest.fixture
def mem0(web_app, owner):
    return MemoryClient(api_key=owner.key, host=web_app.url)


def texts(reply):
    return [each["memory"] for each in reply["results"]]


def test_the_life_of_a_memory(mem0):
    said = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": "I am allergic to walnuts."},
        {"role": "assistant", "content": "Try pecans, then."},
    ]
    [added] = mem0.add(said, user_id="ana", metadata={"topic": "food"})["results"]
    assert (added["event"], added["memory"]) == ("ADD", "I am allergic to walnuts.")
    again = mem0.add(said, filters=ANA, metadata={"topic": "food"})["results"]
    assert [(each["id"], each["event"]) for each in again] == [(added["id"], "NONE")]
    mem0.add("My bicycle is green.", user_id="ana", timestamp=1_700_000_000)

    best, other = mem0.search("Which walnuts?", filters=ANA)["results"]
    assert (best["id"], best["user_id"], best["metadata"]) == (
        added["id"],
        "ana",
        {"topic": "food"},
    )
    assert 1 >= best["score"] > other["score"] >= 0
    assert other["created_at"] == "2023-11-14T22:13:20Z"
    cut = mem0.search("Which walnuts?", filters=ANA, threshold=best["score"] - 0.01, rerank=True)
    assert texts(cut) == [best["memory"]]

    page = mem0.get_all(filters=ANA, page=2, page_size=1)
    assert (page["count"], page["next"], texts(page)) == (2, None, ["My bicycle is green."])
    assert page["previous"].endswith("/v3/memories/?page=1&page_size=1")

    changed = mem0.update(added["id"], text="I am allergic to almonds.")
    assert mem0.get(added["id"]).items() <= changed.items()
    assert changed["updated_at"] > changed["created_at"]
    assert [(h["event"], h["old_memory"], h["new_memory"]) for h in mem0.history(added["id"])] == [
        ("ADD", None, "I am allergic to walnuts."),
        ("UPDATE", "I am allergic to walnuts.", "I am allergic to almonds."),
    ]
    assert mem0.feedback(added["id"], "positive")["feedback"] == "POSITIVE"
    mem0.delete(added["id"])
    with pytest.raises(exceptions.MemoryNotFoundError):
        mem0.get(added["id"])
    assert tables_holding("walnuts") == tables_holding("almonds") == []


def test_the_async_client_batches_and_expiry(web_app, owner):
    async def use():
        async with AsyncMemoryClient(api_key=owner.key, host=web_app.url) as mem0:
            both = [{"role": "user", "content": "Tea"}, {"role": "assistant", "content": "Cake"}]
            ids = [e["id"] for e in (await mem0.add(both, run_id="r", infer=False))["results"]]
            await mem0.add("Scones", run_id="r", expiration_date="2020-01-31")
            await mem0.batch_update([{"memory_id": ids[0], "text": "Coffee"}])
            await mem0.batch_delete([{"memory_id": ids[1]}])
            assert texts(await mem0.get_all(filters={"run_id": "r"})) == ["Coffee"]
            gone, _ = (await mem0.get_all(filters={"run_id": "r"}, show_expired=True))["results"]
            assert gone["expiration_date"] == "2020-01-31"
            await mem0.update(gone["id"], expiration_date=None)
            await mem0.update(ids[0], expiration_date="2020-01-31")
            assert texts(await mem0.get_all(filters={"run_id": "r"})) == ["Scones"]

    asyncio.run(use())


def test_scopes_are_kept_apart_exactly(mem0, owner):
    names = ["ana", "Ana", "ana ", "an", "ana/run=1", "%", "a_a", "a\nb", "安娜"]
    for name, entity in product(names, ("user_id", "agent_id")):
        assert mem0.add("I like tea.", **{entity: name})["results"][0]["event"] == "ADD"
    mem0.add("I like tea.", user_id="ana", run_id="1")
    owner.call("memory_add", text="I like tea.", collection="a/user=ana/")
    for name in names[1:]:
        [found] = mem0.search("tea", filters={"user_id": name})["results"]
        assert (found["user_id"], found["agent_id"], found["run_id"]) == (name, None, None)
    assert mem0.get_all(filters=ANA)["count"] == 2
    assert len(mem0.users()["results"]) == 2 * len(names) + 1

    assert mem0.delete_all(filters={"AND": [ANA, {"run_id": None}]})["deleted"] == 1
    assert mem0.delete_all(user_id="ana")["deleted"] == 1
    mem0.delete_users(agent_id="ana/run=1")
    assert mem0.get_all(filters={"OR": [{"user_id": "*"}, {"agent_id": "*"}]})["count"] == 16
    mem0.reset()
    assert list(Collection.objects.values_list("name", flat=True)) == ["a/user=ana/"]


def test_filters_agree_with_a_plain_reading_of_them(mem0):
    rng, rows = random.Random(3), []
    for number in range(24):
        scope = {"user_id": rng.choice("ab"), "run_id": rng.choice(["x", "y", None])}
        metadata = rng.choice([{}, {"n": number % 4}, {"n": "3"}, {"deep": {"n": number % 2}}])
        row = scope | {"metadata": metadata, "categories": rng.sample("pq", number % 3)}
        mem0.add(f"Note {number}", **row, timestamp=1_700_000_000 + number)
        rows.append(row | {"text": f"Note {number}", "number": number})
    leaves = [
        ({"user_id": "a"}, lambda r: r["user_id"] == "a"),
        ({"run_id": "*"}, lambda r: r["run_id"] is not None),
        ({"run_id": {"ne": "x"}}, lambda r: r["run_id"] != "x"),
        ({"run_id": {"in": ["y", "z"]}}, lambda r: r["run_id"] == "y"),
        ({"metadata": {"n": 3}}, lambda r: r["metadata"].get("n") == 3),
        ({"metadata": {"n": {"gte": 1, "lt": 3}}}, lambda r: r["metadata"].get("n") in (1, 2)),
        ({"metadata": {"n": {"contains": "3"}}}, lambda r: r["metadata"].get("n") in (3, "3")),
        ({"metadata": {"deep": {"n": 1}}}, lambda r: r["metadata"].get("deep") == {"n": 1}),
        ({"categories": {"in": ["p"]}}, lambda r: "p" in r["categories"]),
        ({"categories": {"contains": "q"}}, lambda r: "q" in r["categories"]),
        ({"keywords": {"icontains": "NOTE 1"}}, lambda r: "Note 1" in r["text"]),
        ({"created_at": {"gte": "2023-11-14T22:13:30Z"}}, lambda r: r["number"] >= 10),
    ]
    joins = {"AND": all, "OR": any, "NOT": lambda found: not any(found)}

    def made(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(leaves)
        word, parts = rng.choice(list(joins)), [made(depth - 1) for _ in range(rng.randint(1, 3))]
        return {word: [f for f, _ in parts]}, lambda r: joins[word](t(r) for _, t in parts)

    for _ in range(40):
        given, passes = made(2)
        filters, wanted = {"AND": [{"user_id": "*"}, given]}, {r["text"] for r in rows if passes(r)}
        assert set(texts(mem0.get_all(filters=filters))) == wanted, given
        assert set(texts(mem0.search("Note", filters=filters, top_k=50))) == wanted, given


def test_what_is_unsafe_or_unsupported_is_refused_by_name(mem0, web_app, owner, outsider):
    uid = mem0.add("I like tea.", user_id="ana")["results"][0]["id"]
    refused = {
        "Name a user_id": [
            mem0.delete_all,
            lambda: mem0.delete_all(filters={"NOT": [{"user_id": "bo"}]}),
            lambda: mem0.delete_all(filters={"OR": [ANA, {"keywords": "tea"}]}),
            lambda: mem0.search("tea"),
        ],
        "user_id must be": [lambda: mem0.delete_all(user_id="")],
        "needs a list": [lambda: mem0.delete_all(filters={"run_id": {"in": "*"}})],
        "given twice": [lambda: mem0.add("Tea.", filters={"AND": [ANA, {"user_id": "bo"}]})],
        "n takes eq": [lambda: mem0.get_all(filters=ANA | {"metadata": {"n": {"$gt": 1}}})],
        "at least one of": [lambda: mem0.add("Tea.")],
        "'userid' is not a field": [lambda: mem0.delete_all(filters=ANA | {"userid": "bo"})],
        "'custom_instructions'": [lambda: mem0.add("Tea.", **ANA, custom_instructions="Be brief")],
        "does not support this part": [
            mem0.get_summary,
            mem0.project.get,
            lambda: mem0.get_profile("ana"),
        ],
    }
    for cause, calls in refused.items():
        for call in calls:
            with pytest.raises(exceptions.MemoryError, match=cause):
                call()
    with pytest.raises(ValueError, match="not known here"):
        MemoryClient(api_key="fr_wrong", host=web_app.url)
    for key in (outsider.key, owner.new_key(collection="mem0/user=bo/")):
        other = MemoryClient(api_key=key, host=web_app.url)
        assert other.delete_all(user_id="*")["deleted"] == other.users()["count"] == 0
        with pytest.raises(exceptions.MemoryNotFoundError):
            other.get(uid)
    with pytest.raises(exceptions.MemoryError, match="'delete'"):
        MemoryClient(api_key=owner.new_key("read"), host=web_app.url).delete_all(user_id="ana")
    assert mem0.get(uid)["memory"] == "I like tea."


def test_a_model_derives_facts_later_within_the_scope(mem0, owner, llm):
    mem0.add("These days I drink only rooibos.", user_id="ana")
    note = {"kind": "preference", "text": "Drinks only rooibos.", "messages": [1]}
    llm.default = lambda call: {"summary": "Talk of rooibos.", "notes": [note]}
    work()
    maintain(owner)
    assert "Drinks only rooibos." in texts(mem0.search("rooibos", filters=ANA))
    assert texts(mem0.search("rooibos", filters={"user_id": "bo"})) == []
    mem0.delete_all(user_id="ana")
    assert tables_holding("rooibos") == []


def test_the_manuals_example(sdk, capsys):
    run_examples("mem0")
    assert "walnuts" in capsys.readouterr().out


EXPORT = [
    {
        "id": "5f1c0e0a-0000-4000-8000-000000000001",
        "memory": "Keeps bees in Málaga",
        "user_id": "ana",
        "metadata": {"seen": 2},
        "categories": ["hobbies"],
        "created_at": "2024-07-20T02:22:36.275-07:00",
        "updated_at": "2024-08-01T00:00:00-07:00",
    },
    {"id": "2", "memory": "Prefers short answers", "agent_id": "guide", "metadata": None},
]


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps({"count": 2, "next": None, "results": EXPORT}, indent=2).encode("utf-16"),
        json.dumps([{"results": EXPORT}, {"results": EXPORT[1:]}]).encode("utf-8-sig"),
        "\r\n".join(map(json.dumps, EXPORT)).encode(),
    ],
    ids=["a page", "pages that overlap", "lines"],
)
def test_an_export_is_imported_once_and_its_ids_still_work(mem0, owner, saved):
    jobs = [finish(owner, send(owner, saved, "mem0.json", "memory_import")) for _ in range(2)]
    assert [(job["error"], job["added"]) for job in jobs] == [(None, 2), (None, 0)]
    found = mem0.get(EXPORT[0]["id"])
    assert (found["categories"], found["metadata"]) == (["hobbies"], {"seen": 2})
    assert found["created_at"].startswith("2024-07-20T09:22:36")
    assert texts(mem0.search("bees", filters=ANA)) == ["Keeps bees in Málaga"]
    assert mem0.get_all(filters={"agent_id": "guide"})["count"] == 1


def test_a_damaged_export_stores_nothing(owner, hashed):
    for saved, cause in [
        (json.dumps([*EXPORT, {"id": "3"}]), "memory 3: it has no text"),
        (json.dumps(EXPORT)[:-30], "cut off"),
    ]:
        assert cause in finish(owner, send(owner, saved, "mem0.json", "memory_import"))["error"]
    assert owner.call("memory_list")["items"] == []


def test_an_import_keeps_expiry_dates_and_never_moves_a_scope(mem0, owner):
    ends = ["2020-01-31", "2099-01-31"]
    rows = [EXPORT[0] | {"id": end, "expiration_date": end} for end in ends]
    saved = json.dumps(rows)
    moved = send(owner, saved, "mem0.json", "memory_import", collection="mem0/user=bo/")
    assert "belongs to 'mem0/user=ana/'" in finish(owner, moved)["error"]
    jobs = [finish(owner, send(owner, saved, "mem0.json", "memory_import")) for _ in range(2)]
    assert [job["added"] for job in jobs] == [2, 0]
    found = mem0.get_all(filters=ANA, show_expired=True)["results"]
    assert sorted(each["expiration_date"] for each in found) == ends
    assert mem0.get_all(filters=ANA)["count"] == 1
