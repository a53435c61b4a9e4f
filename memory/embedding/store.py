"""The folder of converted models. A model's folder is there whole, or not at all."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from memory.embedding.lazy import unavailable

USAGE_FILE = "usage.json"
HEAD_FILE = "head.npz"
TOKENIZER_FILE = "tokenizer.json"
PIECES_FILE = "sentencepiece.model"

_LAYOUT = 2
"""Raise this when the converter's output changes, and models are converted again."""


def place(kind: str, model: str, model_dir: Path) -> Path:
    digest = hashlib.sha256(f"{_LAYOUT}:{model}".encode()).hexdigest()[:12]
    label = re.sub(r"[^\w.-]", "-", Path(model).name, flags=re.ASCII)[:80]
    return model_dir / f"{label}-{kind}-{digest}"


def converted(model: str, model_dir: Path, *, converter: str = "convert") -> Path:
    """The model's folder, made first if need be. Raises `ModelUnavailable`."""
    folder = place("int8", model, model_dir)
    if not os.path.isdir(folder):  # noqa: PTH112 (unlike Path's, it is False when unreadable)
        _convert_in_child(converter, model, folder)
    return folder


def run_converter(install: Callable[[str, Path], None], model: str, folder: str) -> int:
    """The whole of a converter's program. `install` fills the empty folder that it is given."""
    # CTranslate2's specs import torch wherever they find it, and have no need of it here.
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        _install_once(install, model, Path(folder))
    except KeyboardInterrupt:
        print("its download was interrupted")
    except KeyError as error:
        print(f"its files lack {error}")
    except Exception as error:
        print(error)
    else:
        return 0
    return 1


def _install_once(install: Callable[[str, Path], None], model: str, folder: Path) -> None:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            return
        print(f"Fetching {model} (first use only)", file=sys.stderr)
        draft = Path(f"{folder}.partial")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            install(model, draft)
            for path in draft.iterdir():
                with path.open("rb") as file:
                    os.fsync(file.fileno())
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _convert_in_child(converter: str, model: str, folder: Path) -> None:
    # Converting takes several times the memory of running, and a process would keep much of it.
    child = subprocess.run(
        [sys.executable, "-P", "-m", f"memory.embedding.{converter}", model, str(folder)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if child.returncode:
        cause = child.stdout.strip() or f"its conversion ended with status {child.returncode}"
        raise unavailable(f"int8:{model}", cause)
