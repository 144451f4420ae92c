"""Write a protected copy of a file or a site."""

import gzip
import shutil
from collections.abc import Collection, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from falsetrail.defenses import Leftover, NotApplicable
from falsetrail.defenses.html.markup import is_our_file
from falsetrail.defenses.protocol import Level
from falsetrail.defenses.shield import MARKDOWN_REASON, Shield
from falsetrail.details import Details, contains
from falsetrail.documents import Document
from falsetrail.documents.opening import format_of
from falsetrail.documents.references import base_of, link_urls, resolve
from falsetrail.documents.saving import MANIFEST, staged_folder
from falsetrail.documents.site import Site, is_excluded, open_site
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.models import Model
from falsetrail.owner.known import KnownDetails
from falsetrail.owner.results import ProtectedDocument, ProtectResult
from falsetrail.owner.running import (
    GivenDetails,
    Progress,
    StrPath,
    as_model,
    parse_fields,
    parse_level,
    quiet,
    settle,
)
from falsetrail.settings import Settings

#: Fewer files than this are done sooner than processes start.
_BATCH = 100


def protect(
    path: StrPath,
    output: StrPath,
    *,
    details: GivenDetails | None = None,
    config: StrPath | None = None,
    fields: str | Collection[str] = "contact",
    level: Level = "invisible",
    prompt: bool = True,
    verify: bool = True,
    model: str | Model | None = None,
    remote_assets: bool = False,
    evidence: bool = False,
    processes: int = 1,
    progress: Progress = quiet,
) -> ProtectResult:
    """Write each file under `output` at its own relative name, with the assets that it needs.

    The input is only read, and `output` appears whole or not at all. A bad file that is named
    raises FalsetrailError; one inside a folder is copied as it is and listed in `errors`.
    """
    source, target = Path(path), Path(output)
    settings = settle(config, source, details)
    shield = Shield(parse_level(level), parse_fields(fields), prompt, settings.decoys)
    site, loaded = open_site(source, [settings.source]), as_model(model)
    if not site.is_folder and format_of(site.names[0]) == "markdown":
        raise FalsetrailError(f"{source}: {MARKDOWN_REASON}")
    if not site.names and not site.errors:
        raise FalsetrailError(f"{source}: holds no file to protect")
    known = KnownDetails(settings, shield.fields)
    with staged_folder(target, [source]) as stage:
        progress(f"Finding the details in {source}")
        known.learn(site)
        if loaded:
            from falsetrail.owner.asking import learn_from_model

            learn_from_model(loaded, site, known, settings, progress)
        total = _Outcome(errors=list(site.errors), notices=_site_notices(site))
        job = _Job(replace(site, names=site.names[:1]), stage, settings, known, shield)
        for outcome in _in_batches(job, list(site.names), processes):
            total.add(outcome)
            progress(f"Documents done: {len(total.documents):,}")
        for name, data in total.assets.items():
            _write(stage / name, data)
        _redo_compressed_copies(site, stage, total)
    result = ProtectResult(
        str(target),
        tuple(total.documents),
        tuple(dict.fromkeys(total.notices)),
        tuple(total.errors),
    )
    if not verify:
        return result
    from falsetrail.owner.verify import Verifier

    verifier = Verifier(settings, known, level, loaded, remote_assets, evidence, progress)
    return replace(result, verification=verifier.run(site, target))


@dataclass
class _Outcome:
    documents: list[ProtectedDocument] = field(default_factory=list)
    #: The files that pages added or changed. They are written last, over the plain copies.
    assets: dict[str, bytes] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def add(self, other: "_Outcome") -> None:
        self.documents += other.documents
        self.assets |= other.assets
        self.notices += dict.fromkeys(other.notices)
        self.errors += other.errors


@dataclass(frozen=True)
class _Job:
    site: Site
    stage: Path
    settings: Settings
    known: KnownDetails
    shield: Shield

    def run(self, names: list[str]) -> _Outcome:
        outcome = _Outcome()
        for name in names:
            try:
                data = self._protect(name, outcome)
            except FalsetrailError as error:
                if isinstance(error, UnavailableError) or not self.site.is_folder:
                    raise
                outcome.errors.append(f"{error}. It was copied unprotected")
                data = None
            if data is None:
                (self.stage / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.site.root / name, self.stage / name)
            else:
                _write(self.stage / name, data)
        return outcome

    def _protect(self, name: str, outcome: _Outcome) -> bytes | None:
        """The new bytes; None where the file is to be copied."""
        if is_our_file(name) or is_excluded(name, self.settings.exclude):
            return None
        if (document := self.site.open(name)) is None:
            return None
        if document.format == "markdown":
            # A source that the generator copied: people read it as it is, like a text file.
            document = replace(document, format="text")
        if not (details := self.known.of(document)):
            if document.format != "text":
                outcome.documents.append(ProtectedDocument(name, {}, {}))
            return document.data
        self._check_traps(details)
        defended = self.shield.apply(document, details, self.settings.seed)
        assert not isinstance(defended, NotApplicable)
        outcome.documents.append(ProtectedDocument(name, details, defended.decoys, defended.left))
        outcome.assets |= defended.document.assets
        outcome.notices += defended.notices
        if not self.site.is_folder and document.format == "html":
            outcome.notices += _uncopied_links(document)
        return defended.document.data

    def _check_traps(self, details: Details) -> None:
        for category, trap in self.settings.decoys.items():
            if any(contains(trap, category, value) for value in details.get(category, ())):
                raise FalsetrailError(f"{self.settings.source}: the decoy {trap} is a true value")


def _in_batches(job: _Job, names: list[str], processes: int) -> Iterator[_Outcome]:
    batches = [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]
    if processes == 1 or len(batches) < 3:
        yield from map(job.run, batches)
        return
    with ProcessPoolExecutor(processes, initializer=_adopt, initargs=(job,)) as pool:
        yield from pool.map(_run_adopted, batches)


# A worker process is sent the job once, and not with every batch: it holds all the site's details.
_adopted: list[_Job] = []


def _adopt(job: _Job) -> None:
    _adopted.append(job)


def _run_adopted(names: list[str]) -> _Outcome:
    return _adopted[0].run(names)


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _site_notices(site: Site) -> list[str]:
    private = [name for name in site.private if Path(name).name != MANIFEST]
    return [f"Left out, as they hold the true details: {', '.join(private)}."] if private else []


def _uncopied_links(page: Document) -> list[str]:
    names = {resolve(url, base_of(page)) for url in link_urls(page)} - {page.name}
    files = sorted(name for name in names if name and format_of(name) and page.asset(name))
    advice = "which are not in the output. To protect them too, name the whole folder."
    return [f"{page.name} links to {', '.join(files)}, {advice}"] if files else []


def _redo_compressed_copies(site: Site, stage: Path, total: _Outcome) -> None:
    """A server that finds index.html.gz sends that, and it still holds the old page."""
    names = set(site.names)
    for index, document in enumerate(total.documents):
        if document.details and f"{document.path}.gz" in names:
            packed = gzip.compress((stage / document.path).read_bytes(), mtime=0)
            _write(stage / f"{document.path}.gz", packed)
        for copy in names & {f"{document.path}.br", f"{document.path}.zst"}:
            place = "a compressed copy; compress the site after protecting it"
            left = (Leftover(copy, c, v, place) for c, vs in document.details.items() for v in vs)
            total.documents[index] = document = replace(document, left=(*document.left, *left))
