"""Through random changes, every door shows just what the reference says that it should."""

import random
import re
from contextlib import closing
from itertools import cycle, islice

import httpx2
import pytest
from django.test import Client

from tests.agents_app.access.doors import Chat, Mcp, Rest
from tests.agents_app.access.reference import OK, Grant, Memory
from tests.agents_app.access.world import COLLECTIONS, NAMES, World

SEED = 6279
"""With it, an expiry and a revocation each end both a reading and an offer."""
ROUNDS = 2
CHANGES = {
    World.grant: 6,
    World.offer: 5,
    World.answer: 3,
    World.wait: 2,
    World.revoke: 2,
    World.pause_or_resume: 2,
    World.forget: 1,
    World.revoke_key: 1,
}
TAKING = {World.wait, World.revoke, World.pause_or_resume, World.forget}
QUESTION = {"query": "gate", "min_relevance": 0, "k": 100}


def browser_of(person):
    browser = Client()
    browser.force_login(person.user)
    return browser


@pytest.fixture
def world(web_app, llm, owner):
    web = browser_of(owner)
    with (
        httpx2.Client(base_url=web_app.url, timeout=30, trust_env=False) as http,
        closing(Chat(web_app.url, llm)) as by_key,
        closing(Chat(web_app.url, llm, web.session.session_key)) as by_page,
    ):
        yield World(random.Random(SEED), owner, http, web, [Rest(http), Mcp(http), by_key, by_page])


def named(world, shown, kind):
    """The memories, grants or offers whose ids are anywhere in what was shown."""
    found = (world.meanings.get(each) for each in re.findall(r"\b[a-z2-7]{16}\b", shown))
    return {each for each in found if isinstance(each, kind)}


def words(shown):
    return set(re.findall(r"word\d+x", shown))


def words_of(memories):
    return {each.word for each in memories}


def check_tools(world, chance, llm, name, door):
    model = world.model
    within = chance.choice([None, None, *COLLECTIONS])
    sought = chance.choice(sorted(model.granted(name) or model.memories))
    asking = QUESTION | {"collection": within}
    questions = [
        *(
            ("memory_ask_agent", asking | {"agent": other}, model.ask(name, other, within))
            for other in NAMES
            if other != name
        ),
        ("memory_ask_agents", QUESTION, model.ask_all(name, None)),
        ("memory_recall", QUESTION, (OK, model.own(name))),
        ("memory_get", {"id": world.id_of(sought)}, model.get(name, sought)),
        ("memory_offers", {}, (OK, model.waiting(name))),
    ]
    readable = words_of(model.own(name) | model.granted(name))
    llm.calls.clear()
    calls, barred = [each[:2] for each in questions], world.barred(door, name)
    answers = door.run(world.agents[name]["id"], world.keys[name]["secret"], calls)
    for (tool, arguments, expected), (code, shown) in zip(questions, answers, strict=True):
        kind = str if tool == "memory_offers" else Memory
        found = named(world, shown, kind) if code == OK else set()
        where = door.name, name, tool, arguments
        assert (code, found) == ((barred, set()) if barred else expected), where
        if kind is Memory:
            assert words(shown) == words_of(found), where
        else:
            assert words(shown) <= readable, where
        world.met.add((door.name, f"barred, {code}" if barred else code))
    # Earlier turns are sent again, and must have lost what has been deleted or is not granted now.
    assert words(" ".join(llm.prompts)) <= readable


def check_pages(world, chance, stranger, name):
    model, agent = world.model, world.agents[name]

    def shown(path):
        reply = world.web.get(path)
        assert reply.status_code == 200, path
        return reply.text

    about, inside = f"/app/agents/{agent['id']}/", f"/in/{agent['space']}/app/memories/"
    page, memories = shown(about), shown(inside)
    assert named(world, page, Grant) == {each for each in model.grants if name in each[:2]}
    assert ("While it is paused" in page) == (name in model.paused)
    assert named(world, memories, Memory) == model.own(name)
    assert named(world, shown("/app/canvas/"), Grant) == set(model.grants)
    assert named(world, shown("/app/offers/"), str) == model.waiting()
    others = chance.choice(sorted(model.granted(name) or model.memories - model.own(name)))
    assert world.web.get(f"{inside}{world.id_of(others)}/").status_code == 404
    assert stranger.get(chance.choice([about, inside])).status_code == 404


def replace_an_agent(world):
    """Nothing of it is left at any door, or passes to the next of its name."""
    name = world.chance.choice([each.owner for each in world.model.grants] or NAMES)
    agent, key = world.agents[name], world.keys[name]["secret"]
    world.delete(name)
    world.create(name)
    for door in world.doors:
        ((code, _),) = door.run(agent["id"], key, [("memory_recall", QUESTION)])
        assert code == ("not_found" if door.name == "chat page" else "unauthenticated")
    for path in (f"/app/agents/{agent['id']}/", f"/in/{agent['space']}/app/memories/"):
        assert world.web.get(path).status_code == 404
    world.learn_ids()


def test_every_door_agrees_with_the_reference(world, llm, outsider):
    stranger, chance = browser_of(outsider), random.Random(SEED)
    rest, mcp, by_key, by_page = world.doors
    # All doors after each change would take too long, so they take turns. None is the pages.
    turns = cycle([rest, by_key, mcp, None, rest, by_page, mcp])

    def check(name, doors):
        for door in doors:
            if door:
                check_tools(world, chance, llm, name, door)
            else:
                check_pages(world, chance, stranger, name)

    for _ in range(ROUNDS):
        changes = [change for change, times in CHANGES.items() for _ in range(times)]
        for change in world.chance.sample(changes, len(changes)):
            world.learn_ids()
            name = change(world)
            world.learn_ids()
            print(change.__name__, name, world.model)  # Shown if the test fails.
            if world.barred(rest, name):
                check(name, world.doors)
                if world.keys[name]["id"] in world.dead_keys:
                    world.new_key(name)
                holders = [each.grantee for each in world.model.grants if each.owner == name]
                name = chance.choice(holders or NAMES)
            check(name, islice(turns, 3 if change in TAKING else 1))
        replace_an_agent(world)
        for name in NAMES:
            check(name, islice(turns, 1))

    # The seed must reach every kind of answer at every door.
    answers = {OK, "not_found", "forbidden", "barred, forbidden", "barred, unauthenticated"}
    wanted = {(door.name, each) for door in world.doors for each in answers}
    wanted |= {("memory_offer_to_agent", each) for each in (OK, "not_found", "forbidden")}
    wanted |= {("memory_offer_resolve", each) for each in (OK, "not_found", "conflict")}
    assert wanted - world.met == {("chat page", "barred, unauthenticated")}
