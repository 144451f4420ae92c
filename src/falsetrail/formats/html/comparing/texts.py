"""How what a person reads, hears or finds differs between two pages."""

from collections.abc import Mapping

from falsetrail.browser.accessibility import Node, spoken_text
from falsetrail.details import Details, contains, locate_all
from falsetrail.markup.decoding import Edit, splice
from falsetrail.reading.check import first_difference


def decoy_in(text: str, original: str, decoys: Details) -> str:
    for category, values in decoys.items():
        for value in values:
            if contains(text, category, value) and not contains(original, category, value):
                return f"people get the decoy {value}"
    return ""


def text_difference(before: str, after: str, decoys: Details, *, exact: bool = False) -> str:
    """Unless `exact`, spaces do not count. Their number and kind never do."""
    old, new = ((" " if exact else "").join(text.split()) for text in (before, after))
    return "" if old == new else decoy_in(after, before, decoys) or first_difference(old, new)[1]


def without_values(text: str, details: Details) -> str:
    return splice(text, [Edit(*match.span, "") for match in locate_all(text, details)])


def all_speech(tree: list[Node]) -> str:
    return "\n".join([spoken_text(tree), *(node.text for node in tree)])


def speech_difference(
    before: list[Node], after: list[Node], details: Details, decoys: Details
) -> str:
    # Case is not heard, and `text-transform` does not reach a drawn value's spoken text.
    reason = decoy_in(all_speech(after), all_speech(before), decoys) or text_difference(
        spoken_text(before).casefold(), spoken_text(after).casefold(), decoys
    )
    old, new = (
        [node for node in tree if node.text and node.role not in ("StaticText", "LineBreak")]
        for tree in (before, after)
    )
    if not reason and len(old) != len(new):
        return f"a screen reader was told of {len(old)} named elements and is told of {len(new)}"
    for first, second in zip(old, new, strict=False):
        # A title or alt text that held a value has a word in its place, by design.
        if not reason and first.text != second.text and not locate_all(first.text, details):
            reason = text_difference(first.text, second.text, decoys)
    return reason


def find_difference(
    old: Mapping[str, str | None], new: Mapping[str, str | None], false_values: list[str]
) -> str:
    for phrase, selected in old.items():
        if selected is None and new.get(phrase) is not None:
            return f"find-in-page now finds {'the decoy ' * (phrase in false_values)}{phrase}"
        if selected is not None and new.get(phrase) is None:
            return f"find-in-page no longer finds {phrase}"
        if selected != new.get(phrase):
            return f"finding “{phrase}” selects “{new.get(phrase)}”"
    return ""
