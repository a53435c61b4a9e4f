"""The folder of converted models. A model's folder is there whole, or not at all."""

import hashlib
import os
import re
import subprocess
import sys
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


def converted(model: str, model_dir: Path) -> Path:
    """The model's folder, made first if need be. Raises `ModelUnavailable`."""
    folder = place("int8", model, model_dir)
    if not os.path.isdir(folder):  # noqa: PTH112 (unlike Path's, it is False when unreadable)
        _convert_in_child(model, folder)
    return folder


def _convert_in_child(model: str, folder: Path) -> None:
    # Converting takes several times the memory of running, and a process would keep much of it.
    child = subprocess.run(
        [sys.executable, "-P", "-m", "memory.embedding.convert", model, str(folder)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if child.returncode:
        cause = child.stdout.strip() or f"its conversion ended with status {child.returncode}"
        raise unavailable(f"int8:{model}", cause)
