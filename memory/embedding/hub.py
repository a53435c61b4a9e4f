"""A model's original files, from Hugging Face or from a folder."""

import os
import sys
from pathlib import Path
from typing import Any

_LOG_PROGRESS_SECONDS = 3


def located(model: str) -> str:
    """A hub name as it is; a folder as an absolute path."""
    is_folder = model.startswith(("/", "./", "../", "~/"))
    return str(Path(model).expanduser().absolute()) if is_folder else model


def fetch(model: str, patterns: list[str]) -> Path:
    """The folder that holds the model, after downloading the files that match."""
    if Path(model).is_absolute():
        if not (Path(model) / "config.json").is_file():
            raise ValueError("that is not a folder with a config.json")
        return Path(model)

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=patterns, tqdm_class=_progress()))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise OSError(f"it could not be downloaded from Hugging Face ({cause})") from error


def _progress() -> Any:
    """The hub's own bars count bytes only on a terminal, which leaves a log silent for minutes."""
    from tqdm import tqdm

    if sys.stderr.isatty():
        return None

    class LoggedBar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            seconds = _LOG_PROGRESS_SECONDS
            quiet = options.get("unit") != "B"
            options |= {"disable": quiet, "delay": seconds, "mininterval": seconds}
            super().__init__(*args, **options)

        def display(self, *_: Any, **__: Any) -> None:
            if self.n and self.desc.startswith("Download"):
                print(f"Downloaded {self.n / 1e6:.0f} MB", file=sys.stderr)

        def close(self) -> None:
            self.disable = True

    return LoggedBar
