"""The Fernery client. It speaks HTTP only."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fernery.async_client import AsyncClient
    from fernery.client import Client
    from fernery.errors import FerneryError
    from fernery.results import Result
    from fernery.running import local, local_async

__version__ = "0.1.0"
__all__ = ["AsyncClient", "Client", "FerneryError", "Result", "__version__", "local", "local_async"]

_HOMES = {
    "AsyncClient": "async_client",
    "Client": "client",
    "FerneryError": "errors",
    "Result": "results",
    "local": "running",
    "local_async": "running",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """On first use, so that a part which needs no HTTP library starts without one."""
        if name not in _HOMES:
            raise AttributeError(f"module 'fernery' has no attribute {name!r}")
        return getattr(import_module(f"fernery.{_HOMES[name]}"), name)
