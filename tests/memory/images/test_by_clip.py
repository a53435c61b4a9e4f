"""A tiny random CLIP shows that the path works; a real SigLIP, that it sees."""

import io
import string

import pytest
from PIL import Image, ImageDraw

from memory.images import finding
from memory.images.indexing import index_images, request_missing
from memory.models import Chore, ImageVector
from tests.support.media import picture

torch = pytest.importorskip("torch", reason="the torch extra is not installed")
transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="session")
def tiny_clip_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clip")
    letters = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    tokens = [*letters, "<|startoftext|>", "<|endoftext|>"]
    tower = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    tower |= {"num_hidden_layers": 1}
    text = {"vocab_size": len(tokens), "bos_token_id": 52, "eos_token_id": 53}
    torch.manual_seed(0)
    config = transformers.CLIPConfig(
        text_config=tower | text, vision_config=tower, projection_dim=64
    )
    transformers.CLIPModel(config).save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    tokenizer = transformers.CLIPTokenizer(vocab=vocabulary, merges=[])
    transformers.CLIPProcessor(transformers.CLIPImageProcessorPil(), tokenizer).save_pretrained(
        folder
    )
    return folder


@pytest.fixture
def tiny_clip(settings, tiny_clip_folder, tmp_path):
    settings.CLIP, settings.MODEL_DIR = str(tiny_clip_folder), tmp_path


@pytest.fixture
def attach(encoded):
    def attach(person, data, text, **fields):
        attachments = [{"data": encoded(data), "filename": "a.png"}]
        return person.call("memory_add", text=text, attachments=attachments, **fields)["id"]

    return attach


def index():
    for chore in Chore.objects.filter(kind=Chore.Kind.IMAGES):
        list(index_images(chore.space_id))
        chore.delete()


def found(person, **arguments):
    reply = person.call("memory_recall_image", **arguments)
    assert (reply["method"], reply["warnings"]) == ("clip", [])
    return [hit["id"] for hit in reply["hits"]]


@pytest.mark.parametrize("compared", [1, 5000])
def test_an_example_finds_its_like(owner, tiny_clip, attach, encoded, monkeypatch, compared):
    monkeypatch.setattr(finding, "COMPARED", compared)
    ids = {colour: attach(owner, picture(colour), colour) for colour in ("red", "green", "blue")}
    index()

    for colour, uid in ids.items():
        assert found(owner, data=encoded(picture(colour, kind="JPEG")), k=1) == [uid]


def test_words_lift_an_image_and_clip_supplies_the_rest(owner, tiny_clip, attach):
    attach(owner, picture("red"), "Poppies in June")
    boat = attach(owner, picture("blue"), "A boat at anchor")
    index()

    first, _ = found(owner, query="boat at anchor " * 40)

    assert first == boat


def test_clip_keeps_to_what_the_caller_may_see(owner, outsider, tiny_clip, attach, encoded):
    red = picture("red")
    home = attach(owner, red, "Door", collection="home")
    attach(owner, red, "Gate", collection="work")
    owner.call("memory_dismiss", id=attach(owner, red, "Roof", collection="home"))
    index()

    assert found(owner, data=encoded(red), collection="home") == [home]
    assert found(outsider, query="door") == []
    assert ImageVector.objects.count() == 1


def test_earlier_images_are_caught_up_on_once(owner, attach, request):
    attach(owner, picture("red", size=(1, 1)), "A dot")
    attach(owner, picture("blue")[:200], "A damaged one")
    request.getfixturevalue("tiny_clip")

    request_missing()
    assert "wait for CLIP" in owner.call("memory_recall_image", query="dot")["warnings"][0]
    index()
    request_missing()

    assert sorted(len(each.vector) for each in ImageVector.objects.all()) == [0, 64]
    assert len(found(owner, query="something else")) == 1


def drawn(shape, colour):
    image = Image.new("RGB", (300, 300), "white")
    getattr(ImageDraw.Draw(image), shape)((60, 60, 240, 240), fill=colour)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_a_real_model_finds_images_by_what_they_show(owner, attach, settings):
    settings.CLIP = "google/siglip-base-patch16-224"
    ids = {
        f"a {colour} {name}": attach(owner, drawn(shape, colour), f"IMG {len(shape + colour)}")
        for name, shape in (("circle", "ellipse"), ("square", "rectangle"))
        for colour in ("red", "blue")
    }
    index()

    assert {query: found(owner, query=query)[0] for query in ids} == ids
