"""One thing that an owner is told, as data. The verdict is made of these."""

from dataclasses import dataclass
from typing import Literal

#: "failure": do not deploy. "unknown": a check came to no result. "warning": worth a look.
#: "limit": a scraper gets a value, as the level states. "note": always so, and changes no verdict.
Weight = Literal["failure", "unknown", "warning", "limit", "note"]


@dataclass(frozen=True)
class Finding:
    """One thing that an owner is told. The verdict is made of these.

    Example:
        >>> result = falsetrail.protect("site", "protected", verify=False)
        >>> [each.text for each in result.all_findings if each.weight == "unknown"]
        ['The copy was not verified.']
    """

    weight: Weight
    #: A word or two that stay the same across releases, by which the settings accept it.
    name: str
    #: A sentence without the file's name or any true value. Equal ones are printed once.
    text: str
    #: What to do about it, likewise. A command in it runs as written.
    remedy: str = ""
    #: The path from the site's root; "" where it is about the whole site.
    file: str = ""
    line: int | None = None
    #: The true value that it is about. The settings can accept it by this too.
    value: str = ""
    #: Particulars, which may quote the page. They are kept out of public logs, as `value` is.
    detail: str = ""
    #: The owner's reason, perhaps "", where the settings accept it. It then fails nothing.
    accepted: str | None = None

    @property
    def is_failure(self) -> bool:
        return self.weight == "failure" and self.accepted is None
