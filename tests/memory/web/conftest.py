import pytest

from memory.web.obtaining import obtain


@pytest.fixture
def get(tmp_path):
    def get(url=None, *, search=None, tick=lambda: None, **options):
        return obtain(url=url, search=search, folder=tmp_path, tick=tick, **options)

    return get
