"""Keeps the tests away from the user's own settings and data.

pytest loads this with `-p`, because Django's settings are read before any conftest.py.
"""

import atexit
import os
import shutil
import tempfile

# The two folders hold only downloads, which are slow to repeat.
_KEPT = ("FERNERY_TEST_", "FERNERY_MODEL_DIR", "FERNERY_PROGRAM_DIR")

for _name in list(os.environ):
    if _name.startswith("FERNERY_") and not _name.startswith(_KEPT):
        del os.environ[_name]

for _name in ("DATABASE_URL", "REDIS_URL"):
    if _url := os.environ.get(f"FERNERY_TEST_{_name}"):
        os.environ[f"FERNERY_{_name}"] = _url

os.environ["FERNERY_DATA_DIR"] = tempfile.mkdtemp(prefix="fernery-test-")
os.environ["FERNERY_CONFIG_DIR"] = os.environ["FERNERY_DATA_DIR"] + "/client"
os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": os.environ["FERNERY_DATA_DIR"] + "/mem0"}
os.environ |= {"LANGSMITH_TRACING": "false", "DO_NOT_TRACK": "1"}
os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
atexit.register(shutil.rmtree, os.environ["FERNERY_DATA_DIR"], ignore_errors=True)
