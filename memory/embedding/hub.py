"""A model's original files, from Hugging Face or from a folder."""

import os
from pathlib import Path


def fetch(model: str, patterns: list[str]) -> Path:
    """The folder that holds the model, after downloading the files that match."""
    if Path(model).is_absolute():
        if not (Path(model) / "config.json").is_file():
            raise ValueError("that is not a folder with a config.json")
        return Path(model)

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=patterns))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise OSError(f"it could not be downloaded from Hugging Face ({cause})") from error
