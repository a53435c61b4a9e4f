"""A language is one tree-sitter query file, whose first comments say how it names things."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fernery.files import config_folder


class Language(NamedTuple):
    name: str
    grammar: str
    """A module, and its function that gives the grammar."""
    query: str
    family: str
    """Calls and imports cross between the languages of one family."""
    extensions: tuple[str, ...]
    indexes: tuple[str, ...]
    """The names of a file that stands for its folder."""
    selves: tuple[str, ...]
    supers: tuple[str, ...]
    rules: frozenset[str]


@cache
def by_extension() -> dict[str, Language]:
    """A person's own files come last, and so replace ours."""
    folders = (Path(__file__).with_name("languages"), config_folder() / "languages")
    texts = {
        f.stem: f.read_text("utf-8-sig") for each in folders for f in sorted(each.glob("*.scm"))
    }
    found: dict[str, Language] = {}
    for name, text in texts.items():
        said = {
            key: tuple(value.split()) for key, value in re.findall(r"^; (\w+): (.*)", text, re.M)
        }
        if said.get("grammar"):
            language = Language(
                name=name,
                grammar=said["grammar"][0],
                query="\n".join([*(texts.get(each, "") for each in said.get("shares", ())), text]),
                family=(said.get("family") or [name])[0],
                extensions=said.get("extensions", ()),
                indexes=said.get("index", ()),
                selves=said.get("self", ()),
                supers=said.get("super", ()),
                rules=frozenset(said.get("rules", ())),
            )
            found |= dict.fromkeys(language.extensions, language)
    return found


def language_of(path: str) -> Language | None:
    return by_extension().get("." + path.rpartition(".")[2].lower()) if "." in path else None
