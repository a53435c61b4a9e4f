"""Matches and lists of files: the first few of each group, and a count of the rest."""

import re
from collections import Counter

from fernery.compression.lines import Selection

MATCH = re.compile(r"([^\s:][^:]{0,300}?\.\w{1,10})(?::|-\d+-)")
_LONG_FORM = re.compile(r"[-dl][-rwxsStT]{9}\S*\s+(?:\S+\s+){7}(.+)")
_BRANCH = re.compile(r"[├└]─|[|`+]-[-+] ")
_NAMES_CHARS = 1_500


def matches(selection: Selection) -> None:
    """Every file is named, as far as there is room, since that is what a search is for."""
    files: dict[str, list[int]] = {}
    for place, line in enumerate(selection.lines):
        if found := MATCH.match(line):
            files.setdefault(found[1], []).append(place)
    if sum(map(len, files.values())) < len(selection.lines) / 2:
        if _are_paths(selection.lines):
            names(selection)
        else:
            _in_one_file(selection)
        return
    lines, most = selection.lines, selection.most(50)
    # The lines around a match go before any match does.
    files = {
        name: [n for n in at if lines[n][len(name)] == ":"] or at for name, at in files.items()
    }
    each_file, unshown = max(most // len(files), 1), []
    for number, (name, places) in enumerate(files.items()):
        if number >= most:
            unshown.append(f"{name} ({len(places)})")
            continue
        selection.keep(places[:each_file])
        if rest := places[each_file:]:
            numbers = [m[1] for n in rest if (m := re.match(r":(\d+):", lines[n][len(name) :]))]
            where = f", at {' '.join(numbers[:12])}{' …' * (len(numbers) > 12)}" * bool(numbers)
            selection.note(rest[0], f"  +{len(rest)} in this file{where}")
    if unshown:
        selection.note(len(lines), f"Also in: {_some(unshown, selection.most(_NAMES_CHARS))}")
    selection.marks_gaps = False


def _are_paths(lines: list[str]) -> bool:
    return sum(bool(re.fullmatch(r"[^\s:]+", line)) for line in lines) > 0.8 * len(lines)


def _in_one_file(selection: Selection) -> None:
    """Such lines name no file, and are code or text that must keep its form."""
    selection.keep(range(most := selection.most(100)))
    if (rest := len(selection.lines) - most) > 0:
        selection.note(most, f"({rest} more lines)")


def names(selection: Selection) -> None:
    """Paths are gathered by folder, and a long form is cut to its names."""
    if sum(bool(_BRANCH.search(line)) for line in selection.lines) > len(selection.lines) / 2:
        _tree(selection)
        return
    folders: dict[str, list[str]] = {}
    heading = ""
    for place, line in enumerate(selection.lines):
        if line.endswith(":") and (not place or not selection.lines[place - 1]):
            heading = line[:-1]
        elif line and place not in selection.errors and not line.startswith("total "):
            long_form = _LONG_FORM.match(line)
            path = long_form[1] + "/" * (line[0] == "d") if long_form else line
            is_path = not long_form and "  " not in line
            folder, _, name = path.rpartition("/") if is_path else ("", "", " ".join(path.split()))
            folders.setdefault(folder or heading, []).append(name)
    depth = 8
    while len(folders) > selection.most(60) and depth > 1:
        folders, depth = _merged(folders, depth - 1), depth - 1
    chars = max(selection.most(5_000) // max(len(folders), 1), 60)
    for folder, held in list(folders.items())[: selection.most(100)]:
        selection.note(0, f"{folder}/: " * bool(folder) + _some(held, chars))
    if (left := len(folders) - selection.most(100)) > 0:
        selection.note(0, f"({left} more folders)")
    selection.marks_gaps = False


def _merged(folders: dict[str, list[str]], depth: int) -> dict[str, list[str]]:
    common = len(_shared([name.split("/") for name in folders]))
    merged: dict[str, list[str]] = {}
    for folder, held in folders.items():
        parts = folder.split("/")
        above, below = parts[: common + depth], parts[common + depth :]
        merged.setdefault("/".join(above), []).extend("/".join([*below, name]) for name in held)
    return merged


def _shared(paths: list[list[str]]) -> list[str]:
    first, last = min(paths), max(paths)
    alike = next(
        (n for n, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first)
    )
    return first[:alike]


def _some(items: list[str], chars: int) -> str:
    shown = 0
    while shown < len(items) and (chars := chars - len(items[shown]) - 2) >= 0:
        shown += 1
    text, rest = ", ".join(items[: shown or 1])[:6_000], items[shown or 1 :]
    endings = Counter(m[0] for each in rest if (m := re.search(r"\.[a-z]\w{0,5}$", each)))
    kinds = ", ".join(f"{count} {ending}" for ending, count in endings.most_common(2))
    return text + f" +{len(rest)} more{f' ({kinds})' * bool(kinds)}" * bool(rest)


def _tree(selection: Selection) -> None:
    """As many of the upper levels as there is room for."""
    depths = [found.start() if (found := _BRANCH.search(x)) else -1 for x in selection.lines]
    ranked, most = sorted(depths), selection.most(80)
    too_deep = ranked[most] if len(ranked) > most else ranked[-1] + 1
    shown = [place for place, depth in enumerate(depths) if depth < max(too_deep, 1)][:most]
    selection.keep(shown)
    selection.note(len(depths), f"({len(depths) - len(shown)} deeper or later entries)")
    selection.marks_gaps = False
