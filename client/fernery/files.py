"""Writing a file so that it is whole or untouched."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from secrets import token_hex


def replace_file(path: Path, content: bytes, *, private: bool = False) -> None:
    """A link is followed. The file keeps its permissions, unless it must now be `private`."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{token_hex(4)}")
    mode = 0o600 if private or path.exists() else 0o666
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists() and not private:
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep_secret(path: Path, content: bytes) -> None:
    """For a file in `config_folder`, which some people keep in a repository of settings."""
    import subprocess

    from fernery.errors import NotConfigured

    real = path.resolve()
    with suppress(OSError):
        asked = ["git", "-C", str(real.parent), "ls-files", "--error-unmatch", "--", real.name]
        if subprocess.run(asked, capture_output=True).returncode == 0:
            raise NotConfigured(
                f"Git tracks {real}, so no key is written there. "
                "Untrack it, or name another folder in FERNERY_CONFIG_DIR."
            )
    if not (ignoring := config_folder() / ".gitignore").exists():
        replace_file(ignoring, b"profiles.json\noriginals/\n")
    replace_file(path, content, private=True)


def config_folder() -> Path:
    """Where Fernery's client keeps its own settings."""
    if chosen := os.environ.get("FERNERY_CONFIG_DIR"):
        return Path(chosen)
    base = os.environ.get("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME")
    return (Path(base) if base else Path.home() / ".config") / "fernery"
