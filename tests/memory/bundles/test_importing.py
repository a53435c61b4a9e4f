import gzip
import json
from dataclasses import replace

import pytest

from core.errors import Forbidden
from memory.bundles import plan
from memory.collections import create_collection
from memory.jobs.turn import Turn
from memory.models import Collection, Memory, Source
from tests.support.bundles import (
    add,
    attached,
    bundle_of,
    counts,
    exported,
    import_,
    start_import,
)
from tests.support.ingest import finish, ingest
from tests.support.memory import add_all, listed, recalled

pytestmark = pytest.mark.usefixtures("hashed")

PLAN = "# Dates\n\nWe ship in {}.\n\n# Money\n\nThe budget is 40,000 euros.\n"


def in_thread(person):
    rows = Memory.objects.filter(space_id=person.caller.space.pk, thread="chat")
    return list(rows.order_by("slot").values_list("position", "text"))


def say(person, *texts, **fields):
    add_all(person, texts, type="episodic", thread="chat", **fields)


def test_what_is_imported_is_recalled_and_still_obeys_the_rules(owner, outsider):
    create_collection(caller=owner.caller, name="empty", description="For later")
    secret = "The token is ghp_" + "a1B2" * 9
    uid = add(owner, secret, redact=False)
    add(owner, "I live in Turin", at="2020-01-01")
    owner.call("memory_dismiss", id=add(owner, "Ann likes jazz"))

    import_(outsider, exported(owner))

    [hit] = outsider.call("memory_recall", query="token", k=1)["hits"]
    assert (hit["text"], hit["id"] != uid) == (secret, True)
    assert outsider.call("memory_add", text="I moved to Lyon")["superseded"]
    inferred = outsider.call("memory_add", text="Ann likes jazz", evidence="inferred")
    assert inferred["status"] == "dismissed"
    assert Collection.objects.filter(name="empty", description="For later").count() == 2


@pytest.mark.parametrize(
    "save",
    [
        lambda bundle: json.dumps(bundle).encode(),
        lambda bundle: json.dumps(bundle, indent=2, sort_keys=True).encode("utf-8-sig"),
    ],
)
def test_plain_json_is_accepted_however_it_was_saved(owner, outsider, save):
    owner.call("memory_correct", id=add(owner, "Zoë is 31"), text="Zoë is 32")
    bundle = bundle_of(owner)

    assert counts(import_(outsider, save(bundle))) == (2, 0, 0)
    assert bundle_of(outsider) == bundle


def test_a_bundle_is_fetched_from_a_url(owner, outsider, site, private_site):
    add(owner, "The gate code is 4417")
    url = site.serve("/saved.json.gz", exported(owner), type="application/gzip")

    assert counts(finish(outsider, outsider.call("memory_import", url=url))) == (1, 0, 0)

    away = site.serve("/away", status=302, headers={"Location": private_site.serve("/b", "{}")})
    assert finish(outsider, outsider.call("memory_import", url=away))["status"] == "failed"
    assert private_site.visits == []


def test_unknown_sections_and_fields_are_ignored_with_a_warning(owner, outsider):
    add(owner, "The gate code is 4417")
    bundle = bundle_of(owner) | {"topics": [{"label": "Gates"}]}
    bundle["memories"][0]["space_id"] = owner.caller.space.pk

    job = import_(outsider, bundle)

    assert listed(outsider) == ["The gate code is 4417"]
    assert ["'space_id'" in job["warnings"][0], "'topics'" in job["warnings"][1]] == [True, True]


def test_collection_merges_everything_into_one(owner, outsider):
    for name, city in (("a", "Turin"), ("b", "Lyon")):
        add(owner, "The gate code is 4417", collection=name, tags=[name])
        add(owner, f"Home is {city}", key="home", collection=name)
        say(owner, f"Hello {city}", f"Bye {city}", collection=name)
    bundle = bundle_of(owner)

    assert counts(import_(outsider, bundle, collection="all")) == (7, 1, 0)

    assert outsider.call("memory_stats")["collections"] == {"all": 6}
    assert listed(outsider, tags=["a", "b"]) == ["The gate code is 4417"]
    assert listed(outsider, status="superseded") == ["Home is Turin"]
    assert in_thread(outsider) == [
        *enumerate(["Hello Turin", "Bye Turin", "Hello Lyon", "Bye Lyon"])
    ]
    assert counts(import_(outsider, bundle, collection="all")) == (0, 0, 8)


def test_a_confined_key_imports_into_its_own_collection_only(owner):
    add(owner, "Home is Turin", key="home")
    bundle = bundle_of(owner)
    confined = replace(owner, caller=replace(owner.caller, collection="work"))

    assert counts(import_(confined, bundle)) == (1, 0, 0)

    assert owner.call("memory_stats")["collections"] == {"default": 1, "work": 1}
    with pytest.raises(Forbidden):
        start_import(confined, bundle, collection="default")


@pytest.mark.parametrize("name", [{"key": "home"}, {"external_id": "7", "source": "crm"}])
@pytest.mark.parametrize(("year", "now"), [("2019", "Turin"), ("2023", "Lyon")])
def test_under_a_name_in_use_the_earlier_becomes_history(owner, outsider, name, year, now):
    add(owner, "Turin", at="2021", **name)
    own = add(outsider, "Lyon", at=year, **name)
    bundle = bundle_of(owner)

    assert "already in use" in import_(outsider, bundle)["warnings"][0]

    assert listed(outsider) == [now]
    versions = outsider.call("memory_history", id=own)["versions"]
    assert {each["text"] for each in versions} == {"Turin", "Lyon"}
    assert counts(import_(outsider, bundle)) == (0, 0, 1)


def test_an_old_bundle_undoes_no_later_change_and_restores_what_was_erased(owner):
    edited, corrected, erased = add_all(owner, ["Ann is 31", "Bo is 40", "Cy is 52"], source="/a/b")
    bundle = bundle_of(owner)
    owner.call("memory_update", id=edited, text="Ann is 32")
    owner.call("memory_correct", id=corrected, text="Bo is 41")
    owner.call("memory_delete", id=erased)

    assert counts(import_(owner, bundle)) == (1, 0, 2)
    assert sorted(listed(owner)) == ["Ann is 32", "Bo is 41", "Cy is 52"]


def test_a_later_bundle_brings_an_earlier_import_up_to_date(owner, outsider):
    edited, corrected = add_all(owner, ["Ann plays oboe", "Bo is 40"])
    add(owner, "Home is Turin", key="home")
    say(owner, "Hello")
    import_(outsider, exported(owner))
    owner.call("memory_update", id=edited, text="Ann plays cello")
    owner.call("memory_correct", id=corrected, text="Bo is 41")
    add(owner, "Home is Lyon", key="home")
    say(owner, "Bye")

    assert counts(import_(outsider, exported(owner))) == (3, 3, 1)

    assert bundle_of(outsider) == bundle_of(owner)
    assert recalled(outsider, "cello", k=1) == ["Ann plays cello"]


def test_parts_exported_apart_are_all_imported(owner, outsider):
    items = [{"text": "Yes", "source": source} for source in ("/a/n.md", "/a/m.md", "mail")]
    owner.call("memory_add_many", items=items)

    for item in items:
        assert counts(import_(outsider, exported(owner, source=item["source"]))) == (1, 0, 0)


def test_an_edited_file_replaces_its_old_text_after_an_import(owner, outsider):
    ingest(owner, PLAN.format("May"), "plan.md", source="/home/ann/plan.md")
    Source.objects.update(poll_minutes=60)
    bundle = bundle_of(owner)
    import_(outsider, bundle)
    assert bundle_of(outsider) == bundle
    assert counts(import_(owner, bundle))[:2] == (0, 0)
    assert bundle_of(owner) == bundle
    assert Source.objects.get(name="plan.md").poll_minutes is None

    ingest(outsider, PLAN.format("June"), "plan.md")

    texts = " ".join(listed(outsider))
    assert ("June" in texts, "May" in texts, texts.count("budget")) == (True, False, 1)


def test_media_fills_placeholders_and_its_type_is_sniffed(owner, outsider, client):
    uid = add(owner, "The page", attachments=attached(b"<html><script>1</script>", "a.html"))
    [original] = owner.call("memory_get", id=uid)["attachments"]
    without, bundle = bundle_of(owner), bundle_of(owner, media=True)
    bundle["files"][0]["media_type"] = "image/png"

    def attachment():
        [[found]] = [each["attachments"] for each in outsider.call("memory_list")["items"]]
        return found

    import_(outsider, without)
    assert (attachment()["url"], attachment()["sha256"]) == (None, original["sha256"])
    assert bundle_of(outsider, media=True) == without

    assert counts(import_(outsider, bundle)) == (0, 1, 0)
    assert attachment()["media_type"] == "text/html"
    assert bundle_of(outsider, media=True) == bundle_of(owner, media=True)


def test_a_broken_off_import_carries_on(owner, outsider, monkeypatch):
    for load in range(4):
        add(owner, f"Atlas takes {load} orders", key="load")
    owner.call("decision_record", scenario="A database", choice="SQLite")
    bundle = bundle_of(owner)
    monkeypatch.setattr(plan, "_BATCH_ITEMS", 2)
    save, saves = Turn.save, iter(range(1000))

    def failing(turn):
        """Every third transaction is lost just before it commits."""
        save(turn)
        if next(saves) % 3 == 2 and "step" in turn.job.state:
            raise ConnectionError

    job = start_import(outsider, gzip.compress(json.dumps(bundle).encode()))
    with monkeypatch.context() as patch:
        patch.setattr(Turn, "save", failing)
        seen = [finish(outsider, job) for _ in range(3)]

    assert (seen[0]["status"], seen[0]["added"]) == ("queued", 0)
    assert counts(finish(outsider, job)) == (4, 0, 0)
    assert bundle_of(outsider) == bundle
