"""The paper's defences, and the owner's protection as two more."""

from falsetrail.defenses.protocol import Defense

__all__ = ["Defense"]
