"""Whether a person would notice a defence. `verify` and the benchmark share these checks."""

from falsetrail.people.check import Check

__all__ = ["Check"]
