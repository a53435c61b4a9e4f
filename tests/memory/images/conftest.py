import base64

import pytest

from memory.readers import ocr
from tests.support.ingest import finish, send


@pytest.fixture(autouse=True)
def _by_text_unless_a_test_chooses_a_model(settings, hashed):
    settings.CLIP = "off"


@pytest.fixture
def encoded():
    return lambda data: base64.b64encode(data).decode()


@pytest.fixture
def add_image():
    def add(person, data, filename="image.png", **arguments):
        job = finish(person, send(person, data, filename, tool="memory_add_image", **arguments))
        assert job["status"] == "done", job["error"]
        return job["report"]["ids"][0]

    return add


@pytest.fixture
def needs_tesseract():
    if not ocr.available():
        pytest.skip("Tesseract is not installed")
