"""The text of a Word part, the runs that it comes from, and giving a stretch runs of its own."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import accumulate
from typing import NamedTuple

from falsetrail.documents.contents import Element, parse_xml
from falsetrail.documents.word.package import RELATED, W
from falsetrail.scan import Span

#: Our runs carry this revision id, which has no effect and which Word keeps when it saves.
OUR_MARK = (f"{W}rsidR", "00FA15E7")
_ICONS = re.compile("(?i)dings|dingbat|awesome|icon|symbol$")
_SIGNS = {
    f"{W}tab": "\t",
    f"{W}ptab": "\t",
    f"{W}br": "\n",
    f"{W}cr": "\n",
    f"{W}noBreakHyphen": "-",
    f"{W}sym": " ",
}


class Piece(NamedTuple):
    text: str
    #: A child of a run; None for the end of a paragraph or of an icon.
    element: Element | None = None


class Field(NamedTuple):
    """A field such as HYPERLINK, whose instruction may be split across runs like any text."""

    instruction: str
    #: The elements that make it a field. Without them its result is plain text.
    markup: list[Element]


def pieces(root: Element, fallbacks: bool = False) -> Iterator[Piece]:
    """Yield a part's text by paragraphs. A text box follows the one that it is anchored in.

    Word writes each text box twice, the second time as a fallback for old programs.
    """
    for paragraph in root.iter(f"{W}p"):
        if fallbacks or next(paragraph.iterancestors("{*}Fallback"), None) is None:
            for run in paragraph.iter(f"{W}r"):
                if next(run.iterancestors(f"{W}p")) is not paragraph:
                    continue
                for child in run:
                    text = child.text if child.tag == f"{W}t" else _SIGNS.get(str(child.tag))
                    if text:
                        yield Piece(text, child)
                # An icon is a letter of a font of symbols, and no part of the next word.
                fonts = (font.get(f"{W}ascii", "") for font in run.findall(f"{W}rPr/{W}rFonts"))
                if any(map(_ICONS.search, fonts)):
                    yield Piece(" ")
            yield Piece("\n")


def is_ours(element: Element) -> bool:
    return element.get(OUR_MARK[0]) == OUR_MARK[1] and is_hidden(element)


def is_hidden(element: Element) -> bool:
    """Return whether a run, or a paragraph's mark, is formatted as hidden text."""
    holder = f"{W}pPr/" if element.tag == f"{W}p" else ""
    vanish = element.find(f"{holder}{W}rPr/{W}vanish")
    return vanish is not None and vanish.get(f"{W}val") not in ("0", "false", "off")


def fields(root: Element) -> list[Field]:
    every, unfinished = list[list[Element]](), list[list[Element]]()
    for element in root.iter(f"{W}fldChar", f"{W}instrText", f"{W}delInstrText"):
        kind = element.get(f"{W}fldCharType")
        if kind == "begin":
            unfinished.append([])
            every.append(unfinished[-1])
        if unfinished:
            (unfinished.pop() if kind == "end" else unfinished[-1]).append(element)
    simple = [Field(each.get(f"{W}instr", ""), [each]) for each in root.iter(f"{W}fldSimple")]
    return simple + [Field("".join(each.text or "" for each in own), own) for own in every]


def unlink(found: Field) -> None:
    """Turn a field into the text that it shows."""
    for element in found.markup:
        (unwrap if element.tag == f"{W}fldSimple" else detach)(element)


def unwrap(element: Element) -> None:
    """Put an element's children in its place."""
    for child in list(element) if element.getparent() is not None else ():
        element.addprevious(child)
    detach(element)


def detach(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def isolated(found: list[Piece], spans: Sequence[Span]) -> list[list[Element]]:
    """Return the runs of each span of the pieces' text. Each has one child beside its look."""
    starts, every = list(accumulate((len(piece.text) for piece in found), initial=0)), []
    # From the last to the first, so that splitting a run moves nothing still to be split.
    for start, end in reversed(spans):
        indexes = range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
        runs = [
            _own_run(element, max(start - starts[at], 0), end - starts[at])
            for at in reversed(indexes)
            if (element := found[at].element) is not None
        ]
        every.append(runs[::-1])
    return every[::-1]


def new_element(name: str, content: str = "") -> Element:
    """Return a new element of Word's own, with this markup in it."""
    markup = f'<w:{name} xmlns:w="{W[1:-1]}" xmlns:r="{RELATED}">{content}</w:{name}>'
    return parse_xml(markup.encode())


def content_of(run: Element) -> Element:
    return next(child for child in run if child.tag != f"{W}rPr")


def run_like(run: Element, *children: Element) -> Element:
    new = run.makeelement(run.tag, dict(run.attrib))
    new.extend([*map(deepcopy, run.findall(f"{W}rPr")), *children])
    return new


def set_text(element: Element, text: str) -> Element:
    element.text = text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return element


def _own_run(child: Element, start: int, end: int) -> Element:
    """Move a stretch of `child` into a new run. The text before it stays, for earlier values."""
    run = child.getparent()
    assert run is not None
    rest, text = list(child.itersiblings()), (child.text or "") if child.tag == f"{W}t" else ""
    if text[end:]:
        rest.insert(0, set_text(run.makeelement(f"{W}t"), text[end:]))
    if rest:
        run.addnext(run_like(run, *rest))
    own = child
    if text:
        own = set_text(run.makeelement(f"{W}t") if start else child, text[start:end])
    if start:
        set_text(child, text[:start])
    run.addnext(new := run_like(run, own))
    if all(each.tag == f"{W}rPr" for each in run):
        detach(run)
    return new
