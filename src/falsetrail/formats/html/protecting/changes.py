"""What the steps of protecting one page have decided so far."""

from dataclasses import dataclass, field

from falsetrail.details import Category
from falsetrail.document import Document
from falsetrail.editing.result import Leftover
from falsetrail.markup.decoding import Edit


@dataclass
class Changes:
    document: Document
    edits: list[Edit] = field(default_factory=list)
    assets: dict[str, bytes] = field(default_factory=dict)
    left: list[Leftover] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    decoys: dict[Category, list[str]] = field(default_factory=dict)
    #: The start tags that have a cloaked value somewhere inside.
    holders: set[int] = field(default_factory=set)
    #: The page that each rerouted link leads to without scripts, by its name.
    fallbacks: dict[str, str] = field(default_factory=dict)

    def leave(self, category: Category, value: str, place: str, position: int) -> None:
        line = self.document.page.line(position)
        self.left.append(Leftover(self.document.name, category, value, place, line))
