"""Open one file and its copy as scrapers and as people would. This is the slow part."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from falsetrail import catalogue
from falsetrail.bench.models import Model
from falsetrail.browser import Browser
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.documents import compare_public
from falsetrail.formats import format_of, lines_of
from falsetrail.html.references import files_shown_with, linked_files
from falsetrail.html.versions import is_our_file
from falsetrail.owner import Progress
from falsetrail.reading import SCRAPER_TIERS, Check, ocr
from falsetrail.scan import CONTACT_CATEGORIES, LABELS, category_of, contacts_of
from falsetrail.scan.known import narrowed
from falsetrail.scan.layers import without_our_escapes
from falsetrail.site.hidden_text import read_in
from falsetrail.site.memory import recall, remember
from falsetrail.verification.comparing.pages import compare, unchecked
from falsetrail.verification.evidence import evidence_of, picture_fault
from falsetrail.verification.model_answers import ask, conclude
from falsetrail.verification.pairs import Pair
from falsetrail.verification.results import Evidence, Reading, VerifiedDocument, findings_of
from falsetrail.verification.scrape import Scrape, held_in, readers_for

_NOT_SPELT = "a scraper gets it, though the file does not spell it"


@dataclass(frozen=True)
class Opener:
    browser: Browser
    model: Model | None
    evidence: bool
    thorough: bool
    progress: Progress

    def open(self, pair: Pair) -> VerifiedDocument:
        """Return what opening showed. Unless all was well, it is done again in the next run."""
        key, can_cache = self._fingerprint(pair), not (self.evidence or self.browser.remote_assets)
        if not (seen := recall("verified", key, VerifiedDocument) if can_cache else None):
            self.progress(f"Verifying {pair.name}")
            seen = self._see(pair)
            if can_cache and all(each.weight == "limit" for each in seen.findings):
                remember("verified", key, replace(seen, cached=True))
        caveats = unchecked(pair.original, self.browser) if pair.original.is_page else ()
        wanted = (f for f in seen.findings if f.name != "possible" or pair.would_protect(f.value))
        return replace(seen, findings=(*caveats, *wanted))

    def _see(self, pair: Pair) -> VerifiedDocument:
        original, protected, kind = pair.original, pair.protected, format_of(pair.original)
        if original.is_page:
            # Loading all the readers takes as long as the browser's start.
            self.browser.start_soon()
        seen = VerifiedDocument(pair.name, pair.details, kind.decoys(protected), opened=pair.name)
        found = list[Finding]()
        if pair.details or pair.passages:
            stopped, readers = _to_be_stopped(pair), readers_for(original.format)
            quick = [n for n in readers if not _is(readers[n], "is_slow", "acts")]
            # No verdict rests on the original, so the other readers run on it only for a report.
            is_brief = kind.main_readers and (pair.cutter or not self.evidence)
            _, before = self._read(original, pair, kind.main_readers if is_brief else quick)
            scrape, after = self._read(protected, pair, [*quick, *stopped])
            seen = replace(seen, before=before, after=after)
            found += (*_unread(pair, after, stopped), *_got(pair, scrape, after, stopped))
        seen = replace(seen, checks=tuple(self._compare(pair, seen)))
        seen = self._with_difference(pair, seen) if original.is_page else seen
        faults = (_with_line(each, pair) for each in findings_of(seen.checks, pair.name))
        return replace(seen, findings=(*faults, *found))

    def _read(
        self, document: Document, pair: Pair, names: Collection[str]
    ) -> tuple[Scrape, Reading]:
        scrape, details = Scrape(document, self.browser), pair.details
        scrape.run(scrape.readers if self.thorough else names)
        decoys = {c: own for c, own in format_of(document).decoys(document).items() if c in details}
        model = self.model if details else None
        answers = ask(model, scrape, [*details], self.progress) if model else {}
        conclusions = tuple(conclude(answers, details, decoys))
        has_trace = pair.has_trace and document is pair.protected
        exposure = tuple(scrape.exposure(details, decoys, conclusions, has_trace))
        evidence = evidence_of(scrape, details) if self.evidence else None
        return scrape, Reading(exposure, conclusions, evidence)

    def _compare(self, pair: Pair, seen: VerifiedDocument) -> list[Check]:
        both, contacts = (pair.original, pair.protected), contacts_of(pair.details)
        if pair.cutter:
            return compare_public(*both, pair.cutter)
        if pair.is_stray:
            return []
        return compare(*both, contacts, seen.decoys, self.browser, pair.passages)

    def _with_difference(self, pair: Pair, seen: VerifiedDocument) -> VerifiedDocument:
        """Name the element of the first difference in pictures, and show that as the evidence."""
        for check in [c for c in seen.checks if (c.name, c.outcome) == ("picture", "failed")][:1]:
            state = check.condition
            where, pictures = picture_fault(pair.original, pair.protected, state, self.browser)
            named = replace(check, reason=check.reason + where)
            seen = replace(seen, checks=tuple(named if c is check else c for c in seen.checks))
            if pictures and self.evidence:
                before, after = (
                    replace(r, evidence=Evidence(getattr(r.evidence, "received", {}), png, state))
                    for r, png in zip((seen.before, seen.after), pictures, strict=True)
                )
                seen = replace(seen, before=before, after=after)
        return seen

    def _fingerprint(self, pair: Pair) -> str:
        """Return a digest of both documents, all that they load, and the options."""
        model = self.model and (self.model.name, self.model.revision)
        options = (pair.level, model, self.thorough, self.browser.site_url)
        hidden = (pair.details, pair.promised, bool(pair.passages), bool(pair.cutter))
        readers = list(readers_for(pair.original.format))
        digest = hashlib.sha256(ascii((pair.name, hidden, options, readers)).encode())
        for document in (pair.original, pair.protected):
            ours = filter(is_our_file, linked_files(document))
            files = {name: document.asset(name) or b"" for name in ours}
            files |= {"": document.data, **files_shown_with(document)}
            for name, data in sorted(files.items()):
                digest.update(ascii(name).encode() + hashlib.sha256(data).digest())
        return digest.hexdigest()


def _is(reader: object, *marks: str) -> bool:
    """Return whether a reader has any of these marks, which a plugin's need not state."""
    return any(getattr(reader, mark, False) for mark in marks)


def _to_be_stopped(pair: Pair) -> list[str]:
    """Return the readers that the copy promises to stop."""
    readers = readers_for(pair.original.format)
    if pair.cutter:
        # Without OCR, a public copy has none of the pictures that OCR would have read.
        return [n for n in readers if ocr.is_installed() or not _is(readers[n], "is_slow")]
    reveals = pair.original.is_page and pair.level == "reveal"
    return [n for n in readers if readers[n].tier in (*SCRAPER_TIERS, "human-like" * reveals)]


def _unread(pair: Pair, after: Reading, stopped: Collection[str]) -> Iterator[Finding]:
    """Yield the readers that matter and came to no result."""
    unknown = (e for e in after.exposure if e.verdict == "unknown" and e.reader in stopped)
    for each in {e.reader: e for e in unknown if e.category in CONTACT_CATEGORIES}.values():
        kind = catalogue.SCRAPER_NOT_RUN if each.tier in SCRAPER_TIERS else catalogue.READER_NOT_RUN
        yield kind.found(pair.name, detail=f"{each.reader}: {each.reason}")
    if any(each.verdict == "unknown" for each in after.conclusions):
        yield catalogue.NO_ANSWER.found(pair.name)


def _got(pair: Pair, scrape: Scrape, after: Reading, stopped: Collection[str]) -> Iterator[Finding]:
    """Yield what the readers got, though they are to be stopped."""
    original, protected = pair.original, pair.protected
    # The pieces of a trace make shapes that are nobody's.
    decoys = format_of(protected).decoys(protected)
    for value in () if pair.has_trace else scrape.caught(pair.details, decoys):
        where, label = (pair.name, None, value, _NOT_SPELT), LABELS[category_of(value)]
        yield catalogue.POSSIBLE.found(*where, label=label, remedy=catalogue.GIVE_IT)
    # Only scrapers count: whoever reads pixels gets a passage at either level.
    rules = pair.passages if original.is_page else None
    if rules and any(read_in(text, original, protected, rules) for text in scrape.texts()):
        yield catalogue.PASSAGE_READ.found(pair.name)
    exposed = [e for e in after.exposure if e.verdict == "exposed" and e.reader in stopped]
    for category, promised in contacts_of(pair.promised).items():
        if views := [scrape.views[each.reader] for each in exposed if each.category == category]:
            beyond = {view.beside_escapes or without_our_escapes(view.text) for view in views}
            got = held_in({v.text for v in views}, narrowed(pair.details, [category]))[category]
            plain = held_in(beyond, {category: got})[category]
            if not got and not pair.has_trace:
                # A model has recovered a value that no text spells. It is not known which.
                got = plain = promised
            yield from pair.leaks([v for v in promised if v in got], escaped={*got} - {*plain})


def _with_line(finding: Finding, pair: Pair) -> Finding:
    """Add the original's line with the text or the value that a check quotes, if only one has."""
    lines = lines_of(pair.original, pair.details)
    source = pair.original.text if lines else ""
    places = {line for value, each in lines.items() if value in finding.detail for line in each}
    for quoted in re.findall("“([^”]{4,})”", finding.detail)[:1]:
        if source.count(quoted) == 1:
            places = {pair.original.line(source.index(quoted))}
    return replace(finding, line=finding.line or (places.pop() if len(places) == 1 else None))
