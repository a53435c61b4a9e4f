"""Finds what must not be published in a text: pure, and linear in the text's length."""

from marketplace.scan.findings import LABELS, Finding, Kind
from marketplace.scan.scanning import scan

__all__ = ["LABELS", "Finding", "Kind", "scan"]
