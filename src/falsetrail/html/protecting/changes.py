"""The edits that protect one page, and how its contacts are added to them."""

import html
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from falsetrail.document import Document
from falsetrail.html.output.words import language_of, words_for
from falsetrail.html.page import Attribute, Piece
from falsetrail.html.scripts.segments import escapes_for, escapes_of
from falsetrail.html.segments import CONTROLS, AttributeSpot, TextSpot, value_span
from falsetrail.html.tokenizer import attribute_value
from falsetrail.scan import Category, Edit, Regions, splice
from falsetrail.scan.edits import clearings
from falsetrail.scan.hits import Hit


class Occurrence(NamedTuple):
    """A value in the text that people read."""

    category: Category
    spot: TextSpot
    #: Those of its pieces that no passage takes.
    pieces: list[Piece]
    #: The link, button or summary that its first piece is in, or -1.
    control: int


class Passage(NamedTuple):
    """Hidden text with no plain text in between."""

    pieces: list[Piece]
    #: The piece in whose place scrapers read a neutral phrase.
    phrase: int
    #: Whether that is outside all links and buttons, and so can link to the text.
    is_linked: bool


class HeldAttribute(NamedTuple):
    attribute: Attribute
    #: Its value until the touch; None for a link's target, which is the fallback page until then.
    neutral: str | None
    #: False where the page keeps the new value, and the old one is for undoing alone.
    comes_back: bool = True


@dataclass
class Changes:
    document: Document
    hits: list[Hit]
    may_edit_scripts: bool = True
    #: What is cleared for good.
    edits: list[Edit] = field(default_factory=list)
    #: What is written as escapes, in scripts and their data.
    escapes: set[Edit] = field(default_factory=set)
    #: What is held until the touch: text, and attributes by their start tag.
    texts: list[Occurrence] = field(default_factory=list)
    attributes: dict[int, list[HeldAttribute]] = field(default_factory=dict)
    assets: dict[str, bytes] = field(default_factory=dict)
    #: The start tags that have held text somewhere inside.
    holders: set[int] = field(default_factory=set)
    #: The names of the held attributes that the site's styles draw with `attr()`.
    drawn: set[str] = field(default_factory=set)
    passages: list[Passage] = field(default_factory=list)
    #: The start tags whose held attributes have no contact, and so wait for no reveal control.
    at_touch: set[int] = field(default_factory=set)
    #: What would put other text in each place from which a passage is taken.
    twin: list[Edit] = field(default_factory=list)
    #: Each kind of place in which a passage stays plain, with the first position.
    plain_text: dict[str, int] = field(default_factory=dict)
    #: The page's title less its passages, where it had some.
    title: str | None = None

    @property
    def hidden_texts(self) -> list[str]:
        return [" ".join(piece.text.split()) for each in self.passages for piece in each.pieces]

    @property
    def held(self) -> list[HeldAttribute]:
        return [each for held in self.attributes.values() for each in held]

    @property
    def held_values(self) -> list[str]:
        return [" ".join(each.attribute.value.split()) for each in self.held]

    def hold(self, token: int, held: HeldAttribute) -> None:
        """Hold an attribute until the touch, or drop a repeat, which browsers ignore."""
        page, name = self.document.page, held.attribute.name
        is_alone = page.tokens[token].lower().count(name) == 1
        if is_alone or held.attribute == next(a for a in page.attributes(token) if a.name == name):
            self.attributes.setdefault(token, []).append(held)
        else:
            self.edits.append(Edit(*held.attribute.span, ""))


def take_contacts(changes: Changes, passages: Regions) -> None:
    """A value inside one of the `passages`, which are spans of the source, is drawn with it."""
    page, in_tags, in_content = changes.document.page, list[Hit](), list[Hit]()
    for hit in changes.hits:
        if (action := hit.action) == "leave":
            continue
        if isinstance(hit.spot, TextSpot):
            _hold_text(changes, hit, hit.spot, passages)
        elif action != "escape":
            (in_tags if isinstance(hit.spot, AttributeSpot) else in_content).append(hit)
        elif isinstance(hit.spot, AttributeSpot):
            changes.escapes.update(escapes_for(page.source, hit.spot.parts[0]))
    changes.escapes.update(escapes_of(changes.hits))
    in_tags.sort(key=lambda hit: hit.spot.parts)
    for (token, attribute), hits in groupby(in_tags, key=_attribute_of):
        _take_from_attribute(changes, token, attribute, list(hits))
    in_content.sort(key=lambda hit: hit.spot.parts)
    for token, hits in groupby(in_content, key=lambda hit: page.token_at(hit.spot.parts[0].start)):
        _clear_content(changes, token, hits)


def _attribute_of(hit: Hit) -> tuple[int, Attribute]:
    assert isinstance(hit.spot, AttributeSpot)
    return hit.spot.token, hit.spot.attribute


def _hold_text(changes: Changes, hit: Hit, spot: TextSpot, passages: Regions) -> None:
    pieces = [
        piece
        for piece in spot.pieces
        if not ((whole := passages.around(piece.span.start)) and piece.span.end <= whole.end)
    ]
    if pieces:
        control = changes.document.page.closest(pieces[0].token, CONTROLS)
        changes.texts.append(Occurrence(hit.category, spot, pieces, control))
        changes.holders.update(spot.around)


def _take_from_attribute(
    changes: Changes, token: int, attribute: Attribute, hits: list[Hit]
) -> None:
    page, is_held = changes.document.page, hits[0].action == "hold"
    if attribute.name == "href" and is_held:
        changes.hold(token, HeldAttribute(attribute, None))
    elif attribute.name == "href":
        changes.edits.append(Edit(*attribute.span, ""))
    elif attribute.name == "aria-label" and token in changes.holders:
        # Without the label, a screen reader speaks the content, which has the true value.
        changes.hold(token, HeldAttribute(attribute, ""))
    else:
        start, end = value_span(page, attribute)
        edits = clearings(page.source, hits, lambda each: html.escape(_words(changes, each)))
        inside = (Edit(a - start, min(b, end) - start, text) for a, b, text in edits)
        value = attribute_value(splice(page.source[start:end], inside))
        if is_held:
            changes.hold(token, HeldAttribute(attribute, value))
        else:
            changes.edits.append(Edit(*attribute.span, f'{attribute.name}="{html.escape(value)}"'))


def _clear_content(changes: Changes, token: int, hits: Iterable[Hit]) -> None:
    """Clear a comment, a title or JSON-LD."""
    page = changes.document.page

    def words(category: Category) -> str:
        text = _words(changes, category)
        return json.dumps(text)[1:-1] if page.names[token] == "script" else text

    for edit in clearings(page.source, hits, words):
        # What stood on either side of a link's target must not join into the comment's end.
        is_risky = not page.names[token] and page.source[edit.start - 1] == "-"
        changes.edits.append(edit._replace(text=edit.text or " " * is_risky))


def _words(changes: Changes, category: Category) -> str:
    return words_for(language_of(changes.document.page), {}).neutral(category)
