"""Each file of the original beside its copy, and what can be said of them from their bytes."""

import filecmp
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.documents import is_document, is_public_copy
from falsetrail.documents.cutting import Cutter
from falsetrail.documents.text import unchanged
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_of, lines_of, open_in
from falsetrail.html import scripts_first
from falsetrail.html.output.markup import FOLDER
from falsetrail.html.output.store import PLAIN, SCRIPTED
from falsetrail.html.scripts.of_page import hydration_limits
from falsetrail.html.twin import twin_test
from falsetrail.html.versions import is_our_file, level_of
from falsetrail.plan import Leftover, Level, Rules
from falsetrail.scan import Details, category_of, contacts_of
from falsetrail.scan.layers import without_our_escapes
from falsetrail.settings import matches_path
from falsetrail.site.contacts import detect
from falsetrail.site.containers import is_picture
from falsetrail.site.derived import copied_name, is_true_copy, without_noindex
from falsetrail.site.files import Site, as_published, open_site
from falsetrail.site.guarded_files import left_unlinked, table_in, unlinked_in, without_way
from falsetrail.site.protector import Protector
from falsetrail.verification.comparing.pages import lost_pictures
from falsetrail.verification.comparing.source import likeness, undoes_to_original
from falsetrail.verification.guessable import guessable
from falsetrail.verification.results import VerifiedDocument, findings_of

_OUR_FILE = re.compile(rb"falsetrail/[\w-]+\.(?:js|css|html)\b")


@dataclass(frozen=True)
class Pair:
    """A file that holds a detail or was changed, and its copy."""

    original: Document
    protected: Document
    details: Details
    protector: Protector
    #: Where the copy is the public one of a guarded or redacted document: what may be cut from it.
    cutter: Cutter | None = None
    #: The owner's rules, where they hide a passage of the original.
    passages: Rules | None = None
    #: Whether the copy failed the twin test, so that pieces of a value count as the value.
    has_trace: bool = False

    @property
    def name(self) -> str:
        return self.original.name

    @property
    def is_stray(self) -> bool:
        """Whether only the copy has the file, which then stands as its own original."""
        return self.original is self.protected

    @property
    def level(self) -> Level:
        return level_of(self.protected) or self.protector.level

    @cached_property
    def promised(self) -> Details:
        """The details less those that this file keeps public on purpose."""
        return self.protector.known.promised(self.original, self.details)

    def would_protect(self, value: str) -> bool:
        """Return whether the owner's settings would have this value hidden, had it been found."""
        known, category = self.protector.known, category_of(value)
        is_sought = category in known.categories and not known.settings.only
        return is_sought and not known.is_public(self.name, category, value)

    def spelt(self, *, beside_escapes: bool = False) -> Details:
        """Return the promised contacts that the copy's source still spells."""
        copy, sought = self.protected, contacts_of(self.promised)
        copy = copy.with_text(without_our_escapes(copy.text)) if beside_escapes else copy
        lines = lines_of(copy, sought)
        return {c: own for c in sought if (own := [v for v in sought[c] if v in lines])}

    def prove(self) -> tuple[VerifiedDocument, str]:
        """Return the checks that need no browser, and a key for the pages that look alike.

        One page can be opened for all that share a key. A file whose key is "" stands for itself.
        """
        original, protected, details = self.original, self.protected, self.details
        if self.cutter:
            return VerifiedDocument(self.name, details, {}), ""
        checks, found, key = [], list(self._guessable()), ""
        if original.is_page:
            both = (original, protected, details, self.protector.known.rules(original))
            checks.append(undoes_to_original(*both))
            checks += [twin_test(*both)] if details or self.passages else []
            found += hydration_limits(original, details)
            found += scripts_first.limits(protected, details)
            lost = lost_pictures(original, protected)
            found += (catalogue.LOST_PICTURE.found(self.name, detail=name) for name in lost)
            # A page that still spells a value is unlike those that do not.
            spelt = [*self.spelt()]
            plain = spelt and [*self.spelt(beside_escapes=True)]
            key = repr((likeness(*both), sorted(details), plain, spelt))
        elif original.format == "text":
            checks.append(unchanged(original, protected, self.protector.plan(original, details)))
        proof = VerifiedDocument(self.name, details, format_of(original).decoys(protected))
        findings = (*findings_of(checks, self.name), *found)
        return replace(proof, checks=tuple(checks), findings=findings), key

    def leaks(self, values: Collection[str], escaped: Collection[str] = ()) -> Iterator[Finding]:
        """Yield why scrapers get each of these values. The `escaped` are only in our escapes."""
        lines = lines_of(self.protected, self.promised)
        kept: Sequence[Leftover] = ()
        if values and not self.cutter:
            kept = self.protector.leftovers(self.original, self.details, self.level)
        left = {each.value: each for each in reversed(kept)}
        for value in values:
            where = self.name, lines.get(value, [None])[0], value
            if value in escaped:
                yield catalogue.ESCAPED.found(*where)
            elif self.is_stray:
                yield catalogue.LEAK_IN_STRAY.found(*where)
            elif value in left:
                yield left[value].finding()
            else:
                is_drawn = self.original.is_page and value not in lines and not self.has_trace
                yield (catalogue.LEAK if is_drawn else catalogue.UNPROTECTED).found(*where)

    def _guessable(self) -> Iterator[Finding]:
        if emails := self.promised.get("email"):
            names = self.details.get("name") or detect(self.original, ["name"]).get("name", ())
            url = self.protector.settings.site_url
            for email in guessable(self.original, {"name": names, "email": emails}, url):
                yield catalogue.GUESSABLE.found(self.name, value=email)


class Pairing:
    """A site and its copy, which is a folder or, for a site of one file, may be that file."""

    def __init__(self, site: Site, copy: Path, protector: Protector) -> None:
        self.site, self.copy, self.protector = site, copy, protector
        self.settings, self.root = protector.settings, copy if copy.is_dir() else copy.parent
        ours = sorted(f"{FOLDER}/{path.name}" for path in self.root.glob(f"{FOLDER}/*.js"))
        self.published = Site(self.root, ours, is_folder=True)
        #: The files that the copy guards, and the documents that it cannot, as nothing links them.
        self.table = table_in(self.published)
        self.unlinked = unlinked_in(site, self.settings, self.table)

    def pair(self, name: str) -> Pair | list[Finding]:
        """Return the file with its copy, or else all that there is to say of it."""
        site, is_named = self.site, not self.site.is_folder and name == self.site.names[0]
        path = self.copy if is_named and self.copy != self.root else self.root / name
        if is_named:
            if not path.is_file():
                raise FalsetrailError(f"{path}: No such file or directory")
        elif name in self.table.moved and not path.exists():
            return [catalogue.MOVED.found(name)]
        elif not path.is_file() or not path.resolve().is_relative_to(self.root.resolve()):
            return [catalogue.MISSING.found(name)]
        # Hosts send a compressed copy in place of the file beside it.
        if plain := copied_name(name):
            site.assets.asked.add(plain)
            self.published.assets.asked.add(plain)
        if is_true_copy(site.root, name):
            return [] if is_true_copy(self.root, name) else [catalogue.STALE.found(name)]
        original = None if matches_path(name, self.settings.exclude) else site.open(name)
        if original is None:
            is_same = filecmp.cmp(site.root / name, path, shallow=False)
            if not is_same and is_picture(path):
                cleared = self.protector.picture(name, (site.root / name).read_bytes())
                is_same = cleared == path.read_bytes()
            return [] if is_same else [catalogue.CHANGED.found(name)]
        original, own = without_way(as_published(original)), path.relative_to(self.root).as_posix()
        try:
            protected = open_in(self.published.assets, own, original.format)
        except FalsetrailError as error:
            raise FalsetrailError(f"in the copy, {error}") from error
        # Every other check would fail for a file of ours that the copy lacks.
        absent = _absent_files(original, protected)[:1]
        return absent or self._of(*map(without_noindex, (original, without_way(protected))))

    def _of(self, original: Document, protected: Document) -> Pair | list[Finding]:
        protector, is_same, name = self.protector, original.data == protected.data, original.name
        known, is_guarded = protector.known, name in self.table.digests
        if is_document(name) and not is_same:
            is_guarded |= self.settings.documents == "redacted" or is_public_copy(protected)
        details = protector.find(original, is_guarded=is_guarded)
        passages = known.rules(original) if known.has_passages(original) else None
        if is_same and not (details or passages):
            # It may need our files all the same, as with instant navigation.
            if not (self.site.is_folder and known.sought and protector.beside_protected(original)):
                return []
        elif is_same and name in self.unlinked:
            left = left_unlinked(protector, original, details)
            return [each.finding() for each in left if each.cause == "left"]
        cutter = protector.cutter(name, contacts_of(details)) if is_guarded else None
        return Pair(original, protected, details, protector, cutter, passages)

    def strays(self) -> Iterator[Pair | Finding]:
        """Yield the files that only the copy has."""
        published, reviewer = open_site(self.copy), self.protector.reviewer
        # A deploy branch has its own .git, which hosts do not serve.
        yield from (catalogue.PRIVATE.found(n) for n in published.private if Path(n).name[0] != ".")
        for name in sorted(set(published.names) - set(self.site.names)):
            if is_our_file(name) or matches_path(name, self.settings.exclude):
                continue
            document = None if is_true_copy(self.root, name) else published.open_if_good(name)
            if document and (details := self.protector.find(document)):
                yield Pair(document, document, details, self.protector)
            elif left := [e for e in reviewer.file(self.root, name).left if e.cause == "left"]:
                remedy = catalogue.LEAK_IN_STRAY.remedy
                yield from (replace(each.finding(), remedy=remedy) for each in left)
            else:
                yield catalogue.ADDED.found(name)


def _absent_files(original: Document, protected: Document) -> list[Finding]:
    named = {*_OUR_FILE.findall(protected.data)} - {*_OUR_FILE.findall(original.data)}
    # The core loads its add-on by itself, if an extension copies the page's text.
    named |= {each.replace(PLAIN.encode(), SCRIPTED.encode()) for each in named}
    ours = filter(is_our_file, map(bytes.decode, sorted(named)))
    return [catalogue.OUR_FILE_MISSING.found(n) for n in ours if protected.asset(n) is None]
