"""Write a protected copy of a file or a site."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from falsetrail.defenses.shield import Shield
from falsetrail.editing.plan import Level
from falsetrail.errors import FalsetrailError
from falsetrail.formats.opening import all_formats, format_named_by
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
from falsetrail.owner.protecting.batches import Job, Outcome, write_file
from falsetrail.owner.protecting.closing import close_account
from falsetrail.owner.results import ProtectResult
from falsetrail.site.compressed import compress_again
from falsetrail.site.contacts import KnownDetails
from falsetrail.site.derived import keep_derived_files_true
from falsetrail.site.drawing import find_drawn
from falsetrail.site.files import Site, open_site
from falsetrail.site.output import MANIFEST, keep_modes, staged_folder
from falsetrail.site.processes import in_batches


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
    site_url: str | None = None,
    also: GivenDetails | None = None,
    thorough: bool = False,
) -> ProtectResult:
    """Write each file under `output` at its own relative name, with the assets that it needs.

    The input is only read, and `output` appears whole or not at all. A bad file that is named
    raises FalsetrailError; one inside a folder is copied as it is and listed in `errors`.
    """
    source, target = Path(path), Path(output)
    settings = settle(config, source, details, also).with_site_url(site_url)
    shield = Shield(
        parse_level(level),
        parse_fields(fields),
        prompt,
        settings.decoys,
        settings.site_url,
        settings.words,
    )
    site, loaded = open_site(source, [settings.source]), as_model(model)
    kind = None if site.is_folder else format_named_by(site.names[0])
    if kind and (refusal := all_formats()[kind].refusal):
        raise FalsetrailError(f"{source}: {refusal}")
    if not site.names and not site.errors:
        raise FalsetrailError(f"{source}: holds no file to protect")
    known = KnownDetails(settings, shield.fields)
    with staged_folder(target, [source]) as stage:
        progress(f"Finding the details in {source}")
        known.learn(site, processes)
        if loaded:
            from falsetrail.owner.exposure.model_answers import learn_from_model

            learn_from_model(loaded, site, known, settings, progress)
        drawn = find_drawn(site, known, settings)
        total = Outcome(errors=list(site.errors), notices=_site_notices(site))
        total.ledger.meet(drawn.drawing.values)
        total.ledger.findings += (*drawn.findings, *(() if verify else drawn.limits))
        job = Job(replace(site, names=site.names[:1]), stage, settings, known, shield)
        for outcome in in_batches(job.run, list(site.names), processes):
            total.add(outcome)
            progress(f"Documents done: {len(total.documents):,}")
        job.finish(total)
        for name, data in total.assets.items():
            write_file(stage / name, data)
        for name, data in drawn.shielded(stage, shield.level, settings):
            write_file(stage / name, data)
        if drawn.drawing.values:
            keep_derived_files_true(site, stage)
        compress_again(site, stage)
        account = close_account(site, stage, known, total)
        keep_modes(site, stage)
    result = ProtectResult(
        str(target),
        tuple(total.documents),
        tuple(dict.fromkeys(total.notices)),
        tuple(total.errors),
        findings=account.findings,
        account=account,
    )
    if not verify:
        return result
    from falsetrail.owner.verify import Verifier

    verifier = Verifier(settings, known, level, loaded, remote_assets, evidence, progress, thorough)
    return replace(result, verification=verifier.run(site, target))


def _site_notices(site: Site) -> list[str]:
    private = [name for name in site.private if Path(name).name != MANIFEST]
    return [f"Left out, as they hold the true details: {', '.join(private)}."] if private else []
