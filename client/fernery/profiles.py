"""Saved addresses and keys, in a file that only its owner can read."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from fernery.errors import NotConfigured
from fernery.files import config_folder, keep_secret


@dataclass(frozen=True, slots=True)
class Profile:
    url: str
    api_key: str = field(repr=False)


@dataclass(slots=True)
class Profiles:
    saved: dict[str, Profile] = field(default_factory=dict)
    default: str | None = None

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
