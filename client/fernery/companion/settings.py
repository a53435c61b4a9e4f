"""The one file in which each part is switched on or off."""

from pathlib import Path
from typing import Any, NamedTuple

from fernery.errors import NotConfigured
from fernery.files import config_folder

_MOST_TOKENS = 2_500
"""Claude Code moves a hook's context into a file when it is longer."""


class Settings(NamedTuple):
    enabled: bool = True
    context: bool = True
    brevity: bool = False
    nudge: bool = True
    lessons: bool = True
    work_notes: bool = True
    playbooks: bool = True
    snapshots: bool = True
    anchors: bool = True
    compress: bool = True
    compress_failures: bool = True
    repeats: bool = True
    prune: bool = True
    graph: bool = True
    hints: bool = True
    subagents: bool = True
    feed: bool = True
    upload_output: bool = False
    start_tokens: int = 1_200
    prompt_tokens: int = 600
    ignore: tuple[str, ...] = ()
    boosts: dict[str, float] = {}

    def ignores(self, folder: str) -> bool:
        ignored = (Path(each).expanduser().resolve() for each in self.ignore)
        return any(Path(folder).resolve().is_relative_to(each) for each in ignored)


def location() -> Path:
    return config_folder() / "companion.toml"


def load() -> Settings:
    """A faulty file is refused whole, since it may be switching something off."""
    try:
        data = location().read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except OSError as error:
        raise NotConfigured(f"Cannot read {location()}: {error.strerror}.") from None
    import tomllib

    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        given = tomllib.loads("\n".join(text.splitlines()))
        return Settings(**{name: _checked(name, value) for name, value in given.items()})
    except (ValueError, RecursionError) as error:
        cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else error
        raise NotConfigured(f"Cannot use {location()}: {cause}.") from None


def _checked(name: str, value: Any) -> Any:
    if name not in Settings._fields:
        raise ValueError(f"{name[:60]!r} is none of {', '.join(Settings._fields)}")
    if name == "ignore":
        is_right = isinstance(value, list) and all(isinstance(each, str) for each in value)
        wanted, value = "a list of folders", tuple(value) if is_right else ()
    elif name == "boosts":
        numbers = value.values() if isinstance(value, dict) else [None]
        is_right = all(isinstance(each, int | float) and -10 <= each <= 10 for each in numbers)
        wanted = "a table of numbers from -10 to 10"
    elif name.endswith("_tokens"):
        is_right = type(value) is int and 0 <= value <= _MOST_TOKENS
        wanted = f"a whole number from 0 to {_MOST_TOKENS}"
    else:
        is_right, wanted = isinstance(value, bool), "true or false"
    if not is_right:
        raise ValueError(f"{name} must be {wanted}")
    return value
