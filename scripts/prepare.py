"""Makes `.venv` match a lock file: `python scripts/prepare.py requirements.txt`.

It does nothing while the lock is unchanged, and repairs an install that was interrupted.
"""

import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
UNFINISHED = VENV / ".unfinished"


def prepare(lock: Path) -> None:
    stamp = VENV / f".{lock.stem}.sha256"
    project = (ROOT / "pyproject.toml").read_bytes()
    wanted = hashlib.sha256(bytes(ROOT) + project + lock.read_bytes()).hexdigest()
    whole = PYTHON.exists() and not UNFINISHED.exists()
    if whole and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {lock.name} into {VENV}.", file=sys.stderr)
    if not (whole and _runs("-c", "import pip")) and not _create():
        sys.exit("Could not make .venv. On Debian or Ubuntu, install python3-venv.")
    UNFINISHED.touch()
    if not _install(lock):
        sys.exit("Could not install the packages; the reason is above. Run this again to retry.")
    stamp.write_text(wanted)
    UNFINISHED.unlink()


def _create() -> bool:
    base = Path(sys.executable).resolve()
    return subprocess.run([base, "-m", "venv", "--clear", VENV], stdout=sys.stderr).returncode == 0


def _install(lock: Path) -> bool:
    """With uv, for speed; or with pip, which may know of a mirror or a proxy that uv does not."""
    packages = ["--no-deps", "--requirement", str(lock), "--editable", str(ROOT)]
    pip = ["-m", "pip", "install", "--disable-pip-version-check"]
    pins = (ROOT / "requirements-dev.txt").read_text().split()
    uv = next(pin for pin in pins if pin.startswith("uv=="))
    fast = ["-m", "uv", "pip", "install", "--python", str(PYTHON)]
    if sys.dont_write_bytecode:
        # Or every process would compile every module that it imports, each time it starts.
        fast.append("--compile-bytecode")
    return (_runs(*pip, "--quiet", uv) and _runs(*fast, *packages)) or _runs(*pip, *packages)


def _runs(*arguments: str) -> bool:
    return subprocess.run([PYTHON, *arguments], stdout=sys.stderr).returncode == 0


if __name__ == "__main__":
    with Path(__file__).open() as one_at_a_time:
        fcntl.flock(one_at_a_time, fcntl.LOCK_EX)
        try:
            prepare(ROOT / sys.argv[1])
        except KeyboardInterrupt:
            sys.exit(130)
