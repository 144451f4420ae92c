"""The twin test: a page has no trace of its values if other values give the same page.

It needs no model, and bounds them all. It cannot see a spelling that we failed to locate, which is
the same in both twins, so the search for the value itself stays beside it.
"""

import base64
import codecs
import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from falsetrail.document import Document, once_per_document
from falsetrail.html import versions
from falsetrail.html.output import markup
from falsetrail.html.page import Page
from falsetrail.html.protecting.changes import Occurrence
from falsetrail.html.protecting.steps import choose, protect_page, replayed
from falsetrail.html.scripts.files import without_hashes
from falsetrail.html.scripts.live_shield import without_includes
from falsetrail.html.scripts.of_page import escaped_in
from falsetrail.html.segments import BREAKING, TextSpot
from falsetrail.plan import Plan, Rules
from falsetrail.reading import Check, holds_pieces
from falsetrail.scan import Category, Details, Edit, Regions, Span, contacts_of, splice
from falsetrail.scan.known import locate_all
from falsetrail.scan.layers import spell_out, undo_escapes

NAME, CONDITION = "twin test", "source"
#: An escape is a trace, so a page with a value in its scripts can pass only this lesser test.
NAME_BESIDE_ESCAPES = "twin test outside scripts"
#: Each is longer than a value that people type, so that a length shows too. Values that are split
#: by tags are split at these words, or else between characters.
_TWINS: dict[Category, tuple[str, ...]] = {
    "email": ("the.twin.of.a.protected.value", "@", "another-length-altogether", ".", "example"),
    "phone": ("+49", "30", "23125", "999", "111"),
    "address": ("48213", "Twin", "Hollow", "Crossing", "Road,", "Nether", "Velmorthorpe"),
}


def twin_of(
    document: Document, details: Details, rules: Rules | None = None
) -> tuple[Document, Details]:
    """The page with another value in each place that `protect` edits, and those values."""
    hide = contacts_of(details)
    return _twin(document, Plan(hide, {}, "", "invisible", 0, rules=rules or Rules()))


def same_but_for_names(first: Document, second: Document) -> bool:
    """Whether two protected pages, and their fallback pages, differ in our files' names alone."""
    (page, *ways), (other, *other_ways) = map(_html_of, (first, second))
    # A fallback page that several pages share has only the lines that they all give it.
    lines = {line for way in other_ways for line in way.split("\n")}
    has_same_lines = all(lines.issuperset(way.split("\n")) for way in ways)
    return page == other and len(ways) == len(other_ways) and has_same_lines


@once_per_document
def protect_again(
    protected: Document, original: Document, details: Details, rules: Rules
) -> Document:
    """What `protect` writes for the original, with the options that the copy records."""
    original = versions.plain(original)
    plan = replayed(versions.options_of(protected), original, details, rules)
    return protect_page(original, plan).document


def twin_test(original: Document, protected: Document, details: Details, rules: Rules) -> Check:
    original = versions.plain(original)
    options = versions.options_of(protected)
    if options.get("is_served"):
        reason = "a server protects it as it is sent, and only that server could protect its twin"
        return Check(NAME, CONDITION, "unknown", reason)
    if options.get("hide") and not rules._hiding:
        return Check(NAME, CONDITION, "unknown", "it was protected with --hide: give the same here")
    plan = replayed(options, original, details, rules)
    twin, others = _twin(original, plan)
    twin_rules = Rules(public=rules.public, _hiding=rules._hiding.twin())
    twin_plan = replayed(options, twin, {**details, **others}, twin_rules)
    expected = protect_page(twin, twin_plan).document
    if same_but_for_names(protected, expected):
        has_escapes = any(escaped_in(protected, plan.hide).values())
        return Check.of(NAME_BESIDE_ESCAPES if has_escapes else NAME, CONDITION, "")
    ours = protect_again(protected, original, details, rules)
    if same_but_for_names(protected, ours) or _spells_a_value(protected, expected, plan.hide):
        where = _where(protected, expected)
        return Check.of(NAME, CONDITION, f"the page depends on a true value{where}")
    reason = "the copy is not as falsetrail wrote it: protect the site last, after any minifier"
    return Check(NAME, CONDITION, "unknown", reason)


def _twin(document: Document, plan: Plan) -> tuple[Document, Details]:
    page, changes = document.page, choose(document, plan)
    values = {category: [_spelt(category)] for category in plan.hide}
    edits, taken = list(changes.twin), Regions(sorted(Span(*each[:2]) for each in changes.twin))
    for occurrence in changes.texts:
        texts, whole = _split_like(page, occurrence)
        first = occurrence.pieces[0].text
        texts[0] = first.removesuffix(first.lstrip(BREAKING)) + texts[0]
        edits += (Edit(*p.span, text) for p, text in zip(occurrence.pieces, texts, strict=True))
        if occurrence.category == "address" and whole not in values["address"]:
            values["address"].append(whole)
    for hit in changes.hits:
        parts = hit.spot.parts
        if hit.action in ("leave", "escape") or isinstance(hit.spot, TextSpot):
            continue
        # Where the value has no space, a space might end an attribute without quotes.
        spaced = any(" " in page.source[slice(*part)] for part in parts)
        text = _spelt(hit.category).replace(" ", " " if spaced else "%20")
        if not taken.around(parts[0].start):
            edits += (Edit(*part, "" if index else text) for index, part in enumerate(parts))
    return document.with_text(splice(page.source, edits)), values


def _spelt(category: Category) -> str:
    return (" " if category == "address" else "").join(_TWINS[category])


def _split_like(page: Page, occurrence: Occurrence) -> tuple[list[str], str]:
    """The twin value in as many pieces, and as it then reads."""
    category, pieces = occurrence.category, occurrence.pieces
    if len(pieces) == 1:
        return [_spelt(category)], _spelt(category)
    shown, gaps = page.text[slice(*occurrence.spot.shown)], []
    for piece in pieces:
        gap, _, shown = shown.partition(piece.text)
        gaps.append(" " if gap else "")
    units = list(_TWINS[category])
    if category == "address":
        units += ["Upper"] * (len(pieces) - len(units))
    elif len(pieces) > len(units) or not any(gaps):
        units = list(_spelt(category).ljust(len(pieces), "1"))
    cuts = [len(units) * index // len(pieces) for index in range(len(pieces) + 1)]
    texts = [(" " if category == "address" else "").join(units[a:b]) for a, b in pairwise(cuts)]
    return texts, "".join(gap + text for gap, text in zip(gaps, texts, strict=True)).strip()


def _html_of(document: Document) -> list[str]:
    """Return the page and its fallback pages, without the escapes of values that scripts keep."""
    pages = (document, *versions.fallback_pages(document))
    spelt = (spell_out(without_includes(page.text)) for page in pages)
    return [markup.without_names(without_hashes(each)) for each in spelt]


def _where(protected: Document, expected: Document) -> str:
    mine, other = _html_of(protected)[0], _html_of(expected)[0]
    lines = enumerate(zip_longest(mine.split("\n"), other.split("\n")), start=1)
    return next((f", on line {n}" for n, (a, b) in lines if a != b), ", in its fallback page")


def _spells_a_value(protected: Document, expected: Document, hide: Details) -> bool:
    """Whether what the copy has beyond its twin holds a value, in pieces or in a common code."""
    shared = {token for source in _html_of(expected) for token in Page(source).tokens}
    tokens = (token for source in _html_of(protected) for token in Page(source).tokens)
    extra = [token for token in tokens if token not in shared]
    if any(locate_all(text, hide) for text in _decodings(undo_escapes("".join(extra)))):
        return True
    shown = undo_escapes("".join(token for token in extra if token[:1] != "<"))
    return any(holds_pieces(shown, values) for values in hide.values())


def _decodings(text: str) -> Iterator[str]:
    yield from (text, text[::-1], codecs.decode(text, "rot13"))
    for run in re.findall(r"[A-Za-z0-9+/]{8,}", text):
        yield base64.b64decode(run[: len(run) - (len(run) % 4 == 1)] + "==").decode(errors="ignore")
    for run in re.findall(r"(?:[0-9a-fA-F]{2}){6,}", text):
        yield bytes.fromhex(run).decode(errors="ignore")
    yield "".join(chr(int(number)) for number in re.findall(r"\b\d{2,3}\b", text))
