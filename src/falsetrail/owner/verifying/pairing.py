"""Each file of the original beside its copy, and what can be said of them from their bytes."""

import filecmp
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from falsetrail.details import Details
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.finding import Finding
from falsetrail.formats.opening import format_of, is_our_file, open_document
from falsetrail.owner.verifying import findings
from falsetrail.settings import Settings, matches_path
from falsetrail.site.compressed import is_true_copy
from falsetrail.site.contacts import KnownDetails
from falsetrail.site.files import Site, open_site
from falsetrail.site.inspecting import Inspector


@dataclass(frozen=True)
class Pair:
    original: Document
    protected: Document
    details: Details
    #: The details less those that this file keeps public on purpose.
    promised: Details
    #: Whether the copy failed the twin test, so that pieces of a value count as the value.
    has_trace: bool = False

    @property
    def name(self) -> str:
        return self.original.name


@dataclass(frozen=True)
class Pairing:
    site: Site
    copy: Path
    settings: Settings
    known: KnownDetails

    @property
    def root(self) -> Path:
        return self.copy if self.copy.is_dir() else self.copy.parent

    def is_named(self, name: str) -> bool:
        return not self.site.is_folder and name == self.site.names[0]

    def pair(self, name: str) -> Pair | Finding | None:
        """None for a file that is as it was and holds no detail."""
        path = self.copy if self.is_named(name) and self.copy != self.root else self.root / name
        if self.is_named(name):
            if not path.is_file():
                raise FalsetrailError(f"{path}: No such file or directory")
        elif not path.is_file() or not path.resolve().is_relative_to(self.root.resolve()):
            return findings.missing(name)
        # Hosts send a compressed copy in place of the file beside it.
        if is_true_copy(self.site.root, name):
            return None if is_true_copy(self.root, name) else findings.stale(name)
        original = None if matches_path(name, self.settings.exclude) else self.site.open(name)
        if original is None:
            is_same = filecmp.cmp(self.site.root / name, path, shallow=False)
            return None if is_same else findings.changed(name)
        original = format_of(original).as_published(original)
        details = self.known.of(original)
        try:
            protected = open_document(path, self.root, original.format)
        except FalsetrailError as error:
            raise FalsetrailError(f"in the copy, {error}") from error
        if not details and original.data == protected.data and not self._may_show_others(original):
            return None
        return Pair(original, protected, details, self.known.promised(original, details))

    def _may_show_others(self, document: Document) -> bool:
        """Whether it needs our files though it has no contact, as with instant navigation."""
        is_wanted = self.site.is_folder and self.known.sought
        kind, url = format_of(document), self.settings.site_url
        return bool(is_wanted and kind.beside_protected(document, url))

    def strays(self) -> Iterator[Pair | Finding]:
        """The files that only the copy has. Each stands as its own original."""
        published = open_site(self.copy)
        # A deploy branch has its own .git, which hosts do not serve.
        yield from (findings.private(n) for n in published.private if Path(n).name[0] != ".")
        for name in sorted(set(published.names) - set(self.site.names)):
            if is_our_file(name) or matches_path(name, self.settings.exclude):
                continue
            try:
                document = None if is_true_copy(self.root, name) else published.open(name)
            except FalsetrailError:
                document = None
            if document and (details := self.known.of(document)):
                yield Pair(document, document, details, self.known.promised(document, details))
            elif left := Inspector(self.known).file(self.root, name).left:
                yield from (replace(each.finding(), remedy=findings.DELETE) for each in left)
            else:
                yield findings.added(name)
