"""The Fernery client. It speaks HTTP only."""

from fernery.client import Client, Result
from fernery.errors import FerneryError

__version__ = "0.1.0"
__all__ = ["Client", "FerneryError", "Result", "__version__"]
