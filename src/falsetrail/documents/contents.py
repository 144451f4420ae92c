"""What a PDF, Word or Markdown file says, sorted by who gets to see it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Contents:
    #: What people see: one line for each line, paragraph or cell, without our hidden additions.
    text: str
    #: Link targets, as they are written.
    links: tuple[str, ...]
    #: Metadata ("author", "title"), and what else the file holds off the page: alt text, comments.
    properties: Mapping[str, str]
    #: Our own hidden additions, which hold the decoys.
    hidden: str


def gather(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Properties by lower-case name; the values of a repeated name get a line each."""
    values: dict[str, dict[str, None]] = {}
    for name, value in pairs:
        if value.strip():
            values.setdefault(name.lower(), {})[value.strip()] = None
    return {name: "\n".join(found) for name, found in values.items()}
