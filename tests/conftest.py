from pathlib import Path

from hypothesis import settings

pytest_plugins = [
    f"tests.support.{module.stem}"
    for module in sorted(Path(__file__).with_name("support").glob("[a-z]*.py"))
]

settings.register_profile("fernery", derandomize=True, deadline=None, database=None)
settings.load_profile("fernery")
