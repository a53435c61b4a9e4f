"""Any `transformers` model, run by PyTorch, on a GPU if there is one."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from memory.embedding import hub, store
from memory.embedding.batching import Batcher
from memory.embedding.lazy import unavailable
from memory.embedding.local import Encoder, States
from memory.embedding.tokens import tokenizer_splitter
from memory.embedding.usage import CONFIG_FILES, read_usage

_GPU_BATCH_TOKENS = 8192
_FILES = [*CONFIG_FILES, "*token*.json", "vocab.*", "merges.txt", "*.model", "model*.safetensors*"]


def prepare(model: str, model_dir: Path) -> Path:
    """The model's folder, downloaded if need be. Raises `ModelUnavailable`."""
    name = f"torch:{model}"
    if find_spec("torch") is None:
        raise unavailable(name, "PyTorch is not installed; install Fernery's torch extra")
    # The link marks a whole download, and holds the model at that revision.
    link = store.place("torch", model, model_dir)
    try:
        if not link.is_dir():
            folder = _download(model)
            model_dir.mkdir(parents=True, exist_ok=True)
            if not link.exists():  # It dangles once Hugging Face's cache is cleared.
                link.unlink(missing_ok=True)
            with suppress(FileExistsError):
                link.symlink_to(folder.absolute())
    except (OSError, ValueError) as error:
        raise unavailable(name, error) from error
    return link


def _download(model: str) -> Path:
    folder = hub.fetch(model, _FILES)
    if any(folder.glob("model*.safetensors")):
        return folder
    return hub.fetch(model, [*_FILES, "pytorch_model*.bin*"])


def load_encoder(model: str, model_dir: Path) -> Encoder:
    folder = prepare(model, model_dir)
    usage = read_usage(model, folder)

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

    batcher = Batcher() if device.type == "cpu" else Batcher(_GPU_BATCH_TOKENS)
    return Encoder(tokenizer_splitter(tokenizer.backend_tokenizer), forward, usage, batcher)
