"""Which repository a folder is in, read from Git's files without running it."""

import os
import re
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from fernery.files import state_folder

_ORIGIN = re.compile(r'^\s*\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?([^\s"]+)', re.M)
_ADDRESS = re.compile(r"(?:[\w+]+://)?(?:[^/]*@)?([\w.-]+)(?::\d+(?=/))?[:/]+([^?#]+?)(?:\.git)?/*")


class Repository(NamedTuple):
    root: Path
    collection: str
    """The same for every clone and worktree of one origin."""

    @property
    def is_git(self) -> bool:
        return (self.root / ".git").exists()

    @property
    def graph_file(self) -> Path:
        return state_folder() / "graphs" / f"{digest(str(self.root))}.sqlite"

    def inside(self, path: str) -> str | None:
        """The path from the root, or None if it leads elsewhere."""
        with suppress(ValueError, OSError):
            return Path(os.path.realpath(self.root / path)).relative_to(self.root).as_posix()
        return None


def digest(text: str | bytes) -> str:
    data = text.encode(errors="replace") if isinstance(text, str) else text
    return blake2b(data, digest_size=8).hexdigest()


def find(folder: str | Path) -> Repository:
    """Outside Git, the folder itself stands for the repository."""
    start = Path(os.path.realpath(folder))
    root = next((each for each in (start, *start.parents) if (each / ".git").exists()), start)
    shared, settings = root / ".git", ""
    with suppress(OSError, ValueError):
        if shared.is_file():
            shared = root / shared.read_text().removeprefix("gitdir:").strip()
        if (shared / "commondir").exists():
            shared = (shared / (shared / "commondir").read_text().strip()).resolve()
        settings = (shared / "config").read_text(errors="replace")
    origin = _ORIGIN.search(settings)
    if origin and origin[1][0] not in "./~" and (address := _ADDRESS.fullmatch(origin[1])):
        name = f"{address[1]}/{address[2]}".lower()
    else:
        main = shared.parent if shared.name == ".git" else root
        name = f"{main.name[:100]}-{digest(str(main))[:6]}"
    name = re.sub(r"[^\w./@+-]", "_", name)
    return Repository(root, f"repo/{name if len(name) <= 200 else name[:180] + digest(name)}")
