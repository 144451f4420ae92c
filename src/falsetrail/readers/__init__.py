"""The ways in which scrapers turn a document into text, built on the libraries that they use."""

from falsetrail.readers.protocol import TIERS, Reader, Tier, View

__all__ = ["TIERS", "Reader", "Tier", "View"]
