"""The outcome of one comparison of an original with its defended copy."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    #: What was compared: "picture", "speech", "copy", "find", "tab order", "links", "reader view".
    name: str
    #: Under which conditions: "desktop", "dark", "scripts off".
    condition: str
    #: "unknown" where the comparison could not be made.
    outcome: Literal["passed", "failed", "unknown"]
    reason: str = ""

    @classmethod
    def of(cls, name: str, condition: str, fault: str) -> "Check":
        """Passed where there is no fault."""
        return cls(name, condition, "failed" if fault else "passed", fault)
