"""Write a protected copy of a file or a site."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from falsetrail.editing.plan import Level
from falsetrail.engine.memory import Memory
from falsetrail.engine.protector import Protector
from falsetrail.engine.site_copy import write_copy
from falsetrail.errors import FalsetrailError
from falsetrail.formats.registry import all_formats, format_named_by
from falsetrail.models import Model
from falsetrail.owner.arguments import (
    GivenDetails,
    Progress,
    StrPath,
    as_model,
    quiet,
    settle,
)
from falsetrail.owner.results import ProtectResult
from falsetrail.site.files import open_site
from falsetrail.site.output import staged_folder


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
    protector = Protector(settings, fields, level, prompt)
    site, loaded = open_site(source, [settings.source]), as_model(model)
    kind = None if site.is_folder else format_named_by(site.names[0])
    if kind and (refusal := all_formats()[kind].refusal):
        raise FalsetrailError(f"{source}: {refusal}")
    if not site.names and not site.errors:
        raise FalsetrailError(f"{source}: holds no file to protect")
    memory = Memory(target if site.is_folder else None)
    with staged_folder(target, [source]) as stage:
        progress(f"Finding the details in {source}")
        protector.known.learn(site, processes, memory)
        if loaded:
            from falsetrail.owner.exposure.model_answers import learn_from_model

            learn_from_model(loaded, site, protector.known, settings, progress)
        total, account = write_copy(
            protector, site, stage, target, memory, processes, progress, with_limits=not verify
        )
    memory.save()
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

    verifier = Verifier(protector, loaded, remote_assets, evidence, progress, thorough)
    return replace(result, verification=verifier.run(site, target, memory))
