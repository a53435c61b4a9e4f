"""Saved addresses and keys, in a file that only its owner can read."""

import json
import os
from pathlib import Path
from typing import NamedTuple, Self

from fernery.errors import NotConfigured
from fernery.files import config_folder, keep_secret

DEFAULT_URL = "http://127.0.0.1:8700"
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Profile(NamedTuple):
    url: str
    api_key: str

    def __repr__(self) -> str:
        return f"Profile(url={self.url!r})"


class Profiles:
    def __init__(self, saved: dict[str, Profile] | None = None, default: str | None = None) -> None:
        self.saved, self.default = saved or {}, default

    @classmethod
    def load(cls) -> Self:
        try:
            kept = json.loads(location().read_bytes())
            saved = {n: Profile(p["url"], p["api_key"]) for n, p in kept["profiles"].items()}
            return cls(saved, kept.get("default"))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not as it was saved"
            raise NotConfigured(f"Cannot read {location()}: {cause}. Mend or delete it.") from None

    def save(self) -> None:
        saved = {name: {"url": p.url, "api_key": p.api_key} for name, p in self.saved.items()}
        text = json.dumps({"default": self.default, "profiles": saved}, indent=2) + "\n"
        keep_secret(location(), text.encode())

    def named(self, name: str) -> Profile:
        if name not in self.saved:
            known = ", ".join(self.saved) or "none"
            raise NotConfigured(f"There is no profile named {name!r}. Those saved: {known}.")
        return self.saved[name]


def location() -> Path:
    return config_folder() / "profiles.json"


def find(name: str | None) -> Profile | None:
    """With no name, the default one, if there is one."""
    profiles = Profiles.load()
    return profiles.named(name) if name else profiles.saved.get(profiles.default or "")


def chosen(
    url: str | None, api_key: str | None, profile: str | None
) -> tuple[str | None, str | None]:
    """Arguments come first, then a named profile, the environment, and the default profile.

    A profile's key is never sent to any address but its own.
    """
    named = profile or os.environ.get("FERNERY_PROFILE")
    if not named:
        url = url or os.environ.get("FERNERY_URL")
        api_key = api_key or os.environ.get("FERNERY_API_KEY")
    if (url and api_key) or (api_key and not named) or not (saved := find(named)):
        return url, api_key
    if url and url.rstrip("/") != saved.url:
        return url, api_key
    return saved.url, api_key or saved.api_key
