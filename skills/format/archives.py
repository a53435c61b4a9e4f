"""Skills in a zip. Nothing is ever unpacked to disk."""

import io
import stat
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from unicodedata import normalize

from core import limits
from core.errors import FerneryError, InvalidArgument, TooLarge
from skills.format.files import SKILL_MD, SkillFiles
from skills.format.names import clashes, climbs_out, is_litter, shown

_UTF8_NAMES = 0x800
_ENCRYPTED = 0x1
# Python unpacks a chunk of any other method whole, whatever size its entry declares.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
    *(ValueError, OverflowError, NotImplementedError),
)
_ZIP_MB = limits.SKILL_ZIP_BYTES // 1024**2

Entries = dict[str, zipfile.ZipInfo]


def read_skills(data: bytes) -> list[SkillFiles]:
    """The valid skills in a zip, by name, or the one in a bare SKILL.md. All of them, or none."""
    if len(data) > limits.SKILL_ZIP_BYTES:
        raise TooLarge(f"The file is over {_ZIP_MB} MB.")
    if not data.startswith(b"PK"):
        return [SkillFiles.parse(data).validated()]
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise InvalidArgument("The zip is damaged or incomplete. Make it again.") from None
    with archive:
        folders, strays = _by_skill(_entries(archive))
        skills: dict[str, SkillFiles] = {}
        for entries in folders:
            skill = _skill(archive, entries)
            if skill.name in skills:
                where = shown(entries[SKILL_MD].filename)
                raise InvalidArgument(f"{where} is a second skill named {skill.name!r}.")
            skills[skill.name] = skill
    first, *rest = (skills[name] for name in sorted(skills))
    if strays:
        note = f"Left out {len(strays):,} outside any skill's folder, such as {shown(strays[0])}."
        first = replace(first, notes=(*first.notes, note))
    return [first, *rest]


def write_zip(skills: Iterable[SkillFiles]) -> bytes:
    """A folder for each skill. The same skills give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for skill in skills:
            for path, data in skill.files.items():
                entry = zipfile.ZipInfo(f"{skill.name}/{path}")
                mode = 0o755 if data.startswith(b"#!") else 0o644
                entry.external_attr = (stat.S_IFREG | mode) << 16
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _entries(archive: zipfile.ZipFile) -> Entries:
    """Every file by its tidied path, judged by what it declares before any is read."""
    found: list[tuple[str, zipfile.ZipInfo]] = []
    size = 0
    for count, entry in enumerate(archive.infolist(), 1):
        name = _name(entry)
        if count > limits.SKILL_ZIP_ENTRIES:
            most = f"{limits.SKILL_ZIP_ENTRIES:,} entries"
            raise TooLarge(f"{shown(name)} takes the zip over {most}.")
        if climbs_out(name):
            raise InvalidArgument(f"{shown(name)} climbs out of the zip's folder.")
        if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise InvalidArgument(f"{shown(name)} is a link or a device. Zip the file itself.")
        path = "/".join(part for part in name.split("/") if part not in ("", "."))
        if name.endswith("/") or not path or is_litter(path):
            continue
        if entry.flag_bits & _ENCRYPTED:
            raise InvalidArgument(f"{shown(name)} is encrypted. Zip it without a password.")
        if entry.compress_type not in _METHODS:
            raise InvalidArgument(f"{shown(name)} is compressed unusually. Zip it with Deflate.")
        if (size := size + entry.file_size) > limits.SKILL_ZIP_BYTES:
            raise TooLarge(f"{shown(name)} takes the unpacked zip over {_ZIP_MB} MB.")
        found.append((path, entry))
    for path, other in clashes(path for path, _ in found):
        problem = "is in the zip twice" if path == other else f"clashes with {shown(other)}"
        raise InvalidArgument(f"{shown(path)} {problem}.")
    return dict(found)


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.orig_filename
    if not entry.flag_bits & _UTF8_NAMES:
        # macOS and Info-ZIP write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return normalize("NFC", name).replace("\\", "/")


def _by_skill(entries: Entries) -> tuple[list[Entries], list[str]]:
    """Each outermost folder that has a SKILL.md, and the paths that lie in none."""
    heads = [path for path in entries if path.rpartition("/")[2].lower() == SKILL_MD.lower()]
    if not heads:
        raise InvalidArgument("The zip holds no SKILL.md. Zip a skill's folder, or several.")
    left = dict(entries)
    folders: list[Entries] = []
    for head in sorted(heads, key=lambda path: (path.count("/"), path)):
        if head not in left:
            continue
        if len(folders) == limits.SKILL_ZIP_SKILLS:
            raise TooLarge(f"{shown(head)} takes the zip over {limits.SKILL_ZIP_SKILLS} skills.")
        root, own = head[: -len(SKILL_MD)], {SKILL_MD: left.pop(head)}
        own |= {path[len(root) :]: left.pop(path) for path in list(left) if path.startswith(root)}
        folders.append(own)
    return folders, sorted(left)


def _skill(archive: zipfile.ZipFile, entries: Entries) -> SkillFiles:
    files = {path: _read(archive, entry) for path, entry in entries.items()}
    try:
        return SkillFiles.from_files(files).validated()
    except FerneryError as error:
        raise type(error)(f"In {shown(_name(entries[SKILL_MD]))}, {error.message}") from None


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            # An entry that holds more than it declares stops there, and fails its checksum.
            return file.read(entry.file_size + 1)
    except _DAMAGE:
        raise InvalidArgument(f"{shown(_name(entry))} is damaged. Make the zip again.") from None
