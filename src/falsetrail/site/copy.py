"""Write the protected copy of a site: each file protected, or copied as it is."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from hashlib import sha256
from itertools import chain
from pathlib import Path

from falsetrail import catalogue
from falsetrail.document import Assets, Document
from falsetrail.documents import is_document, public_copy
from falsetrail.documents.cutting import Offer
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.formats import format_named_by, format_of
from falsetrail.html.output.store import is_fallback, shared_by
from falsetrail.html.references import linked_files
from falsetrail.html.versions import is_our_file
from falsetrail.plan import Defended, Leftover, NotApplicable
from falsetrail.scan import Details, values_of
from falsetrail.scan.known import locate_all
from falsetrail.settings import matches_path
from falsetrail.site import account, derived
from falsetrail.site.account import Account, ProtectedDocument
from falsetrail.site.containers import is_picture
from falsetrail.site.files import Site, as_published, has_server_code
from falsetrail.site.guarded_files import GuardedFiles, find_guarded, left_unlinked, without_way
from falsetrail.site.memory import Memory, Step
from falsetrail.site.output import MANIFEST, keep_modes
from falsetrail.site.protector import Protector
from falsetrail.site.review import Review
from falsetrail.site.scripted_pages import DrawnContacts, put_scripts_first

_TOLD_EVERY = 100
_NOT_COPIED = "which are not in the output. To protect them too, name the whole folder."


@dataclass
class Outcome(Review):
    """What came of writing some files, with the review of them."""

    documents: list[ProtectedDocument] = field(default_factory=list)
    #: The files that pages added or changed. They are written last, over the plain copies.
    assets: dict[str, bytes] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    #: The files that are no documents. They are looked into once the copy is complete.
    others: list[str] = field(default_factory=list)
    #: Of one file's outcome: the digest of each of its assets, and last of its copy, by name.
    digests: dict[str, bytes] = field(default_factory=dict)
    #: Fallback pages, which hold only what all the pages that share them say.
    shared: dict[str, bytes] = field(default_factory=dict)
    #: For each page whose scripts may read a value, a key that pages like it share.
    script_keys: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    site: Site
    stage: Path
    protector: Protector
    guarded: GuardedFiles

    def facts(self, name: str) -> str:
        return self.protector.facts(self.site, name) + self.guarded.facts(name)

    def run(self, name: str) -> Outcome:
        """Write one file's copy into the stage."""
        outcome = Outcome()
        # An earlier run's files may hold old values. Only an excluded page still needs them.
        is_outdated = is_our_file(name) and not self.protector.settings.exclude
        if is_outdated or name in self.guarded.table.moved:
            return outcome
        try:
            data = self._protect(name, outcome)
        except FalsetrailError as error:
            if isinstance(error, UnavailableError) or not self.site.is_folder:
                raise
            outcome.errors.append(f"{error}. It was copied unprotected")
            outcome.unread[name] = account.REFUSED
            data = None
        if data is None:
            (self.stage / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.site.root / name, self.stage / name)
        else:
            _write(self.stage / name, data)
            outcome.digests = {n: _digest(each) for n, each in outcome.assets.items()}
            outcome.digests[name] = sha256(data).digest()
        return outcome

    def finish(self, total: Outcome) -> None:
        """Documents without details may need our files too, once others are protected."""
        if not any(map(is_our_file, total.assets)):
            return
        known = self.protector.known
        for name in (d.path for d in total.documents if not d.details and not is_document(d.path)):
            if (document := self.site.open(name)) and not known.has_passages(document):
                document = without_way(as_published(document))
                with suppress(FalsetrailError):
                    if ready := self.protector.beside_protected(document):
                        ready = self.guarded.leading(document, ready)
                        total.assets |= {**ready.assets, name: ready.data}

    def close_account(self, total: Outcome) -> Account:
        """Also gives `total.documents` the values that are left, less those that are accepted."""
        known, left = self.protector.known, dict[str, dict[Leftover, None]]()
        for name in (name for name in total.others if not derived.is_true_copy(self.stage, name)):
            total.add(self.protector.reviewer.file(self.stage, name))
        for name in self.site.readable(known.settings):
            total.add(self.protector.reviewer.name(name))
        for each in (each for each in total.left if each.cause == "left"):
            if known.settings.with_acceptance(each.finding()).accepted is None:
                left.setdefault(each.file, {})[each] = None
        total.documents = [replace(d, left=tuple(left.pop(d.path, ()))) for d in total.documents]
        total.documents += (
            ProtectedDocument(name, values_of((e.category, e.value) for e in rest), {}, tuple(rest))
            for name, rest in left.items()
        )
        return account.account_of(total, known, account.files_in(self.site, self.stage, total))

    def _protect(self, name: str, outcome: Outcome) -> bytes | None:
        """The new bytes; None where the file is to be copied."""
        if is_our_file(name):
            return None
        if matches_path(name, self.protector.settings.exclude):
            outcome.add(self.protector.reviewer.excluded(self.site.root, name))
            outcome.unread[name] = account.EXCLUDED
            return None
        if (document := self.site.open(name)) is None:
            outcome.others.append(name)
            return self._picture(name, outcome)
        if has_server_code(self.site.root / name):
            outcome.findings.append(catalogue.SERVER_CODE.found(name))
        document = without_way(as_published(document))
        is_redacted = self.protector.settings.documents == "redacted" and is_document(name)
        is_offered = name in self.guarded.offers
        details = self.protector.find(document, is_guarded=is_redacted or is_offered)
        result = Defended(document)
        if is_offered or is_redacted:
            if is_offered or self.protector.needs_public_copy(document):
                result = Defended(self._public_copy(document, details, outcome))
        elif name in self.guarded.unlinked:
            result = replace(result, left=tuple(left_unlinked(self.protector, document, details)))
        elif details or self.protector.known.has_passages(document):
            result = self._defend(document, details, outcome)
        if result.document is not document or details or not format_of(document).is_supporting:
            # The memory stores plain types alone.
            listed = {category: list(values) for category, values in details.items()}
            outcome.documents.append(ProtectedDocument(name, listed, result.decoys))
        copy, decoys = result.document, chain(*result.decoys.values())
        outcome.add(self.protector.reviewer.document(document, copy, details, result.left, decoys))
        return self.guarded.leading(document, copy).data

    def _public_copy(self, document: Document, details: Details, outcome: Outcome) -> Document:
        """Return a guarded file's copy, which offers the original, or else a redacted one."""
        protector, settings, name = self.protector, self.protector.settings, document.name
        cutter = protector.cutter(name, protector.to_cut_out(document, details))
        if offer := self.guarded.offers.get(name):
            cause = "the settings list it under guard" * matches_path(name, settings.guard)
            cause = cause or protector.known.passages.cause(document)
            data, cause = public_copy(document, cutter, offer, cause)
            told = catalogue.SINGLE_PAGE if cause else catalogue.GUARDED
            outcome.findings.append(told.found(name, cause=cause))
            outcome.findings += [catalogue.RELATIVE_OFFER.found()] * ("://" not in offer.url)
        else:
            data, cause = public_copy(document, cutter, Offer(words=settings.words))
            if cause:  # A single page would lead nowhere.
                raise FalsetrailError(f"{name}: cannot be redacted, since {cause}")
            outcome.findings.append(catalogue.REDACTED.found(name))
        return document.with_data(data)

    def _picture(self, name: str, outcome: Outcome) -> bytes | None:
        if not is_picture(path := self.site.root / name):
            return None
        if (cleared := self.protector.picture(name, data := path.read_bytes())) == data:
            return None
        outcome.findings.append(catalogue.PICTURE_CLEARED.found(name))
        return cleared

    def _defend(self, document: Document, details: Details, outcome: Outcome) -> Defended:
        name, settings = document.name, self.protector.settings
        for category, trap in settings.decoys.items():
            if any(match.category == category for match in locate_all(trap, details)):
                raise FalsetrailError(f"{settings.source}: the decoy {trap} is a true value")
        defended = self.protector.protect(document, details)
        if isinstance(defended, NotApplicable):
            raise FalsetrailError(f"{name}: {defended.reason}")
        for file, data in defended.document.assets.items():
            (outcome.shared if is_fallback(file) else outcome.assets)[file] = data
        if defended._script_key:
            outcome.script_keys[name] = defended._script_key
        outcome.notices += defended.notices
        outcome.findings += defended.findings
        linked = () if self.site.is_folder else linked_files(document)
        if files := [each for each in linked if format_named_by(each) and document.asset(each)]:
            outcome.notices.append(f"{name} links to {', '.join(files)}, {_NOT_COPIED}")
        return defended


def _without_bytes(outcome: Outcome) -> Outcome | None:
    """The memory keeps digests alone."""
    return replace(outcome, assets={}) if outcome.digests else None


def _with_bytes(earlier: Assets, stage: Path, stored: Outcome) -> Outcome | None:
    """Take a file's copy and its assets from the earlier output, if they are unchanged there."""
    files = {name: earlier.read(name) or b"" for name in stored.digests}
    if any(_digest(data) != stored.digests[name] for name, data in files.items()):
        return None
    name, data = files.popitem()
    _write(stage / name, data)
    return replace(stored, assets=files)


@lru_cache(maxsize=16)
def _digest(data: bytes) -> bytes:
    """Most pages bring the same script."""
    return sha256(data).digest()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def write_copy(
    protector: Protector,
    site: Site,
    stage: Path,
    earlier: Path,
    memory: Memory,
    processes: int,
    progress: Callable[[str], None],
    remote_assets: bool,
) -> tuple[Outcome, Account]:
    """Fill `stage` with the protected site. The protector has learnt the site's details already.

    A file that is as `memory` remembers it is taken from the `earlier` output.
    """
    drawn, total = DrawnContacts(site, protector.known, memory), Outcome(errors=list(site.errors))
    if private := ", ".join(name for name in site.private if Path(name).name != MANIFEST):
        total.notices.append(f"Left out, as they hold the true details: {private}.")
    total.hide(values_of(drawn.values))
    guarded = find_guarded(protector, site, memory)
    total.findings += (*drawn.findings, *guarded.findings)

    job, recall = Job(site, stage, protector, guarded), partial(_with_bytes, Assets(earlier), stage)
    step = Step("copy", job.run, Outcome, [site.assets], job.facts, _without_bytes, recall)
    for done, outcome in enumerate(memory.run(step, site.names, processes), start=1):
        shared = {n: shared_by(total.shared.get(n, d), d) for n, d in outcome.shared.items()}
        total.add(replace(outcome, shared=shared))
        if done % _TOLD_EVERY == 0 or done == len(site.names):
            progress(f"Documents done: {len(total.documents):,}")
    job.finish(total)
    for name, data in [*(total.assets | total.shared).items(), *guarded.files(site)]:
        _write(stage / name, data)
    for name, data in drawn.shielded(stage, protector.level):
        _write(stage / name, data)
    if drawn.values:
        derived.keep_derived_files_true(site, stage)
    keys = total.script_keys
    total.findings += put_scripts_first(protector, site, stage, keys, memory, remote_assets)
    if guarded.table:
        derived.add_noindex(stage)
    derived.compress_again(site, stage)
    closed = job.close_account(total)
    keep_modes(site, stage)
    return total, closed
