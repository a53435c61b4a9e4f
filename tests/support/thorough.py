"""The longest drills, for which CI has no time."""

import os

import pytest

IS_THOROUGH = bool(os.environ.get("FERNERY_TEST_THOROUGH"))
thorough = pytest.mark.skipif(not IS_THOROUGH, reason="FERNERY_TEST_THOROUGH=1 runs it.")
