"""The outcome of one comparison of an original with its defended copy."""

from dataclasses import dataclass
from typing import Literal

#: The condition of a check that needs only the two files, and so is made of every one.
SOURCE = "source"


@dataclass(frozen=True)
class Check:
    """The outcome of one comparison of an original with its copy.

    Example:
        >>> falsetrail.Check.of("picture", "dark", "the footer moved").outcome
        'failed'
    """

    #: What was compared: "picture", "speech", "copy", "find", "tab order", "links", "reader view".
    name: str
    #: Under which conditions: "desktop", "dark", "scripts off".
    condition: str
    #: "unknown" where the comparison could not be made.
    outcome: Literal["passed", "failed", "unknown"]
    reason: str = ""
    #: Where in the file it failed, if that is known.
    line: int | None = None

    @classmethod
    def of(cls, name: str, condition: str, fault: str) -> "Check":
        """Passed where there is no fault."""
        return cls(name, condition, "failed" if fault else "passed", fault)


def first_difference(old: str, new: str) -> tuple[int, str]:
    """Where two texts part, and how each reads there."""
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    same = min(len(old), len(new)) if same is None else same
    before, after = (text[max(same - 15, 0) : same + 40] for text in (old, new))
    return same, f"“{before}” became “{after}”"
