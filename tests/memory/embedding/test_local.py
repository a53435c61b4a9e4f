"""What holds for every embedder that runs in this process, and what each one adds."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from memory.embedding import load_embedder, store
from memory.embedding.batching import Batcher
from memory.embedding.tokens import sentencepiece_splitter, tokenizer_splitter

FACTS = ["The ferry leaves at 07:10", "Ines keeps bees on the roof", "The kiln fires on Mondays"]


@pytest.fixture(scope="module", params=["default", "e5", "hash"])
def embedder(request, model_dir):
    if request.param == "hash":
        return load_embedder("hash", model_dir=model_dir)
    return request.getfixturevalue(f"{request.param}_embedder")


def nearest(embedder, question, texts):
    [asked] = embedder.embed([question], query=True)
    return texts[np.argmax([each.vector @ asked.vector for each in embedder.embed(texts)])]


def test_a_question_is_nearest_to_its_answer(embedder):
    assert nearest(embedder, "Who is keeping bees?", FACTS) == FACTS[1]


def test_no_texts_give_no_embeddings(embedder):
    assert embedder.embed([]) == []


@settings(derandomize=True, deadline=None, max_examples=30)
@given(text=st.text(max_size=40), query=st.booleans())
@example(text="", query=True)
@example(text=" \n", query=False)
@example(text="a\ud800b\x00 ㍿ [SEP] </s> ", query=False)
def test_any_text_gives_a_unit_vector_and_ordered_offsets_inside_it(embedder, text, query):
    [embedding] = embedder.embed([text], query=query)
    starts, ends = embedding.offsets.T
    assert embedding.vector.dtype == embedding.tokens.dtype == np.float32
    assert np.linalg.norm(embedding.vector) == pytest.approx(1, abs=1e-5)
    assert embedding.tokens.shape == (len(starts), len(embedding.vector))
    assert ((starts >= 0) & (starts < ends) & (ends <= len(text))).all()
    assert (np.diff(starts) >= 0).all()


@pytest.mark.parametrize("query", [False, True])
def test_offsets_count_characters_of_the_text_as_given(embedder, query):
    text = "  😀 👩‍🔧 boat cafe\u0301 ﬁne  图书馆 𠮷 house"
    [embedding] = embedder.embed([text], query=query)
    pieces = [text[start:end] for start, end in embedding.offsets]
    assert pieces[0] == "😀"
    assert "boat" in pieces
    assert "图书馆" in "".join(pieces)
    assert pieces[-1] == "house"


def test_a_vector_does_not_depend_on_the_rest_of_its_batch(embedder):
    texts = [" ".join(FACTS[: 1 + i % 3]) + f" in room {i}" for i in range(30)]
    together = embedder.embed(texts)
    for i in (0, 13, 29):
        [alone] = embedder.embed([texts[i]])
        assert alone.vector @ together[i].vector > 0.998
        assert np.array_equal(alone.offsets, together[i].offsets)


def test_a_text_longer_than_the_model_reads_is_not_cut(embedder):
    start = "The garden is quiet today. " * 90
    fuse, bees = embedder.embed([start + "A spare fuse is in the drawer", start + FACTS[1]])
    [word] = embedder.embed(["spare fuse"], query=True)
    assert fuse.offsets[-1, 1] == len(start + "A spare fuse is in the drawer")
    assert fuse.vector @ word.vector > bees.vector @ word.vector


def test_threads_share_one_embedder(embedder):
    expected = [embedder.embed([text])[0].vector for text in FACTS]
    with ThreadPoolExecutor(6) as pool:
        vectors = list(pool.map(lambda text: embedder.embed([text])[0].vector, FACTS * 4))
    assert np.array_equal(vectors, expected * 4)


@pytest.mark.parametrize("question", ["Wann fährt das Schiff ab?", "渡轮几点出发？"])
def test_the_default_finds_an_answer_in_another_language(default_embedder, question):
    assert nearest(default_embedder, question, FACTS) == FACTS[0]


def test_the_default_splits_text_as_its_own_tokenizer_does(default_embedder, model_dir):
    folder = store.converted(default_embedder.name.removeprefix("int8:"), model_dir)
    ours = sentencepiece_splitter(folder / store.PIECES_FILE)
    theirs = tokenizer_splitter(Tokenizer.from_file(str(folder / store.TOKENIZER_FILE)))
    for text in [*FACTS, "Größe: 3½ m²", "会議は金曜日です", "สวัสดีครับ", "안녕 x_y=f(1)\r\nשלום"]:
        assert ours(text)[0] == theirs(text)[0]


def test_e5_reads_a_question_differently_from_a_passage(e5_embedder):
    [query], [passage] = (e5_embedder.embed(FACTS[:1], query=query) for query in (True, False))
    assert query.vector @ passage.vector < 0.99
    assert np.array_equal(query.offsets, passage.offsets)


def test_the_signs_of_unrelated_e5_tokens_agree_by_chance_alone(e5_embedder):
    ferry, bees = (np.sign(each.tokens) for each in e5_embedder.embed(FACTS[:2]))
    assert (ferry[:, None] == bees).mean() == pytest.approx(0.5, abs=0.05)


def test_a_forked_process_loads_its_own_model_and_can_exit(e5_embedder, model_dir):
    script = """
import os, pathlib, signal, sys
from memory.embedding import load_embedder
embedder = load_embedder(sys.argv[1], model_dir=pathlib.Path(sys.argv[2]))
[before] = embedder.embed(["a boat"])
if os.fork() == 0:
    signal.alarm(60)
    sys.exit(7 if (embedder.embed(["a boat"])[0].vector == before.vector).all() else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    command = [sys.executable, "-c", script, e5_embedder.name, model_dir]
    assert subprocess.check_output(command, text=True) == "7\n"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=1, max_size=30)), st.integers(1, 2))
def test_batches_keep_within_their_size_and_results_keep_their_order(rows, workers):
    def run(batch):
        assert len(batch) == 1 or len(batch) * max(map(len, batch)) <= 20
        return [row.upper() for row in batch]

    assert Batcher(20, workers).map(run, rows) == [row.upper() for row in rows]
