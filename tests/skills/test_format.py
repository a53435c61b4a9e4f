"""The format, against the reference validator."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import skills_ref
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from skills_ref.validator import validate_metadata

from core import registry
from core.errors import FerneryError, InvalidArgument
from skills.format import SkillFiles, diff_files, read_skills, slug, steps_markdown, write_zip
from skills.format.merging import has_markers, merge, merge_text
from skills.format.steps import find_steps
from skills.starters import starter_skills
from tests.support.skills import files

AWKWARD = [
    *("---", "----", ": ", " #", '"', "'", "\\", "\n", "\r\n", "\t", "\x85", "\u2028", "\ufeff"),
    *("&a", "*a", "!!x", "{", "[", "- ", "|", "<<", "=", "yes", "null", "1.0", "é", "🌿", "a", " "),
]
texts = st.one_of(st.text(max_size=20), st.lists(st.sampled_from(AWKWARD), max_size=5).map("".join))
paths = st.sampled_from(["scripts/run.sh", "references/é.md", "assets/a b.png", "LICENSE"])
skills = st.builds(
    SkillFiles,
    name=st.text(max_size=30).map(lambda title: slug(title) or "plain"),
    description=texts.map(lambda text: text + "."),
    body=texts,
    license=texts,
    compatibility=texts,
    allowed_tools=texts,
    metadata=st.dictionaries(texts, texts, max_size=3),
    extras=st.dictionaries(paths, st.binary(max_size=20)),
).filter(lambda skill: not skill.problems())
lines = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=14)


@settings(max_examples=150)
@given(skills)
def test_an_export_passes_the_reference_and_reads_back_the_same(skill):
    data = write_zip([skill])
    with TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
        assert skills_ref.validate(Path(folder, skill.name)) == []
        theirs = skills_ref.read_properties(Path(folder, skill.name))
    assert (theirs.name, theirs.description) == (skill.name, skill.description)
    assert (theirs.license or "", theirs.metadata or {}) == (skill.license, skill.metadata)
    assert yaml.safe_load(skill.skill_md.split("---")[1])["description"] == skill.description
    assert read_skills(data) == [skill]


@settings(max_examples=200)
@given(
    name=st.one_of(st.text("aZ9-_ é中²ǅ", max_size=6), st.sampled_from(["a" * 64, "a" * 65])),
    description=st.sampled_from(["", " ", "d", "d" * 1024, "d" * 1025]),
    compatibility=st.sampled_from(["", "c" * 500, "c" * 501]),
)
def test_it_accepts_just_what_the_reference_accepts(**fields):
    assert bool(SkillFiles(**fields).problems()) == bool(validate_metadata(fields))


@given(st.lists(st.sampled_from([*AWKWARD, "name", "metadata", "? ", "\x00", '"\\U9999"'])))
def test_any_front_matter_is_read_or_refused_with_a_reason(pieces):
    try:
        skill = SkillFiles.parse(f"---\n{''.join(pieces)}\n---\n")
    except FerneryError as error:
        assert error.status == 400  # noqa: PT017
    else:
        assert isinstance(skill.problems(), list)


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        ("a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]", "Line 2 .* anchor"),
        ("name: !!python/object/apply:os.getcwd []", "Line 2 .* tag"),
        ("name: " + "[" * 3000, "nested more than"),
        ("name: a\nname: b", "Line 3 .* 'name' a second time"),
        ("name: a\ndescription: Use when: asked", "Line 3 .* quotes"),
        ("- a", "lines such as name"),
    ],
    ids=range(6),
)
def test_yaml_that_is_dangerous_or_ambiguous_is_refused_by_line(head, reason):
    with pytest.raises(InvalidArgument, match=reason):
        SkillFiles.parse(f"---\n{head}\n---\n")


def test_fields_of_other_tools_move_under_metadata():
    skill = SkillFiles.parse(
        "---\nname: a\ndescription: >\n  Two\n  lines.\nversion: 1.10\n"
        "allowed-tools: [Read, Grep]\ntriggers: [tea, hot water]\n---\nBody\n---\nMore"
    )
    assert (skill.description, skill.allowed_tools) == ("Two lines.", "Read Grep")
    assert (skill.metadata["version"], skill.triggers) == ("1.10", ["tea", "hot water"])
    assert skill.body == "Body\n---\nMore"
    assert "version, triggers" in skill.notes[0]


@pytest.mark.parametrize(
    "body",
    [
        "1. No\n\n## Steps\n\n1. **Boil.** Now.\n   1. inner\n2. Pour. Slowly\n\n## End\n1. No",
        "# T\n## Step 1: Boil\n1. inner\n### 1. Deeper\n## Step 2 - Pour\n## Notes",
        "1. Boil:\n\n```\n2. code\n```\n\n2. Pour\n\nNotes\n\n1. Another list",
    ],
)
def test_steps_are_found_as_people_write_them(body):
    assert [(step.number, step.title) for step in find_steps(body)] == [(1, "Boil"), (2, "Pour")]


@given(st.lists(st.sampled_from(["Boil.", "Pour\n\n- a\n- b", "Run\n```\n1. x\n```"]), max_size=12))
def test_written_steps_read_back(steps):
    assert [step.text for step in find_steps(steps_markdown(steps))] == steps


def test_a_playbook_needs_steps():
    with pytest.raises(InvalidArgument, match="body: a playbook needs steps"):
        files(metadata={"kind": "playbook"}).validated()


@given(lines, lines)
def test_a_difference_applied_to_the_old_text_gives_the_new(old, new):
    diffs = diff_files({"a": "\n".join(old).encode()}, {"a": "\n".join(new).encode()})
    shown = [line for diff in diffs for hunk in diff.hunks for line in hunk]
    removed = {line.old for line in shown if line.kind == "removed"}
    patched = [text for number, text in enumerate(old, 1) if number not in removed]
    for line in shown:
        if line.kind == "added":
            patched.insert(line.new - 1, line.text)
    assert patched == new
    assert all(old[s.old - 1] == new[s.new - 1] == s.text for s in shown if s.kind == "same")


@given(lines, st.data())
def test_a_merge_loses_no_line_that_either_wrote(base, data):
    def edited(mark):
        choices = [st.sampled_from([[x], [x], [], [x, f"{mark}{n}"]]) for n, x in enumerate(base)]
        return [line for each in choices for line in data.draw(each)]

    mine, theirs = edited("mine"), edited("theirs")
    text, is_clean = merge_text(*("\n".join(each) for each in (base, mine, theirs)))
    assert {line for line in mine + theirs if len(line) > 1} <= set(text.split("\n"))
    assert is_clean != has_markers(text)
    assert merge_text("\n".join(base), "\n".join(base), "\n".join(theirs))[0] == "\n".join(theirs)


def test_a_merge_names_what_both_changed():
    base = files(extras={"a.md": b"a", "b.bin": b"\0", "c.md": b"c"})
    mine = replace(base, description="Mine.", license="MIT", extras={"b.bin": b"\0m"})
    theirs = replace(base, description="Theirs.", extras=base.extras | {"a.md": b"new"})
    merged, collisions = merge(base, mine, theirs)
    assert collisions == ["description", "a.md"]
    assert (merged.license, merged.extras) == ("MIT", {"a.md": b"new", "b.bin": b"\0m"})


@pytest.mark.parametrize("skill", starter_skills(), ids=lambda skill: skill.name)
def test_a_starter_is_valid_and_names_only_what_exists(skill):
    assert skills_ref.validate(Path(__file__).parents[2] / "skills/starters" / skill.name) == []
    assert not skill.problems()
    code = set(b"".join(skill.files.values()).decode().split("`")[1::2])
    tools = {each for each in code if each.startswith(("memory_", "decision_"))}
    assert tools and tools <= {tool.name for tool in registry.all_tools()}  # noqa: PT018
    assert {each for each in code if each.startswith("references/")} == set(skill.extras)


def test_a_playbook_is_known_in_any_case():
    assert files(body="1. Boil.", metadata={"kind": "Playbook"}).steps
