"""Each file of the original beside its copy, and what can be said of them from their bytes."""

import filecmp
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Assets, Document, Format
from falsetrail.documents import is_document, is_public_copy
from falsetrail.documents.cutting import Cutter
from falsetrail.documents.text import unchanged
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_of, lines_of, open_in
from falsetrail.html import scripts_first
from falsetrail.html.escapes import without_our_escapes
from falsetrail.html.output.store import PLAIN, SCRIPTED
from falsetrail.html.scripts.hydration import hydration_limits
from falsetrail.html.twin import twin_test
from falsetrail.html.versions import is_our_file
from falsetrail.plan import Leftover, Rules
from falsetrail.reading import Check
from falsetrail.scan import Category, Details, contacts_of
from falsetrail.settings import Settings, matches_path
from falsetrail.site.containers import is_picture
from falsetrail.site.derived import copied_name, is_true_copy, without_noindex
from falsetrail.site.detection import detect
from falsetrail.site.files import Site, as_published, open_site
from falsetrail.site.guarded_files import left_unlinked, unlinked_in, without_way
from falsetrail.site.protector import Protector
from falsetrail.site.review import Reviewer
from falsetrail.verification.comparing.source import likeness, undoes_to_original
from falsetrail.verification.guessable import guess_findings
from falsetrail.verification.originals import Originals

_OUR_FILE = re.compile(rb"falsetrail/[\w-]+\.(?:js|css|html)\b")


@dataclass(frozen=True)
class Pair:
    original: Document
    protected: Document
    details: Details
    #: The details less those that this file keeps public on purpose.
    promised: Details
    #: Whether the copy failed the twin test, so that pieces of a value count as the value.
    has_trace: bool = False
    #: Where the copy is the public one of a guarded or redacted document: what may be cut from it.
    cutter: Cutter | None = None
    #: The owner's rules, where they hide a passage of the original.
    passages: Rules | None = None

    @property
    def is_guarded(self) -> bool:
        return self.cutter is not None

    @property
    def name(self) -> str:
        return self.original.name


@dataclass(frozen=True)
class Pairing:
    site: Site
    copy: Path
    protector: Protector

    @property
    def settings(self) -> Settings:
        return self.protector.settings

    @cached_property
    def published(self) -> Assets:
        return Assets(self.root)

    @cached_property
    def root(self) -> Path:
        return self.copy if self.copy.is_dir() else self.copy.parent

    @cached_property
    def originals(self) -> Originals:
        return Originals.of(self.site, self.root, self.settings)

    @cached_property
    def unlinked(self) -> set[str]:
        return unlinked_in(self.site, self.settings, self.originals.table)

    def is_named(self, name: str) -> bool:
        return not self.site.is_folder and name == self.site.names[0]

    def pair(self, name: str) -> Pair | Finding | tuple[Leftover, ...] | None:
        """None for a file that is as it was and holds no detail. If unlinked, what it holds."""
        path = self.copy if self.is_named(name) and self.copy != self.root else self.root / name
        if self.is_named(name):
            if not path.is_file():
                raise FalsetrailError(f"{path}: No such file or directory")
        elif name in self.originals.table.moved and not path.exists():
            return catalogue.MOVED.found(name)
        elif not path.is_file() or not path.resolve().is_relative_to(self.root.resolve()):
            return catalogue.MISSING.found(name)
        # Hosts send a compressed copy in place of the file beside it.
        if plain := copied_name(name):
            self.site.assets.asked.add(plain)
            self.published.asked.add(plain)
        if is_true_copy(self.site.root, name):
            return None if is_true_copy(self.root, name) else catalogue.STALE.found(name)
        original = None if matches_path(name, self.settings.exclude) else self.site.open(name)
        if original is None:
            is_same = filecmp.cmp(self.site.root / name, path, shallow=False)
            if not is_same and is_picture(path):
                cleared = self.protector.picture(name, (self.site.root / name).read_bytes())
                is_same = cleared == path.read_bytes()
            return None if is_same else catalogue.CHANGED.found(name)
        original = without_way(as_published(original))
        try:
            protected = open_in(
                self.published, path.relative_to(self.root).as_posix(), original.format
            )
        except FalsetrailError as error:
            raise FalsetrailError(f"in the copy, {error}") from error
        if absent := self._absent_file(original, protected):
            return catalogue.OUR_FILE_MISSING.found(absent)
        return self._of(without_noindex(original), without_noindex(without_way(protected)))

    def _of(self, original: Document, protected: Document) -> Pair | tuple[Leftover, ...] | None:
        is_same, name = original.data == protected.data, original.name
        known, is_guarded = self.protector.known, name in self.originals.table.digests
        if is_document(name) and not is_same:
            is_guarded |= self.settings.documents == "redacted" or is_public_copy(protected)
        details = self.protector.find(original, is_guarded=is_guarded)
        passages = known.rules(original) if known.has_passages(original) else None
        if not (details or passages) and is_same and not self._may_show_others(original):
            return None
        if is_same and name in self.unlinked:
            return tuple(
                e for e in left_unlinked(self.protector, original, details) if e.cause == "left"
            )
        cutter = self.protector.cutter(name, contacts_of(details)) if is_guarded else None
        promised = known.promised(original, details)
        return Pair(original, protected, details, promised, False, cutter, passages)

    def _absent_file(self, original: Document, protected: Document) -> str | None:
        """A file of ours that the copy names and lacks. Every other check would fail for that."""
        named = {*_OUR_FILE.findall(protected.data)} - {*_OUR_FILE.findall(original.data)}
        # The core loads its add-on by itself, if an extension copies the page's text.
        named |= {each.replace(PLAIN.encode(), SCRIPTED.encode()) for each in named}
        ours = filter(is_our_file, map(bytes.decode, sorted(named)))
        return next((name for name in ours if protected.asset(name) is None), None)

    def _may_show_others(self, document: Document) -> bool:
        """Whether it needs our files though it has no contact, as with instant navigation."""
        is_wanted = self.site.is_folder and self.protector.known.sought
        return bool(is_wanted and self.protector.beside_protected(document))

    def strays(self) -> Iterator[Pair | Finding]:
        """The files that only the copy has. Each stands as its own original."""
        published, reviewer = open_site(self.copy), Reviewer(self.protector.known)
        # A deploy branch has its own .git, which hosts do not serve.
        yield from (catalogue.PRIVATE.found(n) for n in published.private if Path(n).name[0] != ".")
        for name in sorted(set(published.names) - set(self.site.names)):
            if is_our_file(name) or matches_path(name, self.settings.exclude):
                continue
            try:
                document = None if is_true_copy(self.root, name) else published.open(name)
            except FalsetrailError:
                document = None
            if document and (details := self.protector.find(document)):
                yield Pair(
                    document, document, details, self.protector.known.promised(document, details)
                )
            elif left := [e for e in reviewer.file(self.root, name).left if e.cause == "left"]:
                yield from (
                    replace(each.finding(), remedy=catalogue.LEAK_IN_STRAY.remedy) for each in left
                )
            else:
                yield catalogue.ADDED.found(name)


@dataclass(frozen=True)
class Proof:
    """It holds no document, so that one can be kept for each page of a large site."""

    name: str
    format: Format
    details: Details
    decoys: Details
    checks: tuple[Check, ...] = ()
    #: What the format has to say of this copy.
    review: tuple[Finding, ...] = ()
    #: The same for files of which one can be opened for all; None where each must be.
    likeness: str | None = None
    has_trace: bool = False


def prove(pair: Pair, protector: Protector) -> Proof:
    original, protected, details = pair.original, pair.protected, pair.details
    if pair.is_guarded:
        return Proof(pair.name, original.format, details, {})
    checks, review, layout = list[Check](), _guessable(pair, protector), ""
    if original.is_page:
        both = (original, protected, details, protector.known.rules(original))
        checks.append(undoes_to_original(*both))
        checks += [twin_test(*both)] if details or pair.passages else []
        review += (*hydration_limits(original, details), *scripts_first.limits(protected, details))
        layout = likeness(*both)
    elif original.format == "text":
        checks.append(unchanged(original, protected, protector.plan(original, details)))
    return Proof(
        pair.name,
        pair.original.format,
        pair.details,
        format_of(original).decoys(protected),
        tuple(checks),
        tuple(review),
        repr((layout, sorted(pair.details), _in_the_source(pair))) if layout else None,
        has_trace=any(each.outcome == "failed" for each in checks[1:]),
    )


def _guessable(pair: Pair, protector: Protector) -> list[Finding]:
    if not pair.promised.get("email"):
        return []
    names = pair.details.get("name") or detect(pair.original, ["name"]).get("name", ())
    details: Details = {"name": names, "email": pair.promised["email"]}
    return guess_findings(pair.original, details, protector.settings.site_url, pair.name)


def _in_the_source(pair: Pair) -> list[list[Category]]:
    """The search for the values: a page that still spells one is unlike those that do not."""
    sought = contacts_of(pair.promised)

    def spelt(document: Document) -> list[Category]:
        lines = lines_of(document, sought)
        return sorted(c for c, values in sought.items() if not lines.keys().isdisjoint(values))

    if not (found := spelt(pair.protected)):
        return []
    return [found, spelt(pair.protected.with_text(without_our_escapes(pair.protected.text)))]
