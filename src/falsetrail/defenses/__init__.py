"""All editing of documents. The benchmark measures the very code that owners ship."""

from falsetrail.defenses.protocol import Defended, Defense, Leftover, NotApplicable

__all__ = ["Defended", "Defense", "Leftover", "NotApplicable"]
