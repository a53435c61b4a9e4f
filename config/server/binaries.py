"""Installs PostgreSQL, pgvector and Valkey from conda-forge, once for each user."""

import asyncio
import os
import shutil
from pathlib import Path

import platformdirs

from config import environment
from config.server.console import StartError, one_line, say
from config.server.locks import Lock

POSTGRES_MAJOR = "18"
PACKAGES = [f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8", "valkey-server >=8"]
# Root's own cache lies in a home that the account running the services cannot enter.
ROOT_CACHE = Path("/var/cache/fernery")


def location() -> Path:
    cache = ROOT_CACHE if os.geteuid() == 0 else platformdirs.user_cache_path("fernery")
    return environment.path("PROGRAM_DIR", cache / "programs") / f"postgres-{POSTGRES_MAJOR}"


def binary(name: str) -> Path:
    """The path of one of the programs. All are installed first, if need be."""
    prefix = location()
    file, finished = prefix / "bin" / name, prefix / ".finished"
    if finished.exists() and file.exists():
        return file
    umask = os.umask(0o022)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with Lock(prefix.with_suffix(".lock")) as lock:
            lock.acquire()
            if not (finished.exists() and file.exists()):
                _install(prefix)
                finished.touch()
    except OSError as error:
        raise StartError(
            f"Cannot install programs in {prefix.parent}: {error.strerror}. "
            "Set FERNERY_PROGRAM_DIR to a folder you can write."
        ) from None
    finally:
        os.umask(umask)
    return file


def _install(prefix: Path) -> None:
    # Packages have their prefix written into them, so they cannot be staged elsewhere and moved.
    # An interrupted install is cleared, and the downloads it finished are used again.
    shutil.rmtree(prefix, ignore_errors=True)
    downloads = prefix.with_suffix(".downloads")
    say(f"Installing PostgreSQL, pgvector and Valkey from conda-forge in {prefix} (once).")
    try:
        asyncio.run(_download_and_link(prefix, downloads))
    except Exception as error:  # rattler's errors share no base class
        shutil.rmtree(downloads, ignore_errors=True)
        raise StartError(
            f"Could not install PostgreSQL and Valkey: {one_line(error)}. Check the network, "
            "or set FERNERY_DATABASE_URL and FERNERY_REDIS_URL to use your own."
        ) from None
    shutil.rmtree(downloads, ignore_errors=True)


async def _download_and_link(prefix: Path, downloads: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=downloads / "index", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(package.size or 0 for package in packages) / 1e6
    say(f"Downloading {len(packages)} packages, {megabytes:.0f} MB.")
    await rattler.install(packages, prefix, cache_dir=downloads / "packages", show_progress=True)
