"""Makes mem0's own virtual environment, once: it needs torch, and Fernery must not."""

import asyncio
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path
from rattler import Client, Gateway
from rattler.package_streaming import download_and_extract

from benchmarks.errors import BenchmarkError
from benchmarks.progress import say

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REQUIREMENTS = (
    "mem0ai==2.2.1",
    "qdrant-client==1.21.0",
    "torch==2.13.0",
    "transformers==5.27.1",
    "sentence-transformers==6.3.0",
    "fastembed==0.10.0",
    "spacy==3.8.21",
)
# spaCy's makers do not publish their models on PyPI.
SPACY_MODEL = "spacy-model-en_core_web_sm ==3.8.0"
NO_TELEMETRY = {"MEM0_TELEMETRY": "False", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
_FETCH_EMBEDDER = "import sys, sentence_transformers as s; s.SentenceTransformer(sys.argv[1])"


def ensure_python() -> Path:
    """The environment's interpreter, with every model already on disk."""
    pins = repr((REQUIREMENTS, SPACY_MODEL, EMBEDDER, sys.version_info[:2]))
    digest = hashlib.sha256(pins.encode()).hexdigest()[:12]
    folder = user_cache_path("fernery-benchmarks") / f"mem0-{digest}"
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        say(f"Installing mem0 in {folder}; this happens once.")
        _run(sys.executable, "-m", "venv", "--clear", folder)
        _run(python, "-m", "pip", "install", *REQUIREMENTS)
        _run(python, "-c", _FETCH_EMBEDDER, EMBEDDER)
        ready.touch()
    packages = next(folder.glob("lib/python*/site-packages"))
    if not (packages / "en_core_web_sm").exists():
        try:
            asyncio.run(_install_spacy_model(packages))
        except Exception as error:  # rattler's errors share no base class.
            say(f"mem0 runs without spaCy, whose model could not be fetched: {error}")
    return python


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, env=os.environ | NO_TELEMETRY, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(f"Installing mem0 failed:\n{done.stderr[-2000:]}")


async def _install_spacy_model(packages: Path) -> None:
    found = await Gateway().query(["conda-forge"], ["noarch"], [SPACY_MODEL], recursive=False)
    record = next(record for records in found for record in records)
    with tempfile.TemporaryDirectory() as unpacked:
        await download_and_extract(Client(), record.url, Path(unpacked), record.sha256)
        shutil.copytree(Path(unpacked, "site-packages"), packages, dirs_exist_ok=True)
