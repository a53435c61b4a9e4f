"""Any `transformers` model, run by PyTorch, on a GPU if there is one."""

from importlib.util import find_spec
from pathlib import Path

from memory.embedding import hub
from memory.embedding.lazy import unavailable
from memory.embedding.local import BATCH_TOKENS, Encoder, States
from memory.embedding.usage import CONFIG_FILES, read_usage

_GPU_BATCH_TOKENS = 8192
_FILES = [*CONFIG_FILES, "*token*.json", "vocab.*", "merges.txt", "*.model", "model*.safetensors*"]


def prepare(model: str) -> Path:
    """The model's folder, downloaded if need be. Raises `ModelUnavailable`."""
    name = f"torch:{model}"
    if find_spec("torch") is None:
        raise unavailable(name, "PyTorch is not installed; run pip install 'fernery[torch]'")
    try:
        folder = hub.fetch(model, _FILES)
        if not any(folder.glob("model*.safetensors")):
            folder = hub.fetch(model, [*_FILES, "pytorch_model*.bin*"])
    except (OSError, ValueError) as error:
        raise unavailable(name, error) from error
    return folder


def load_encoder(model: str) -> Encoder:
    folder = prepare(model)

    import torch
    from transformers import AutoModel, AutoTokenizer

    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    network = AutoModel.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    network.to(device).eval()
    pad = tokenizer.pad_token_id or 0

    def forward(rows: list[list[int]]) -> States:
        width = max(map(len, rows))
        ids = [row + [pad] * (width - len(row)) for row in rows]
        mask = [[1] * len(row) + [0] * (width - len(row)) for row in rows]
        with torch.inference_mode():
            output = network(
                input_ids=torch.tensor(ids, device=device),
                attention_mask=torch.tensor(mask, device=device),
            )
        return output.last_hidden_state.cpu().numpy()

    batch_tokens = BATCH_TOKENS if device.type == "cpu" else _GPU_BATCH_TOKENS
    return Encoder(tokenizer.backend_tokenizer, forward, read_usage(model, folder), batch_tokens)
