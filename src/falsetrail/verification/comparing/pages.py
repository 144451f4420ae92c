"""Compare an original page with its defended copy in the browser, as people would meet them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from falsetrail import catalogue
from falsetrail.browser import Browser, LostPageError, assistive
from falsetrail.browser.assistive import Node, accessibility_tree, reader_view
from falsetrail.browser.tab import NORMAL, Conditions, Look, Picture, Tab
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.documents.pictures import blank_picture
from falsetrail.errors import UnavailableError
from falsetrail.formats import format_of
from falsetrail.html import references
from falsetrail.html.protecting.changes import Changes
from falsetrail.html.protecting.steps import passage_changes
from falsetrail.html.references import base_of, is_remote, resolve
from falsetrail.html.scripts.live_shield import as_meant
from falsetrail.html.scripts.of_page import loads_html
from falsetrail.html.versions import is_protected, level_of, plain
from falsetrail.plan import Rules
from falsetrail.reading import Check
from falsetrail.scan import Details
from falsetrail.verification.comparing import differences, observing
from falsetrail.verification.comparing.differences import link_difference, links, picture_difference
from falsetrail.verification.comparing.source import cleared_attributes

CONDITIONS = {
    "desktop": NORMAL,
    "scripts off": Conditions(scripts=False),
    "styles off": Conditions(policy="style-src 'none'"),
    # A site with pictures from other hosts allows those, or its original would lack them too.
    "strict CSP": Conditions(policy="default-src 'self'; img-src 'self' https:"),
}
#: Before any action. Printing is one.
LOOKS = {
    "desktop": Look(),
    "375px": Look(size=(375, 700)),
    "dark": Look(colours="dark"),
    "forced colours": Look(forced_colours="active"),
}
PRINT = {"print": Look(media="print")}
#: Of a staff list's values, this many are searched for. Copying the page covers them all.
_MOST_PHRASES = 12


@dataclass
class _Visit:
    tree: list[Node]
    pictures: dict[str, Picture]
    #: Before any action; None where it was not looked at.
    reader_view: str | None = None
    first_stop: str = ""
    links: list[str] = field(default_factory=list)
    #: The clipboard after select-all and copy.
    copied: str = ""
    found: Mapping[str, str | None] = field(default_factory=dict)
    nodes: list[str] = field(default_factory=list)
    outcomes: observing.Outcomes = field(default_factory=dict)
    next_page: str = ""
    errors: frozenset[str] = frozenset()
    #: What a patient visit saw of the page's own motion.
    motion: observing.Motion = "still"

    @property
    def all_text(self) -> str:
        texts = differences.all_speech(self.tree), self.copied, self.reader_view
        return "\n".join(filter(None, (*texts, *self.found.values())))


@dataclass(frozen=True)
class _Pair:
    original: Document
    defended: Document
    details: Details
    decoys: Details
    browser: Browser
    passages: Changes
    #: Whether the copy promises to be the original again after a touch; and only after a press.
    restores: bool
    reveals: bool
    #: The original as most people get it, once that has been seen.
    usual: list[_Visit] = field(default_factory=list)

    @cached_property
    def false_values(self) -> list[str]:
        return [value for values in self.decoys.values() for value in values]

    @cached_property
    def phrases(self) -> list[str]:
        """What is searched for in the page: its values, and two passages of middle length."""
        texts = self.passages.hidden_texts
        hidden = sorted(texts, key=len)[len(texts) // 2 :][:2]
        return observing.phrases_in(self.original.page.text, self.details)[:_MOST_PHRASES] + hidden

    @cached_property
    def has_scripts(self) -> bool:
        page = self.original.page
        return bool(page.find("script")) or " on" in "".join(page.tokens[1::2]).lower()

    @cached_property
    def next_page(self) -> str | None:
        """A protected page that this one links to, and may show without a navigation."""
        if self.reveals or not loads_html(self.original):
            return None
        base, urls = base_of(self.original), references.link_urls(self.original)
        for path in dict.fromkeys(filter(None, (resolve(url, base) for url in urls))):
            for name in (path, f"{path}/index.html".removeprefix("./")):
                data = self.defended.asset(name) or b""
                if name != self.original.name and b"<ft-v" in data and b"data-ft-show" not in data:
                    return name
        return None

    def decoy_in(self, text: str) -> str:
        return differences.decoy_in(text, self.original.page.text, self.decoys)

    def visit(self, page: Document, conditions: Conditions, patient: bool = False) -> _Visit:
        """A `patient` visit waits for a counter or a typing effect to end."""
        go_through = partial(self._go_through, page, conditions, patient and conditions.scripts)
        seen = self.browser.visit(page, go_through, conditions)
        if page is self.original and conditions == NORMAL:
            self.usual.append(seen)
        return seen

    async def _go_through(
        self, page: Document, conditions: Conditions, patient: bool, tab: Tab
    ) -> _Visit:
        tab.spoil(stay=True)
        is_full, adapts = conditions == NORMAL, self.has_scripts
        if conditions.scripts and self.reveals:
            await observing.press_reveal_button(tab)
        looks = LOOKS if is_full else {"desktop": LOOKS["desktop"]}
        motion = await observing.come_to_rest(tab) if patient and adapts else "still"
        tree = await accessibility_tree(tab)
        seen = _Visit(tree, await observing.pictures(tab, looks, adapts=adapts), motion=motion)
        if not conditions.policy and page is self.defended and self.decoys:
            with suppress(UnavailableError):
                seen.reader_view = await reader_view(tab)
        if conditions.scripts:
            # The page itself counts as one. With no other stop, Tab would leave it.
            has_stops = sum(node.focusable for node in seen.tree) > 1 and not self.reveals
            await tab.page.keyboard.press("Tab" if has_stops else "Shift")
            seen.first_stop = await observing.let_go(tab)
        if is_full:
            if adapts:
                await tab.settle()
            cleared = cleared_attributes(self.original, self.defended)
            seen.nodes = await observing.nodes(tab, cleared)
            seen.pictures |= await observing.pictures(tab, PRINT, adapts=adapts)
        seen.links = await links(tab, self.browser.site_url)
        seen.copied = await observing.copy_all(tab)
        # Without scripts a value is drawn, and drawn text cannot be found.
        shown = " ".join(seen.copied.split()) if conditions.scripts or not self.restores else ""
        phrases = [phrase for phrase in self.phrases if phrase in shown]
        seen.found = await observing.find(tab, list(dict.fromkeys(phrases + self.false_values)))
        if is_full and adapts:
            await observing.let_go(tab)
            text, waits = self.original.page.text, patient and motion != "endless"
            seen.outcomes = await observing.work_controls(
                tab, self.details, text, self.phrases, waits
            )
            if self.next_page:
                seen.next_page = await observing.follow_in_place(tab, self.next_page)
        seen.errors = frozenset(tab.errors)
        return seen


def compare(
    original: Document,
    defended: Document,
    details: Details,
    decoys: Details,
    browser: Browser,
    rules: Rules | None = None,
) -> list[Check]:
    """Check whether a person would notice the protection. A document's format does that for it.

    Behind a reveal button, a page is compared as it is once the button has been pressed.
    """
    if not original.is_page:
        return format_of(original).compare(original, defended, details, decoys, browser)
    meant, held = as_meant(plain(original), defended), passage_changes(original, rules or Rules())
    if lost := lost_pictures(meant, defended):
        lost += _absent(meant, references.srcset_urls(meant))
        blanks = {name: blank_picture(name) for name in lost}
        meant, defended = (page.with_data(page.data, blanks) for page in (meant, defended))
    promises = is_protected(defended), level_of(defended) == "reveal"
    pair, checks = _Pair(meant, defended, details, decoys, browser, held, *promises), []
    for condition in CONDITIONS:
        try:
            checks += _under(pair, condition)
        except LostPageError as error:
            checks.append(Check("picture", condition, "unknown", str(error)))
    return checks


def _under(pair: _Pair, condition: str) -> list[Check]:
    conditions = CONDITIONS[condition]
    # The copy first: the readers have just left it open.
    after = pair.visit(pair.defended, conditions)
    if pair.reveals and not conditions.scripts:
        # The level says that the value cannot be shown here. Nothing false may be shown either.
        shown = {"speech": differences.all_speech(after.tree), "copy": after.copied}
        return [Check.of(name, condition, pair.decoy_in(text)) for name, text in shown.items()]
    # A copy that, hindered so, is still the usual original needs no hindered one beside it.
    for usual in pair.usual[:1]:
        stand_in = replace(
            usual,
            pictures={look: usual.pictures[look] for look in after.pictures},
            first_stop=usual.first_stop if conditions.scripts else "",
            found={phrase: usual.found.get(phrase) for phrase in after.found},
        )
        checks = list(_compare(pair, condition, stand_in, after))
        if all(check.outcome == "passed" for check in checks):
            return checks
    before = pair.visit(pair.original, conditions)
    checks = list(_compare(pair, condition, before, after))
    # A decoy that was seen once was seen, however the page changes.
    shows_a_decoy = differences.decoy_in(after.all_text, before.all_text, pair.decoys)
    if shows_a_decoy or all(check.outcome != "failed" for check in checks):
        return checks
    # Once more. A real difference shows again; and a clock or a carousel differs from itself,
    # and then a difference proves nothing.
    again, after = (pair.visit(page, conditions, True) for page in (pair.original, pair.defended))
    if again.motion == "ended":
        before = pair.visit(pair.original, conditions, True)
    repeats = _compare(pair, condition, again, after, earlier=before)
    unsteady = {(c.name, c.condition) for c in _compare(pair, condition, before, again) if c.reason}
    if again.motion == "endless":
        # Two loads of it may be alike by chance.
        counts = observing.differ_in_numbers(again.nodes, after.nodes)
        shaken = ("picture", "speech", "copy", "restored" * counts)
        unsteady |= {(c.name, c.condition) for c in checks if c.name in shaken}
    for index, (first, repeat) in enumerate(zip(checks, repeats, strict=True)):
        if repeat.outcome == "failed" and (first.name, first.condition) in unsteady:
            repeat = replace(repeat, outcome="unknown", reason="the page changes by itself")
        checks[index] = repeat if first.outcome == "failed" else first
    return checks


def _compare(
    pair: _Pair, condition: str, old: _Visit, new: _Visit, earlier: _Visit | None = None
) -> Iterator[Check]:
    conditions, details, decoys = CONDITIONS[condition], pair.details, pair.decoys
    for look, picture in old.pictures.items():
        where = look if condition == "desktop" else condition
        yield Check.of("picture", where, picture_difference(picture, new.pictures[look]))
    is_drawn = pair.restores and not conditions.scripts
    copied = [old.copied, new.copied]
    if is_drawn:
        # A picture is copied as its description, in which only a script could restore a value.
        for _, was, now in _redescribed(pair.original, pair.defended):
            copied[0] = copied[0].replace(was, now, 1)
        copied = [differences.without_values(each, pair.original, details) for each in copied]
    stops = [([node.role for node in v.tree if node.focusable], v.first_stop) for v in (old, new)]
    # A title is the page's name. Without scripts, no held attribute is spoken.
    held = pair.passages.held_values
    unspoken = held if is_drawn else [node.text for node in old.tree[:1] if node.text in held]
    unrestored = None if pair.restores and conditions.scripts else pair.defended
    faults = {
        "speech": differences.speech_difference(old.tree, new.tree, details, decoys, unspoken),
        "copy": differences.text_difference(copied[0], copied[1], decoys, exact=not is_drawn),
        "find": differences.find_difference(old.found, new.found, pair.false_values),
        "tab order": "" if stops[0] == stops[1] else "other elements take the focus",
        "links": link_difference(old.links, new.links, unrestored, details, held),
    }
    if is_drawn and (held or pair.passages.hidden_texts):
        faults["copy"] = differences.added_text(copied[0], copied[1])
    if new.reader_view is not None:
        faults["reader view"] = pair.decoy_in(new.reader_view)
    if conditions == NORMAL:
        faults["console"] = min(new.errors - old.errors, default="")[:300]
        if pair.restores:
            again = (earlier or old).nodes
            faults["restored"] = observing.dom_difference(old.nodes, new.nodes, again)
        if pair.has_scripts:
            faults["controls"] = observing.control_difference(old.outcomes, new.outcomes)
        if pair.next_page:
            faults["navigation"] = differences.text_difference(old.next_page, new.next_page, decoys)
    yield from (Check.of(name, condition, fault) for name, fault in faults.items())


def lost_pictures(original: Document, copy: Document) -> list[str]:
    """Return the pictures that both sites lack, and whose description the copy has changed.

    A browser shows that description. The owner is told, and the pages are compared as they would
    be with the picture, so that any other difference still shows.
    """
    urls = [url for url, _, _ in _redescribed(original, copy)]
    return sorted({*_absent(original, urls)} & {*_absent(copy, urls)})


def _redescribed(original: Document, copy: Document) -> list[tuple[str, str, str]]:
    """Return the URL of each picture whose description differs, with the old and the new one."""
    old, new = (
        [[page.attribute(token, key) or "" for key in ("src", "alt")] for token in page.find("img")]
        for page in (original.page, copy.page)
    )
    alike = ((*was, now[1]) for was, now in zip(old, new, strict=False) if was[0] == now[0])
    return [(url, was, now) for url, was, now in alike if was and now != was]


def _absent(page: Document, urls: Iterable[str]) -> list[str]:
    """Return the files of its own site that these URLs name in vain."""
    names = filter(None, (resolve(url, base_of(page)) for url in urls))
    # A site built for a sub-path names its files with that path in front.
    return [n for n in names if page.asset(n) is None and not page.asset(n.partition("/")[2])]


def unchecked(page: Document, browser: Browser) -> Iterator[Finding]:
    if not assistive.is_installed():
        yield catalogue.NO_READER_VIEW.found(page.name, reason=assistive.NOT_RUN)
    # The site's own address is answered from its files.
    own = browser.site_url if is_remote(browser.site_url) else None
    if not own and references.has_other_base(page, ""):
        yield catalogue.OTHER_BASE.found(page.name)
    urls = [url for url in references.stylesheet_urls(page) if not (own and url.startswith(own))]
    if not browser.remote_assets and any(map(is_remote, urls)):
        yield catalogue.REMOTE_THEME.found(page.name)
    for name in _absent(page, urls)[:1]:
        yield catalogue.ABSENT_THEME.found(page.name, detail=name)
