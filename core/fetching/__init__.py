"""Requests made on a user's behalf, which reach only public addresses and allowed hosts."""

from core.fetching.addresses import Refused
from core.fetching.fetcher import Fetcher, check_url, status_error, without_credentials

__all__ = ["Fetcher", "Refused", "check_url", "status_error", "without_credentials"]
