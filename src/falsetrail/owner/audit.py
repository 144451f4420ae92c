"""Find out what scrapers get from files, folders and deployed pages."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from falsetrail import catalogue
from falsetrail.bench.models import Model
from falsetrail.browser import Browser
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_of, lines_of
from falsetrail.html.output.markup import FOLDER
from falsetrail.html.twin import twin_test
from falsetrail.html.versions import is_our_file, is_protected
from falsetrail.owner import GivenDetails, Progress, as_model, quiet
from falsetrail.owner.protect import protect
from falsetrail.scan import CATEGORIES, Details, contacts_of
from falsetrail.scan.hits import sight
from falsetrail.scan.known import merge
from falsetrail.settings import StrPath, find_settings
from falsetrail.site.account import account_of
from falsetrail.site.contacts import KnownDetails, true_details
from falsetrail.site.deployed_page import fetch_page, is_url
from falsetrail.site.files import open_site
from falsetrail.site.review import Review, Reviewer
from falsetrail.site.scripted_pages import need_when_served
from falsetrail.verification.evidence import evidence_of
from falsetrail.verification.guessable import guessable
from falsetrail.verification.model_answers import ask, conclude, supported
from falsetrail.verification.results import AuditedDocument, AuditResult, Reading
from falsetrail.verification.run import for_each
from falsetrail.verification.scrape import Scrape, held_in


def audit(
    paths: StrPath | Iterable[StrPath],
    *,
    details: GivenDetails | None = None,
    config: StrPath | None = None,
    model: str | Model | None = None,
    remote_assets: bool = False,
    evidence: bool = False,
    progress: Progress = quiet,
    also: GivenDetails | None = None,
    hide: str | Collection[str] | None = None,
) -> AuditResult:
    """Find out what scrapers get from files, folders or deployed pages.

    Args:
        paths: One or more files, folders or URLs. No link is followed to another page.
        details: The true details by category, as in `{"email": "jo@example.org"}`. A category that
            is given is not detected.
        config: The settings file. By default, the falsetrail.toml beside the input or in the
            current folder.
        model: A language model to ask too, or its spec, such as
            "hf:HuggingFaceTB/SmolLM2-360M-Instruct".
        remote_assets: Whether pages may load styles, fonts and scripts from other hosts.
        evidence: Whether to keep each reader's text and a picture, for a report.
        progress: Called with a line that says what is being worked on.
        also: More true details, in the same form. They add to those that are detected.
        hide: "career", "all", or some of "work", "education", "affiliation" and "occupation":
            the passages that scrapers should not get. Each that they do get is a finding.

    Returns:
        What each reader got from each document. A bad file inside a folder is listed in `errors`.

    Raises:
        FalsetrailError: For bad settings, or a named file that is missing or damaged.
        UnavailableError: If the model or an optional package is missing.

    Example:
        >>> falsetrail.audit("cv.md").leaks
        True
    """
    targets = [paths] if isinstance(paths, str | os.PathLike) else paths
    loaded, results = as_model(model), list[AuditResult]()
    given = {"details": details, "also": also, "hide": hide}
    with Browser(remote_assets=remote_assets) as browser:
        for target in (os.fspath(each) for each in targets):
            settings = find_settings(config, None if is_url(target) else Path(target))
            known = KnownDetails(settings.overridden(**given), CATEGORIES)
            auditor = _Auditor(known, browser, loaded, evidence, progress)
            result = auditor.url(target) if is_url(target) else auditor.path(target)
            if not is_url(target) and (result.leaks or _to_hide(result)):
                result = _with_trial(result, target, {**given, "config": config})
            results.append(result)
    return sum(results, AuditResult((), model=loaded.name if loaded else None))


def _is_remainder(finding: Finding) -> bool:
    return (finding.weight, finding.name) == catalogue.REMAINDER[:2]


def _to_hide(result: AuditResult) -> list[Finding]:
    """Return the findings of passages and names that scrapers get, and should not."""
    told = result.account.findings
    return [f for f in told if _is_remainder(f) or (f.is_failure and f.name == "passage")]


def _with_trial(result: AuditResult, target: str, options: dict[str, Any]) -> AuditResult:
    """Protect a throwaway copy, so that the owner is told to mend only what that would leave."""
    try:
        with TemporaryDirectory() as folder:
            copy = protect(target, Path(folder, "copy"), verify=False, **options)
    except FalsetrailError:  # `protect` says why, if the owner goes on to run it.
        return replace(result, curable=(target,))
    told, left = result.account.findings, [f for f in copy.all_findings if f.is_failure and f.value]
    found = {(d.path, value) for d in copy.documents for value in chain(*d.details.values())}
    leaks = [(d.name, value) for d in result.documents for value in chain(*d.leaking.values())]
    left += (catalogue.LEAK.found(leak[0], value=leak[1]) for leak in leaks if leak not in found)
    staying = [each for each in copy.all_findings if _is_remainder(each)]
    kept = {(each.file, each.value) for each in (*left, *staying)}
    plain = {each.file for each in _to_hide(result) if each.is_failure}
    cured = [each for each in told if _is_remainder(each) and (each.file, each.value) not in kept]
    findings = [*(each for each in told if not _is_remainder(each)), *staying]
    passage, lead = catalogue.PASSAGE_PLAIN, "Protecting will not stop this leak."
    findings += (
        passage.found(f.file, f.line, detail=f.value) for f in cured if f.file not in plain
    )
    incurable = (
        replace(f, weight="warning", text=f"{lead} {f.text}") for f in left if f not in told
    )
    return replace(
        result,
        account=replace(result.account, findings=tuple(findings)),
        curable=(target,) * bool(plain or cured or set(leaks) - kept),
        incurable=tuple(incurable),
    )


@dataclass(frozen=True)
class _Auditor:
    known: KnownDetails
    browser: Browser
    model: Model | None
    evidence: bool
    progress: Progress

    def path(self, target: str) -> AuditResult:
        site = open_site(Path(target), [self.known.settings.source])
        names, errors = site.readable(self.known.settings), list(site.errors)
        if not names and not errors:
            raise FalsetrailError(f"{target}: holds no file to audit")
        self.known.learn(site)

        def work(name: str) -> AuditedDocument | None:
            document, is_named = site.open(name), not site.is_folder and name == site.names[0]
            return self._document(document, str(site.root / name), is_named) if document else None

        found = tuple(for_each(names, work, site, errors, not self.model))
        account = account_of(Reviewer(self.known).site(site), self.known)
        return AuditResult(found, tuple(errors), account=account)

    def url(self, target: str) -> AuditResult:
        self.progress(f"Fetching {target}")
        documents, found, errors = [], [], list[str]()
        for url, document in fetch_page(target, errors):
            documents.append(document)
            self.known.passages.add(self.known.passages.stated_in(document))
            if audited := self._document(document, url, url == target):
                self.known.add(audited.details)
                found.append(audited)
        review, reviewer = Review(), Reviewer(self.known)
        for document in documents:
            review.add(reviewer.read(document))
        return AuditResult(tuple(found), tuple(errors), account=account_of(review, self.known))

    def _document(self, document: Document, path: str, is_named: bool) -> AuditedDocument | None:
        """Audit one document. Return None for a script or the like that holds no detail."""
        kind, known, settings = format_of(document), self.known, self.known.settings
        if not kind.is_supporting:
            self.progress(f"Reading {path}")
        scrape = Scrape(document, self.browser).run(kind.main_readers)
        decoys = kind.decoys(document)
        # A script may write a contact that the file does not spell.
        sighted = sight("\n".join(scrape.texts(["rendered"])))
        sure = (e[:2] for e in sighted if e.category in known.undetermined and not e.doubt)
        details, answers = known.of(document, true_details(sure, decoys)), {}
        if kind.is_supporting and not details and not is_named:
            return None
        # In a site, minutes of model time go only to the pages that have something to lose.
        if self.model and (is_named or contacts_of(details)):
            answers = ask(self.model, scrape, CATEGORIES, self.progress)
            missing = [each for each in known.undetermined if each not in details]
            details = known.of(document, details, supported(answers, document, missing))
        details = merge(settings.details, details) if is_named else details
        scrape.run(scrape.readers if details or decoys else ())
        conclusions = tuple(conclude(answers, details, decoys))
        traces = self._traces(document, details)
        has_trace = any(each.is_failure for each in traces)
        exposure = tuple(scrape.exposure(details, decoys, conclusions, has_trace))
        evidence = evidence_of(scrape, details) if self.evidence and details else None
        # The settings go by the path from the site's root, and the owner by the one that they gave.
        own = (*traces, *self._cautions(document, details, path))
        named = (replace(each, file=document.name) for each in own)
        findings = tuple(replace(settings.with_acceptance(each), file=path) for each in named)
        lines, reading = lines_of(document, details), Reading(exposure, conclusions, evidence)
        audited = AuditedDocument(path, details, decoys, lines, reading, findings, document.name)
        return self._with_values(audited, scrape)

    def _with_values(self, audited: AuditedDocument, scrape: Scrape) -> AuditedDocument:
        """Say which values of the exposed categories no scraper got, and which are accepted."""
        unseen, accepted = list[str](), dict[str, str]()
        for category, got in held_in(scrape.texts(), audited.leaking).items():
            # A model or a trace may give away a value that no text spells. It is not known which.
            got = got or audited.details[category]
            unseen += (value for value in audited.details[category] if value not in got)
            # An entry may name the value, or the finding that `protect` or `verify` made of it.
            for value, key in ((each, k) for each in got for k in (*catalogue.LEAKS, each)):
                if entry := self.known.settings.acceptance(audited.name, key):
                    accepted[value] = entry.why
        return replace(audited, unseen=tuple(unseen), accepted=accepted)

    def _traces(self, page: Document, details: Details) -> list[Finding]:
        """Return what the twin test finds in a page that we protected.

        The copy, undone, stands in for the original. So what was added to it outside our markup is
        in both twins, and only `verify` can see it.
        """
        if not contacts_of(details) or not is_protected(page):
            return []
        rules = self.known.rules(page)
        # A deployed page is named from its host's root, and was protected from its site's.
        ours = (name.rpartition(f"{FOLDER}/")[0] for name in page.assets if is_our_file(name))
        if root := next((each for each in ours if each and page.name.startswith(each)), ""):
            assets = {name.removeprefix(root): data for name, data in page.assets.items()}
            page = replace(page, name=page.name.removeprefix(root), assets=assets)
        check = twin_test(page, page, details, rules)
        kind = catalogue.TRACE if check.outcome == "failed" else catalogue.TRACE_UNKNOWN
        return [] if check.outcome == "passed" else [kind.found(reason=check.reason)]

    def _cautions(self, document: Document, details: Details, path: str) -> Iterator[Finding]:
        settings = self.known.settings
        for email in guessable(document, details, path if is_url(path) else settings.site_url):
            yield catalogue.GUESSABLE.found(value=email)
        if document.origin:
            for url, why in list(document.origin.blocked.items()):
                yield catalogue.BLOCKED.found(detail=f"{url[:200]}: {why}")
            yield from need_when_served(document, details, settings, self.browser)
