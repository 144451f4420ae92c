"""Compare an original page with its defended copy in the browser, as people would meet them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from falsetrail.browser import Browser
from falsetrail.browser.accessibility import Node, spoken_text
from falsetrail.browser.reader_view import reader_view
from falsetrail.browser.tab import NORMAL, Conditions, Tab
from falsetrail.details import Details, contains, locate_all
from falsetrail.document import Document
from falsetrail.errors import UnavailableError
from falsetrail.formats.html.comparing.links import Link, link_difference, links
from falsetrail.formats.html.comparing.observing import (
    LOOKS,
    Observation,
    observe,
    press_reveal_button,
    tab_stops,
)
from falsetrail.formats.html.comparing.pictures import picture_difference
from falsetrail.formats.html.versions import level_of
from falsetrail.reading.check import Check

CONDITIONS = {
    "desktop": NORMAL,
    "scripts off": Conditions(scripts=False),
    "styles off": Conditions(policy="style-src 'none'"),
    "strict CSP": Conditions(policy="default-src 'self'"),
}


@dataclass(frozen=True)
class _Visit:
    seen: Observation
    links: list[Link]
    #: None where Readability.js is not installed.
    reader_view: str | None


@dataclass(frozen=True)
class _Pair:
    original: Document
    defended: Document
    details: Details
    decoys: Details
    browser: Browser

    @property
    def false_values(self) -> list[str]:
        return [value for values in self.decoys.values() for value in values]

    async def visit(self, tab: Tab, conditions: Conditions, first: _Visit | None = None) -> _Visit:
        """Go through a page; with `first`, in the same way as through that one."""
        if conditions.scripts:
            await press_reveal_button(tab)
        looks = LOOKS if conditions == NORMAL else {"desktop": LOOKS["desktop"]}
        phrases = list(first.seen.found) if first else None
        seen = await observe(tab, self.browser, looks, self.details, phrases, self.false_values)
        try:
            article = await reader_view(tab)
        except UnavailableError:
            article = None
        found = await links(tab, first.links if first and conditions.scripts else None)
        return _Visit(seen, found, article)


def compare_pages(
    original: Document, defended: Document, details: Details, decoys: Details, browser: Browser
) -> list[Check]:
    """Behind a reveal button, the page is compared as it is once the button has been pressed."""
    pair = _Pair(original, defended, details, decoys, browser)
    checks = [check for name in CONDITIONS for check in _under(pair, name)]
    before, after = (browser.visit(page, tab_stops) for page in (original, defended))
    if level_of(defended) != "reveal":
        reason = "" if before == after else "the Tab key no longer stops where it did"
        checks.append(Check.of("tab order", "keyboard", reason))
    return checks


def _under(pair: _Pair, condition: str) -> list[Check]:
    conditions, browser = CONDITIONS[condition], pair.browser
    visit = partial(pair.visit, conditions=conditions)
    before = browser.visit(pair.original, visit, conditions)
    after = browser.visit(pair.defended, partial(visit, first=before), conditions)
    if level_of(pair.defended) == "reveal" and not conditions.scripts:
        # The level says that the value cannot be shown here. Nothing false may be shown either.
        texts = {"speech": _all_speech(after.seen.tree), "copy": after.seen.copied_page}
        return [
            Check.of(name, condition, _decoy_in(text, "", pair)) for name, text in texts.items()
        ]
    checks = list(_compare(pair, condition, before, after))
    if all(check.outcome != "failed" for check in checks) or _shows_a_decoy(pair, before, after):
        return checks
    # Once more. A real difference shows again; and a clock or a carousel differs from itself,
    # and then a difference proves nothing.
    again = browser.visit(pair.original, partial(visit, first=before), conditions)
    after = browser.visit(pair.defended, partial(visit, first=before), conditions)
    repeats = _compare(pair, condition, again, after)
    own_changes = _compare(pair, condition, before, again)
    return list(map(_settle, checks, repeats, own_changes))


def _shows_a_decoy(pair: _Pair, before: _Visit, after: _Visit) -> bool:
    """One that was seen once was seen, however the page changes."""
    old, new = (
        "\n".join(
            [
                _all_speech(visit.seen.tree),
                visit.seen.copied_page,
                visit.reader_view or "",
                *filter(None, visit.seen.found.values()),
            ]
        )
        for visit in (before, after)
    )
    return bool(_decoy_in(new, old, pair))


def _settle(first: Check, repeat: Check, own_change: Check) -> Check:
    if first.outcome != "failed":
        return first
    if repeat.outcome == "failed" and own_change.outcome == "failed":
        return Check(first.name, first.condition, "unknown", "the page changes by itself")
    return repeat


def _compare(pair: _Pair, condition: str, before: _Visit, after: _Visit) -> Iterator[Check]:
    old, new = before.seen, after.seen
    for look, sight in old.sights.items():
        where = look if condition == "desktop" else condition
        yield Check.of("picture", where, picture_difference(sight, new.sights[look]))
    yield Check.of("speech", condition, _speech_difference(old.tree, new.tree, pair))
    # Without scripts a value is only drawn: there is no text to copy, to find or to reflow.
    is_text = CONDITIONS[condition].scripts
    copy = _text_difference(old.copied_page, new.copied_page, pair, exact=True)
    copy = copy if is_text else _decoy_in(new.copied_page, old.copied_page, pair)
    yield Check.of("copy", condition, copy or _value_copy_difference(old.found, new.found))
    sought = {phrase: found for phrase, found in old.found.items() if is_text or found is None}
    yield Check.of("find", condition, _find_difference(sought, new.found, pair))
    focusable = [[node.role for node in tree if node.focusable] for tree in (old.tree, new.tree)]
    same_stops = focusable[0] == focusable[1]
    yield Check.of("tab order", condition, "" if same_stops else "other elements take the focus")
    reason = link_difference(before.links, after.links, pair.defended, pair.details)
    yield Check.of("links", condition, reason)
    if before.reader_view is not None and after.reader_view is not None:
        reason = _text_difference(before.reader_view, after.reader_view, pair)
        reason = reason if is_text else _decoy_in(after.reader_view, before.reader_view, pair)
        yield Check.of("reader view", condition, reason)


def _decoy_in(text: str, original: str, pair: _Pair) -> str:
    for category, values in pair.decoys.items():
        for value in values:
            if contains(text, category, value) and not contains(original, category, value):
                return f"people get the decoy {value}"
    return ""


def _text_difference(before: str, after: str, pair: _Pair, *, exact: bool = False) -> str:
    """Unless `exact`, spaces do not count. Their number and kind never do."""
    old, new = ((" " if exact else "").join(text.split()) for text in (before, after))
    if old == new:
        return ""
    same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
    start = max(same - 15, 0)
    change = f"“{old[start : start + 60]}” became “{new[start : start + 60]}”"
    return _decoy_in(after, before, pair) or change


def _all_speech(tree: list[Node]) -> str:
    return "\n".join([spoken_text(tree), *(node.text for node in tree)])


def _speech_difference(before: list[Node], after: list[Node], pair: _Pair) -> str:
    reason = _decoy_in(_all_speech(after), _all_speech(before), pair) or _text_difference(
        spoken_text(before), spoken_text(after), pair
    )
    old, new = (
        [node for node in tree if node.text and node.role not in ("StaticText", "LineBreak")]
        for tree in (before, after)
    )
    if not reason and len(old) != len(new):
        return f"a screen reader was told of {len(old)} named elements and is told of {len(new)}"
    for first, second in zip(old, new, strict=False):
        # A title or alt text that held a value has a word in its place, by design.
        if not reason and not locate_all(first.text, pair.details):
            reason = _text_difference(first.text, second.text, pair)
    return reason


def _value_copy_difference(old: Mapping[str, str | None], new: Mapping[str, str | None]) -> str:
    for phrase, copied in old.items():
        if copied is not None and new[phrase] not in (None, copied):
            return f"copying “{phrase}” gives “{new[phrase]}”"
    return ""


def _find_difference(
    old: Mapping[str, str | None], new: Mapping[str, str | None], pair: _Pair
) -> str:
    for phrase, copied in old.items():
        if copied is None and new[phrase] is not None:
            kind = "the decoy " if phrase in pair.false_values else ""
            return f"find-in-page now finds {kind}{phrase}"
        if copied is not None and new[phrase] is None:
            return f"find-in-page no longer finds {phrase}"
    return ""
