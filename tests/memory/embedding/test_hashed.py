import os
import subprocess
import sys

import numpy as np

from memory.embedding.hashed import HashEmbedder


def cosine(first, second):
    a, b = HashEmbedder(384).embed([first, second])
    return a.vector @ b.vector


def test_another_process_gives_the_same_vector():
    script = """
from memory.embedding.hashed import HashEmbedder
print(HashEmbedder(100).embed(["Zoë 开会"])[0].vector.tobytes().hex())
"""
    env = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    vector = np.frombuffer(bytes.fromhex(printed), np.float32)
    assert len(vector) == 100
    assert np.array_equal(vector, HashEmbedder(100).embed(["Zoë 开会"])[0].vector)


def test_words_are_as_near_as_their_spelling():
    assert cosine("STRASSE café", "straße cafe\u0301") > 0.999
    assert cosine("bookings", "booking") > 0.6
    assert abs(cosine("bookings", "kayak")) < 0.2


def test_a_token_is_a_word_or_a_character_of_a_script_without_spaces():
    text = "नमस्ते, Room12开会!"
    [embedding] = HashEmbedder(64).embed([text])
    assert [text[start:end] for start, end in embedding.offsets] == ["नमस्ते", "Room12", "开", "会"]
