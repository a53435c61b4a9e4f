"""Skills for tests."""

import io
import warnings
import zipfile

from skills.format import SkillFiles
from skills.services import create_skill
from tests.support.agents import make_agent


def files(name="brew-tea", **fields):
    defaults = {"description": "Brew a pot of tea.", "body": "Warm the pot.\n\nWait.\n\nPour."}
    return SkillFiles(name=name, **defaults | fields)


def make_skill(person, name="brew-tea", *, organisation=None, agents=(), **fields):
    return create_skill(
        caller=person.caller, files=files(name, **fields), organisation=organisation, agents=agents
    )


def zipped(entries):
    """From a mapping or pairs, of a name or a `ZipInfo` and its contents."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w") as archive:
        for name, data in entries.items() if isinstance(entries, dict) else entries:
            archive.writestr(name, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def admin_rows(owner):
    make_agent(owner, "brewer")
    make_skill(owner, agents=["brewer"], extras={"assets/cup.bin": b"\0\xff"})
