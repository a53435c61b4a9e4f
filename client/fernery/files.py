"""Writing a file so that it is whole or untouched."""

import os
from contextlib import suppress
from pathlib import Path


def replace_file(path: Path, content: bytes, *, private: bool = False) -> None:
    """A link is followed. The file keeps its permissions, unless it must now be `private`."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    mode = 0o600 if private or path.exists() else 0o666
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists() and not private:
            draft.chmod(path.stat().st_mode & 0o7777)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def swap_in(path: Path, content: bytes) -> None:
    """Quick, for `state_folder`: whole or untouched, but a power cut may lose it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(path)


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


def state_folder() -> Path:
    """What the companion keeps on this machine. Only its owner can enter it."""
    if os.environ.get("FERNERY_CONFIG_DIR"):
        folder = config_folder() / "state"
    else:
        base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_STATE_HOME")
        folder = (Path(base) if base else Path.home() / ".local/state") / "fernery"
    if not folder.is_dir():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder


def config_folder() -> Path:
    """Where Fernery's client keeps its own settings."""
    if chosen := os.environ.get("FERNERY_CONFIG_DIR"):
        return Path(chosen)
    base = os.environ.get("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME")
    return (Path(base) if base else Path.home() / ".config") / "fernery"
