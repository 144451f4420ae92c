"""Is the protected copy the same for people, and different for scrapers?"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from falsetrail.browser import Browser
from falsetrail.details import Details, contacts_of
from falsetrail.document import Document
from falsetrail.editing.plan import Level
from falsetrail.errors import FalsetrailError
from falsetrail.formats.detecting import decoys_of
from falsetrail.formats.opening import format_of, open_document
from falsetrail.models import Model
from falsetrail.owner.arguments import (
    GivenDetails,
    Progress,
    StrPath,
    as_model,
    parse_fields,
    parse_level,
    quiet,
    settle,
)
from falsetrail.owner.exposure.evidence import gather
from falsetrail.owner.exposure.model_answers import ask, conclude
from falsetrail.owner.exposure.readers import Views, judge, read, readers_for
from falsetrail.owner.results import Reading, VerifiedDocument, VerifyResult
from falsetrail.owner.threads import for_each
from falsetrail.owner.verifying import cache, findings
from falsetrail.reading import SCRAPER_TIERS
from falsetrail.settings import Settings
from falsetrail.site.contacts import KnownDetails, good_documents, readable_names
from falsetrail.site.files import Site, open_site


def verify(
    original: StrPath,
    protected: StrPath,
    *,
    details: GivenDetails | None = None,
    config: StrPath | None = None,
    fields: str | Collection[str] = "contact",
    level: Level = "invisible",
    model: str | Model | None = None,
    remote_assets: bool = False,
    evidence: bool = False,
    progress: Progress = quiet,
) -> VerifyResult:
    """Compare a file or a folder with its protected copy.

    `fields` and `level` say what was promised. A web page states its own level; a PDF does not.
    For one file, `protected` may be the folder that `protect` wrote.
    """
    source, copy, level = Path(original), Path(protected), parse_level(level)
    settings = settle(config, source, details)
    site = open_site(source, [settings.source])
    if not copy.exists():
        raise FalsetrailError(f"{copy}: No such file or directory")
    if site.is_folder and not copy.is_dir():
        raise FalsetrailError(f"{copy}: is a file, but the original is a folder")
    known = KnownDetails(settings, parse_fields(fields))
    known.learn(site)
    verifier = Verifier(settings, known, level, as_model(model), remote_assets, evidence, progress)
    return verifier.run(site, copy)


@dataclass(frozen=True)
class Verifier:
    settings: Settings
    known: KnownDetails
    level: Level
    model: Model | None
    remote_assets: bool
    evidence: bool
    progress: Progress

    def run(self, site: Site, copy: Path) -> VerifyResult:
        errors, names = list(site.errors), readable_names(site, self.settings)
        root = copy if copy.is_dir() else copy.parent
        with Browser(remote_assets=self.remote_assets) as browser:

            def work(name: str) -> VerifiedDocument | None:
                is_named = not site.is_folder and name == site.names[0]
                path = copy if is_named and copy != root else root / name
                if not path.is_file() or not (
                    is_named or path.resolve().is_relative_to(root.resolve())
                ):
                    if is_named:
                        raise FalsetrailError(f"{path}: No such file or directory")
                    return VerifiedDocument(name, {}, {}, failures=("is missing from the copy",))
                if (original := site.open(name)) is None:
                    return None
                original = format_of(original).as_published(original)
                protected = open_document(path, root, original.format)
                return self._document(original, protected, browser, is_named)

            results = for_each(
                names,
                work,
                errors if site.is_folder else None,
                parallel=site.is_folder and not self.model,
            )
            documents = tuple(results)
            if site.is_folder:
                documents += tuple(self._strays(site, copy, browser))
        return VerifyResult(documents, tuple(errors), self.model.name if self.model else None)

    def _strays(self, site: Site, copy: Path, browser: Browser) -> Iterator[VerifiedDocument]:
        """The files that only the copy has, where scrapers get a true value from them."""
        published = open_site(copy)
        added = sorted(set(published.names) - set(site.names))
        # A deploy branch has its own .git, which hosts do not serve.
        for name in (name for name in published.private if not Path(name).name.startswith(".")):
            yield VerifiedDocument(name, {}, {}, failures=("is private, and is in the copy",))
        for document in good_documents(replace(published, names=added), self.settings):
            if details := self.known.of(document):
                after = self._read(document, details, decoys_of(document), browser)
                if failures := tuple(findings.leaks(document, after.exposure, details, self.level)):
                    yield VerifiedDocument(document.name, details, {}, failures=failures)

    def _document(
        self, original: Document, protected: Document, browser: Browser, is_named: bool
    ) -> VerifiedDocument | None:
        details = self.known.of(original)
        if not details and (original.data == protected.data or format_of(original).is_supporting):
            return VerifiedDocument(original.name, {}, {}) if is_named else None
        model = self.model and (self.model.name, self.model.revision)
        key = cache.fingerprint(original, protected, details, self.level, model)
        can_cache = not self.evidence and not self.remote_assets
        if can_cache and (remembered := cache.recall(key)):
            return remembered
        self.progress(f"Verifying {original.name}")
        result = self._compare(original, protected, details, browser)
        if can_cache and not result.failures and not result.is_inconclusive:
            cache.remember(key, result)
        return result

    def _compare(
        self, original: Document, protected: Document, details: Details, browser: Browser
    ) -> VerifiedDocument:
        kind, decoys = format_of(original), decoys_of(protected)
        level = kind.level_of(protected) or self.level
        notices, failures = kind.caveats(original, browser), list[str]()
        before = self._read(original, details, decoys_of(original), browser)
        after = self._read(protected, details, decoys, browser)
        if (limit := kind.limit(level)) and any(
            each.verdict == "exposed" and each.tier in SCRAPER_TIERS for each in after.exposure
        ):
            notices.append(limit)
            if original.data == protected.data and not decoys:
                failures.append("is the original, unchanged")
        checks = kind.compare(original, protected, contacts_of(details), decoys, browser)
        failures += (f"people would notice: {line}" for line in findings.grouped(checks, "failed"))
        failures += findings.leaks(protected, after.exposure, details, level)
        notices += (f"Not checked: {line}" for line in findings.grouped(checks, "unknown"))
        return VerifiedDocument(
            original.name,
            details,
            decoys,
            before,
            after,
            tuple(checks),
            tuple(failures),
            tuple(notices),
        )

    def _views(self, document: Document, details: Details, browser: Browser) -> Views:
        names = list(readers_for(document.format))
        kind = format_of(document)
        quick = {} if self.evidence else kind.quick_views(document, details, browser)
        views = {**read(document, browser, [name for name in names if name not in quick]), **quick}
        return {name: views[name] for name in names}

    def _read(
        self, document: Document, details: Details, decoys: Details, browser: Browser
    ) -> Reading:
        views = self._views(document, details, browser)
        if self.model:
            self.progress(f"Asking {self.model.name} about {document.name}")
        conclusions = conclude(ask(self.model, document, views, list(details)), details, decoys)
        known_decoys = {category: decoys[category] for category in details if category in decoys}
        return Reading(
            judge(document.format, views, details, known_decoys, conclusions),
            conclusions,
            gather(document, views, details, browser) if self.evidence else None,
        )
