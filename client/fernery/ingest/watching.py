"""Looks at the inputs again whenever something in their folders changes."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from fernery.errors import FerneryError
from fernery.ingest.inputs import Survey

_QUIET_MS = 300
_LONGEST_BURST_MS = 5_000
_IDLE_MS = 1_000


def surveys(look: Callable[[], Survey], first: Survey) -> Iterator[Survey]:
    """A new survey after each burst of changes, for ever.

    Whole surveys are compared, and events only prompt them, so a moved folder, a changed
    .gitignore and an editor that saves by renaming need no handling of their own. Only the folders
    that were read are watched: an ignored one may hold more than the system can watch.
    """
    from watchfiles import watch

    latest = first
    while True:
        wanted = latest.folders | first.folders
        folders = _present(wanted)
        events = watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MS,
            debounce=_LONGEST_BURST_MS,
            rust_timeout=_IDLE_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        try:
            with closing(events), suppress(FileNotFoundError):
                # The first look finds what changed before the watch began.
                for count, changes in enumerate(events):
                    if _present(wanted) != folders:
                        break
                    if changes or not count:
                        yield (latest := look())
                        if latest.folders | first.folders != wanted:
                            break
        except OSError as error:
            raise FerneryError(
                f"The folders cannot be watched ({error}). "
                "Set WATCHFILES_FORCE_POLLING=1 to check them by the clock.",
                "bad_input",
            ) from None


def _present(folders: set[Path]) -> dict[Path, int]:
    """With their inodes, since a folder that is replaced needs watching anew."""
    present = {}
    for folder in folders:
        with suppress(OSError):
            present[folder] = folder.stat().st_ino
    return present


def is_deleted(place: str, roots: list[Path]) -> bool:
    """Not if it is only ignored now, nor if all that was named is gone, as on a disk pulled out."""
    try:
        os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return any(Path(place).is_relative_to(root) and root.is_dir() for root in roots)
    except OSError:
        pass
    return False
