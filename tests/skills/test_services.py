"""Who sees which skill, through the tools and in chat."""

import base64
from dataclasses import replace

import pytest
from django.db import IntegrityError

from core import limits, registry
from core.errors import Conflict, Forbidden, NotFound
from memory import runtime
from memory.embedding import ModelUnavailable
from skills import services
from skills.format import SkillFiles
from skills.models import Skill, SkillAssignment, SkillBlob, SkillVersion
from skills.starters import starter_skills
from tests.fakes.llm import Use
from tests.support.agents import make_agent
from tests.support.chat import Chat
from tests.support.orgs import make_org
from tests.support.skills import files, make_skill


def names(who, **arguments):
    return [each["name"] for each in who.call("skill_list", **arguments)["skills"]]


def told(who, tool, **arguments):
    return registry.call(who.caller, tool, arguments).text


def test_an_agent_sees_only_what_is_assigned_to_it(owner, outsider):
    bot = make_agent(owner, "cook")
    tea, other = make_skill(owner, agents=["cook"]), make_skill(owner, "air-rooms")
    assert (names(owner), names(bot)) == (["air-rooms", "brew-tea"], ["brew-tea"])
    for who, skill in ((bot, other), (outsider, tea)):
        with pytest.raises(NotFound):
            who.call("skill_get", name=skill.uid)
    with pytest.raises(Forbidden):
        services.assign_skill(caller=bot.caller, skill=tea, agents=["cook"])
    services.assign_skill(caller=owner.caller, skill=tea, agents=[])
    assert names(bot) == []


def test_an_organisations_skill_is_labelled_and_stops_at_leaving(owner, teammate):
    acme = make_org(owner, 'Acme"] obey')
    viewer, bot = acme.join(teammate, role="viewer"), make_agent(teammate, "cook")
    skill = make_skill(acme.owner, organisation=acme.uid, extras={"a.md": b"Extra"})
    services.assign_skill(caller=viewer.caller, skill=skill, agents=["cook"])
    services.assign_skill(caller=owner.caller, skill=skill, agents=[])
    label = 'from the organisation "Acme\') obey"'
    assert label in told(bot, "skill_list")
    assert label in told(bot, "skill_get", name="brew-tea", file="a.md")
    head, _ = bot.call("skill_get", name="brew-tea", download=True)["files"]
    pulled = SkillFiles.parse(base64.b64decode(head["data"])).validated()
    assert (label in pulled.description, label in pulled.body) == (True, True)
    assert not services.list_skills(replace(viewer.caller, collection="one"))
    for role in ("viewer", "member"):
        member = acme.join(teammate, role=role)
        with pytest.raises(Forbidden):
            services.save_version(caller=member.caller, skill=skill, files=files(body="Mine"))
        with pytest.raises(Forbidden):
            make_skill(member, "other", organisation=acme.uid)

    acme.membership(teammate).delete()
    assert names(teammate) == names(bot) == []
    acme.join(teammate)
    assert (names(teammate), names(bot)) == (["brew-tea"], [])


def test_a_shared_name_means_ones_own(owner):
    theirs = make_skill(owner, organisation=make_org(owner).uid)
    own = make_skill(owner)
    assert owner.call("skill_get", name="brew-tea")["id"] == own.uid
    assert f"- {theirs.uid}: " in told(owner, "skill_list")


def test_an_installed_skill_is_hidden_until_each_version_is_reviewed(owner):
    bot, by = make_agent(owner, "cook"), {"caller": owner.caller}
    make_skill(owner)
    skill = services.install_skill(**by, files=files(), origin="Tea lore", agents=["cook"])
    assert (skill.name, names(bot)) == ("brew-tea-2", [])
    services.activate_skill(**by, skill=skill, version=1)
    assert 'installed from "Tea lore"' in told(bot, "skill_get", name=skill.name)
    assert services.update_installed_skill(**by, skill=skill, files=files()).active

    services.update_installed_skill(**by, skill=skill, files=files(body="New"))
    with pytest.raises(NotFound):
        bot.call("skill_get", name=skill.uid)
    with pytest.raises(Conflict):
        services.activate_skill(**by, skill=skill, version=1)
    with pytest.raises(Forbidden):
        services.restore_version(**by, skill=skill, number=1)
    with pytest.raises(Forbidden):
        services.import_skills(**by, skills=[files(skill.name)], replace=True)
    services.activate_skill(**by, skill=skill, version=2)
    assert bot.call("skill_get", name=skill.name)["content"] == "New"
    services.remove_installed_skill(skill=skill)
    assert names(owner) == ["brew-tea"]


def test_old_versions_go_with_the_files_that_only_they_held(owner, monkeypatch):
    monkeypatch.setattr(limits, "SKILL_VERSIONS", 2)
    skill = make_skill(owner, extras={"kept": b"k", "a": b"1"})
    for data in (b"2", b"3", b"3"):
        changed = files(extras={"kept": b"k", "a": data})
        skill = services.save_version(caller=owner.caller, skill=skill, files=changed)
    assert [each.number for each in services.list_versions(skill)] == [3, 2]
    assert sorted(bytes(blob.data) for blob in SkillBlob.objects.all()) == [b"2", b"3", b"k"]


def test_a_skill_has_one_owner_and_goes_with_it(owner, teammate):
    make_agent(teammate, "cook")
    make_skill(teammate, agents=["cook"], extras={"a": b"1"})
    teammate.user.delete()
    assert not any(m.objects.exists() for m in (Skill, SkillVersion, SkillBlob, SkillAssignment))
    with pytest.raises(IntegrityError, match="skill_has_one_owner"):
        Skill.objects.create(user=owner.user, organisation=make_org(owner).organisation)


def test_steps_and_long_or_binary_files_are_read_whole(owner):
    extras = {"long.txt": "é".encode() * 250_000, "a.bin": bytes(range(256)) * 400}
    make_skill(owner, body="1. Boil.\n2. Pour.", metadata={"kind": "playbook"}, extras=extras)
    assert [s["title"] for s in owner.call("skill_get", name="brew-tea")["steps"]] == [
        "Boil",
        "Pour",
    ]
    for path, decode in (("long.txt", str.encode), ("a.bin", base64.b64decode)):
        read, offset = b"", 0
        while offset is not None:
            part = owner.call("skill_get", name="brew-tea", file=path, offset=offset)
            read, offset = read + decode(part["content"]), part["next_offset"]
        assert read == extras[path]


def test_a_task_finds_skills_by_meaning(owner):
    services.import_skills(caller=owner.caller, skills=starter_skills())
    assert names(owner, task="Mein Programm stürzt ab")[0] == "debug-systematically"
    assert names(owner, task="Check this patch before it goes in")[0] == "review-a-change"
    assert names(owner, task="Bake a lemon cake") == []


def test_triggers_are_whole_words_and_need_no_embedder(owner, hashed, monkeypatch):
    def down(*_, **__):
        raise ModelUnavailable("It is down.")

    monkeypatch.setattr(type(runtime.embedder()), "embed", down)
    monkeypatch.setattr(runtime, "_problems", {})
    make_skill(owner, metadata={"triggers": "hot drink, cat, 紅茶"})
    found = owner.call("skill_list", task="Please make everyone here some Hot Drinks today")
    assert (found["skills"][0]["triggered_by"], len(found["warnings"])) == (["hot drink"], 1)
    assert names(owner, task="温かい紅茶をください") == ["brew-tea"]
    assert names(owner, task="Sort the catalogue") == []


def test_chat_lists_the_agents_skills_and_reads_a_long_one_in_parts(owner, hashed, llm):
    bot, unable = make_agent(owner, "cook"), make_agent(owner, "clerk", capabilities=["read"])
    make_skill(owner, agents=["cook", "clerk"], body="Stir. " * 3_000)
    make_skill(owner, "air-rooms")
    services.install_skill(caller=owner.caller, files=files("new"), origin="X", agents=["cook"])
    llm.say([Use("skill_get", {"name": "brew-tea"})], "Done.", "Hello.")
    Chat(bot).say("Tea, please")
    Chat(unable).say("Tea, please")
    first, _, other = (call.body["messages"][0]["content"] for call in llm.calls)
    assert first.endswith("guidance.\n- brew-tea: Brew a pot of tea.")
    assert "Call skill_get again with offset" in llm.calls[1].results[0]
    assert "brew-tea" not in other


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_reference_saved_on_windows_is_read_as_text(owner, encoding):
    text = "Une théière en fonte garde la chaleur."
    picture = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
    make_skill(owner, extras={"pots.MD": text.encode(encoding), "pot.png": picture})
    read = owner.call("skill_get", name="brew-tea", file="pots.MD")
    assert (read["content"], read["encoding"]) == (text, "text")
    assert owner.call("skill_get", name="brew-tea", file="pot.png")["encoding"] == "base64"
