"""Images and texts as vectors of one space, by CLIP or SigLIP on PyTorch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from memory.embedding import hub, pytorch
from memory.embedding.lazy import Lazy
from memory.embedding.vectors import unit, well_formed

_PROCESSOR_FILES = "*processor_config.json"


class _Loaded(NamedTuple):
    network: Any
    processor: Any


class Clip:
    """Nothing is fetched or loaded before its first use, which may raise `ModelUnavailable`."""

    def __init__(self, model: str, model_dir: Path) -> None:
        self.name = hub.located(model)
        self._loaded = Lazy(self.name, lambda: _load(self.name, model_dir))

    def embed_images(self, images: Sequence[Image]) -> list[np.ndarray]:
        network, processor = self._loaded.get()
        # The processor keeps the middle square, but first enlarges a thin strip without bound.
        inputs = processor.image_processor(list(map(_no_strip, images)), return_tensors="pt")
        return _vectors(network.get_image_features, inputs.to(network.device))

    def embed_text(self, text: str) -> np.ndarray:
        network, processor = self._loaded.get()
        # SigLIP was trained on padded text, and CLIP ignores what follows the end.
        inputs = processor.tokenizer(
            [well_formed(text)],
            padding="max_length",
            truncation=True,
            max_length=network.config.text_config.max_position_embeddings,
            return_tensors="pt",
        )
        return _vectors(network.get_text_features, inputs.to(network.device))[0]


def _load(model: str, model_dir: Path) -> _Loaded:
    folder = pytorch.prepare(model, model_dir)
    if not any(folder.glob(_PROCESSOR_FILES)):
        hub.fetch(model, [_PROCESSOR_FILES])

    import torch
    from transformers import AutoModel, AutoProcessor

    network = AutoModel.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)
    if not hasattr(network, "get_image_features") or not hasattr(network, "get_text_features"):
        raise ValueError("it does not embed both images and text, as CLIP does")
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False)
    return _Loaded(network.to(device).eval(), processor)


def _no_strip(image: Image) -> Image:
    longest = 8 * min(image.size)
    return image.resize((min(image.width, longest), min(image.height, longest)))


def _vectors(features: Any, inputs: Any) -> list[np.ndarray]:
    import torch

    with torch.inference_mode():
        return [unit(row) for row in features(**inputs).pooler_output.cpu().numpy()]
