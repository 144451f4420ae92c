"""Check every file's source, open one file of each kind, and say what came of it for each."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple, TypeVar

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.html.versions import is_our_file
from falsetrail.site.files import Site
from falsetrail.site.memory import Memory, Step
from falsetrail.verification.evidence import scraped_text
from falsetrail.verification.opener import Opener
from falsetrail.verification.originals import check_originals
from falsetrail.verification.pairs import Pair, Pairing
from falsetrail.verification.results import Reading, VerifiedDocument, VerifyResult, findings_of

Item = TypeVar("Item")
T = TypeVar("T")
#: A page that has failed already is opened only to show how. This many show enough.
_MOST_FAILED_OPENED = 3
#: Each takes a browser tab. More than this only adds memory.
_MOST_THREADS = 8


class _Proof(NamedTuple):
    """What a file's bytes show. It holds no document, so that a large site can keep them all."""

    #: For a file that is to be opened, or that another is opened for.
    document: VerifiedDocument | None = None
    likeness: str = ""
    findings: tuple[Finding, ...] = ()
    errors: tuple[str, ...] = ()


@dataclass
class Run:
    pairing: Pairing
    opener: Opener
    memory: Memory
    _errors: list[str] = field(default_factory=list)
    _documents: dict[str, VerifiedDocument] = field(default_factory=dict)
    #: For each file, the one that is opened for it; "" if it has failed, and none is.
    _opened_for: dict[str, str] = field(default_factory=dict)

    def result(self) -> VerifyResult:
        site, opener, both = self.pairing.site, self.opener, self.pairing
        with opener.browser:
            documents = self._checked()
        self.memory.save()
        is_shown = opener.evidence and both.protector.known.passages.are_wanted
        names = site.readable(both.settings) if is_shown else []
        pages = (each for each in replace(site, root=both.root).documents(names) if each.is_page)
        scraped = {each.name: scraped_text(each) for each in pages}
        model, errors = opener.model.name if opener.model else None, tuple(self._errors)
        return VerifyResult(documents, errors, model, len(site.names), as_scraped=scraped)

    def _checked(self) -> tuple[VerifiedDocument, ...]:
        site, opener = self.pairing.site, self.opener
        self._errors += site.errors
        opened = for_each(self._to_open(), opener.open, site, self._errors, not opener.model)
        seen = {each.path: each for each in opened}
        for name, by in self._opened_for.items():
            self._complete(self._documents[name], by, seen.get(by))
        self._documents |= {name: seen[name] for name in seen if name not in self._opened_for}
        guarded = check_originals(self.pairing, opener.browser, self.memory)
        for name, check in guarded if self.pairing.table else ():
            own = self._add(name, findings_of([check], name))
            self._documents[name] = replace(own, checks=(*own.checks, check))
        if not self._documents and not site.is_folder:
            self._add(site.names[0], ())
        order = {name: index for index, name in enumerate(site.names)}
        documents = sorted(self._documents.values(), key=lambda d: order.get(d.path, len(order)))
        return tuple(map(self._settled, documents))

    def _to_open(self) -> Iterator[Pair]:
        """Check the files' sources one by one, while those that were yielded are being opened."""
        both, site, first_of, failed = self.pairing, self.pairing.site, dict[str, str](), 0

        def facts(name: str) -> str:
            groups = (both.table.digests, both.table.moved, both.unlinked)
            return f"{both.protector.facts(site, name)}{[name in each for each in groups]}"

        # The shortest page of each layout is the one to open: picturing takes time by the pixel.
        names = [name for name in site.names if not is_our_file(name)]
        names.sort(key=lambda name: (site.root / name).stat().st_size)
        step = Step("proof", self._prove, _Proof, [site.assets, both.published.assets], facts)
        for proof, likeness, findings, errors in self.memory.run(step, names):
            self._errors += errors
            for finding in findings:
                self._add(finding.file, [finding])
            if not proof:
                continue
            self._documents[proof.path], by = proof, proof.path
            if likeness and not self.opener.thorough:
                if self._settled(proof).failures:
                    by = by if (failed := failed + 1) <= _MOST_FAILED_OPENED else ""
                else:
                    by = first_of.setdefault(likeness, by)
            self._opened_for[proof.path] = by
            if by == proof.path:
                yield self._pair(proof)
        for stray in both.strays() if site.is_folder else ():
            if isinstance(stray, Pair):
                yield stray
            else:
                self._add(stray.file, [stray])

    def _prove(self, name: str) -> _Proof:
        with _noting(self.pairing.site, errors := list[str]()):
            pair = self.pairing.pair(name)
            return _Proof(*pair.prove()) if isinstance(pair, Pair) else _Proof(findings=(*pair,))
        return _Proof(errors=tuple(errors))

    def _pair(self, proof: VerifiedDocument) -> Pair:
        if not isinstance(pair := self.pairing.pair(proof.path), Pair):
            raise FalsetrailError(f"{proof.path}: changed while it was being verified")
        has_trace = any((c.name, c.outcome) == ("twin test", "failed") for c in proof.checks)
        return replace(pair, has_trace=has_trace)

    def _add(self, name: str, findings: Iterable[Finding]) -> VerifiedDocument:
        """Add findings to a file's entry. Many pages may lack one file, which is said once."""
        own = self._documents.get(name) or VerifiedDocument(name, {}, {})
        self._documents[name] = replace(own, findings=(*dict.fromkeys((*own.findings, *findings)),))
        return self._documents[name]

    def _complete(self, proof: VerifiedDocument, by: str, seen: VerifiedDocument | None) -> None:
        """Add to a file's entry what opening it, or another of its layout, showed."""
        name, found = proof.path, list[Finding]()
        if seen:
            is_own, checks = seen.path == name, (*proof.checks, *seen.checks)
            before, after = (
                r if is_own else Reading(r.exposure) for r in (seen.before, seen.after)
            )
            self._documents[name] = replace(
                proof, before=before, after=after, checks=checks, cached=seen.cached, opened=by
            )
            # A limit that names a value excuses its leak.
            excused = {each.value for each in proof.findings if each.weight == "limit"} - {""}
            own = seen.findings if is_own else self._by_analogy(proof, seen)
            found += (each for each in own if each.value not in excused)
        elif not by:
            pair = self._pair(proof)
            found += pair.leaks([*chain(*pair.spelt(beside_escapes=True).values())])
        if by and not (seen and any(c.outcome != "unknown" for c in seen.checks or proof.checks)):
            found.append(catalogue.UNCHECKED.found(name))
        self._add(name, found)

    def _by_analogy(self, proof: VerifiedDocument, seen: VerifiedDocument) -> Iterator[Finding]:
        """Yield the findings of the page that was opened, as they apply to another like it."""
        faults = {check.name for check in seen.checks if check.outcome != "passed"}
        for each in (each for each in seen.findings if not each.value):
            detail = f"as on {seen.path}" if each.name in faults else each.detail
            yield replace(each, file=proof.path, line=None, detail=detail)
        for category, values in seen.details.items():
            if leaks := [each for each in seen.findings if each.value in values]:
                pair = self._pair(proof)
                own = pair.spelt().get(category) or pair.promised.get(category, ())
                yield from pair.leaks(own, own if all(e.weight == "limit" for e in leaks) else ())

    def _settled(self, document: VerifiedDocument) -> VerifiedDocument:
        found = [self.pairing.settings.with_acceptance(each) for each in document.findings]
        # A value that stands there in plain is a trace too, and is the better thing to say.
        if any(each.is_failure and each.name == "unprotected" and each.line for each in found):
            found = [each for each in found if each.name != "twin test"]
        return replace(document, findings=tuple(found))


@contextmanager
def _noting(site: Site, errors: list[str]) -> Iterator[None]:
    """A bad file in a folder adds to `errors`. Any other ends the run."""
    try:
        yield
    except FalsetrailError as error:
        if isinstance(error, UnavailableError) or not site.is_folder:
            raise
        errors.append(str(error))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def for_each(
    items: Iterable[Item],
    work: Callable[[Item], T | None],
    site: Site,
    errors: list[str],
    in_parallel: bool,
) -> Iterator[T]:
    """Yield the results of work on a site's files, in order. A bad file adds to `errors`."""

    def attempt(item: Item) -> T | None:
        with _noting(site, errors):
            return work(item)
        return None

    if not (in_parallel and site.is_folder):
        yield from filter(None, map(attempt, items))
        return
    with ThreadPoolExecutor(threads := min(cores() + 1, _MOST_THREADS)) as pool:
        # Few at a time, so that Ctrl-C or a fatal error does not wait for the whole site.
        pending: deque[Future[T | None]] = deque()
        for item in items:
            pending.append(pool.submit(attempt, item))
            if len(pending) > 2 * threads and (result := pending.popleft().result()):
                yield result
        yield from filter(None, (each.result() for each in pending))
