import json
import struct

import numpy as np
from safetensors.numpy import load_file

from memory.embedding import load_embedder


def test_weights_in_bfloat16_give_nearly_the_same_vectors(tiny_model, tmp_path):
    whole, halved = tiny_model("whole"), tiny_model("halved")
    header, data = {}, b""
    for name, values in load_file(halved / "model.safetensors").items():
        upper = (values.astype(np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
        span = [len(data), len(data) + len(upper)]
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": span}
        data += upper
    head = json.dumps(header).encode()
    (halved / "model.safetensors").write_bytes(struct.pack("<Q", len(head)) + head + data)

    first, second = (
        load_embedder(str(folder), model_dir=tmp_path / "models").embed(["a b c"])[0].vector
        for folder in (whole, halved)
    )
    assert first @ second > 0.99
