import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import limits
from core.errors import FerneryError, TooLarge
from skills.format import read_skills, write_zip
from tests.support.skills import files, zipped

SKILL = files(description="Brew a café's tea.", extras={"assets/cup.bin": b"\0\r\n\xff"})
HEAD, CUP = SKILL.skill_md, SKILL.extras["assets/cup.bin"]
LINK = zipfile.ZipInfo("s/link")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16


@pytest.mark.parametrize(
    "folder", ["", "brew-tea/", "./", "repo-main/skills/Other name/", "a\\b\\"]
)
@pytest.mark.parametrize(
    "head",
    [
        HEAD.encode("utf-8-sig"),
        HEAD.replace("\n", "\r\n").encode("utf-16"),
        HEAD.replace("\n", "\r").encode("cp1252"),
        b"\n" + HEAD.replace("---\n", "--- \n").encode(),
    ],
    ids=["bom", "utf-16", "old-mac", "spaces"],
)
def test_a_zip_as_people_save_it_reads_like_a_clean_one(folder, head):
    litter = {f"__MACOSX/{folder}._SKILL.md": b"\0", f"{folder}.DS_Store": b"\0", "empty/": b""}
    data = zipped({f"{folder}skill.md": head, f"{folder}assets/cup.bin": CUP} | litter)
    assert read_skills(data) == [SKILL]
    assert read_skills(head)[0].skill_md == HEAD


def test_several_skills_are_read_and_strays_are_mentioned():
    other = files("air-rooms", extras={"examples/SKILL.md": b"An example, and no skill."})
    entries = {f"r/{s.name}/{path}": data for s in (SKILL, other) for path, data in s.files.items()}
    found = read_skills(zipped(entries | {"r/README.md": "Hello"}))
    assert found == [other, SKILL]
    assert "'r/README.md'" in found[0].notes[0]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("s/../../up", r"'s/../../up' climbs out"),
        ("..\\up", r"'../up' climbs out"),
        ("/top", "'/top' climbs out"),
        ("C:\\top", "'C:/top' climbs out"),
        ("__MACOSX/../up", "climbs out"),
        (LINK, "'s/link' is a link"),
        ("s/SKILL.md", "'s/SKILL.md' is in the zip twice"),
        ("s/skill.MD", "'s/skill.MD' clashes"),
        ("s/SKILL.md/inner", "'s/SKILL.md/inner' clashes"),
        ("s/aux.txt", "'aux.txt' has a name that systems keep"),
        ("t/SKILL.md", "'t/SKILL.md' is a second skill named 'brew-tea'"),
    ],
)
def test_a_bad_entry_is_refused_by_name(name, reason):
    with pytest.raises(FerneryError, match=reason):
        read_skills(zipped([("s/SKILL.md", HEAD), (name, HEAD)]))


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("SKILL_ZIP_BYTES", 5_000, "'s/b' takes the unpacked zip over"),
        ("SKILL_BYTES", 5_000, "'b' takes the skill over"),
        ("SKILL_FILES", 1, "'b' takes the skill over 1 extra"),
        ("SKILL_ZIP_ENTRIES", 2, "'s/b' takes the zip over 2 entries"),
    ],
)
def test_too_much_is_refused_by_name(monkeypatch, limit, value, reason):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(TooLarge, match=reason):
        read_skills(zipped({"s/SKILL.md": HEAD, "s/a": "a" * 3_000, "s/b": "b" * 3_000}))


def test_an_entry_that_understates_its_size_is_refused():
    data = zipped({"SKILL.md": HEAD, "big": "a" * 70_000})
    lying = data.replace((70_000).to_bytes(4, "little"), (9).to_bytes(4, "little"))
    with pytest.raises(FerneryError, match="'big' is damaged"):
        read_skills(lying)


@given(st.data())
def test_a_damaged_zip_is_read_or_refused_with_a_reason(data):
    damaged = bytearray(write_zip([SKILL]))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        assert read_skills(bytes(damaged))[0].skill_md == HEAD
    except FerneryError as error:
        assert error.status in (400, 413)  # noqa: PT017
