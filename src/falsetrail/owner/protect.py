"""Write a protected copy of a file or a site."""

import shutil
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from falsetrail.bench.models import Model
from falsetrail.browser import Browser
from falsetrail.errors import FalsetrailError
from falsetrail.formats import all_formats, format_named_by
from falsetrail.owner import GivenDetails, Progress, as_model, count_given, quiet
from falsetrail.plan import Level
from falsetrail.scan import CAREER_CATEGORIES, CONTACT_CATEGORIES
from falsetrail.settings import DocumentsMode, StrPath, find_settings
from falsetrail.site.copy import write_copy
from falsetrail.site.files import open_site, with_own_url
from falsetrail.site.memory import Memory
from falsetrail.site.output import Options, check_build, staged_folder
from falsetrail.site.protector import Protector
from falsetrail.verification.results import ProtectResult


def protect(
    path: StrPath,
    output: StrPath | None = None,
    *,
    details: GivenDetails | None = None,
    config: StrPath | None = None,
    fields: str | Collection[str] = "contact",
    level: Level = "invisible",
    prompt: bool | None = None,
    verify: bool = True,
    model: str | Model | None = None,
    remote_assets: bool = False,
    evidence: bool = False,
    processes: int = 1,
    progress: Progress = quiet,
    site_url: str | None = None,
    also: GivenDetails | None = None,
    thorough: bool = False,
    hide: str | Collection[str] | None = None,
    documents: DocumentsMode | None = None,
    in_place: bool = False,
) -> ProtectResult:
    """Write a protected copy of a file or a site, and verify it.

    The input is only read, and `output` appears whole or not at all. A second run into the same
    folder redoes only what changed.

    Args:
        path: A site's folder, or one file, which is copied with the assets that it needs.
        output: The folder to write. It must be new, or one that falsetrail wrote.
        details: The true details by category, as in `{"email": "jo@example.org"}`. A category that
            is given is not detected.
        config: The settings file. By default, the falsetrail.toml beside the input or in the
            current folder.
        fields: "contact", "all", or a list. The contact details among them are hidden, and the
            hidden prompt gives each a decoy.
        level: "invisible" changes nothing for people. "reveal" shows a button in each value's
            place.
        prompt: Whether to add the hidden prompt with false details. By default, only if decoys, or
            fields that are no contact details, ask for it.
        verify: Whether to verify the copy.
        model: A language model to ask too, or its spec, such as
            "hf:HuggingFaceTB/SmolLM2-360M-Instruct".
        remote_assets: Whether pages may load styles, fonts and scripts from other hosts.
        evidence: Whether to keep each reader's text and a picture, for a report.
        processes: How many processes share the files of a large site.
        progress: Called with a line that says what is being worked on.
        site_url: Where the site is served, such as "https://example.org/blog/".
        also: More true details, in the same form. They add to those that are detected.
        thorough: Whether to open every page in the browser, and not one of each layout.
        documents: For the PDF, Word, vCard and calendar files of a site. "guarded" publishes a copy
            without the values, and leads visitors to the original. "in-place" edits the file
            itself, as for one that is named alone. "redacted" publishes that copy alone. By
            default, as the settings say, or "guarded".
        hide: "career", "all", or some of "work", "education", "affiliation" and "occupation":
            the passages that are hidden beside the contact details.
        in_place: Whether to replace `path`, a build's output, and write no `output`. It stays as
            it was unless the result passes.

    Returns:
        What was protected, and the verdict. A bad file inside a folder is copied as it is, and
        listed in `errors`.

    Raises:
        FalsetrailError: For bad settings, a named file that is missing or damaged, or an output
            folder that holds other files.
        UnavailableError: If the model or an optional package is missing.

    Example:
        >>> result = falsetrail.protect("site", "protected", verify=False)
        >>> result.documents[0].details["email"]
        ['jo@example.org']
    """
    if in_place == (output is not None):
        raise FalsetrailError("give either -o DIR, or --in-place for a build's output")
    source, target = Path(path), Path(path if output is None else output)
    settings = find_settings(config, source).overridden(
        details=details, also=also, hide=hide, site_url=site_url, documents=documents
    )
    site = open_site(source, [settings.source])
    settings = with_own_url(settings, site)
    protector, loaded = Protector(settings, fields, level, prompt), as_model(model)
    kind = None if site.is_folder else format_named_by(site.names[0])
    if kind and (refusal := all_formats()[kind].refusal):
        raise FalsetrailError(f"{source}: {refusal}")
    if not site.names and not site.errors:
        raise FalsetrailError(f"{source}: holds no file to protect")
    if in_place:
        check_build(site, source)
    memory = Memory(target if site.is_folder else None)

    def verified(copy: Path) -> ProtectResult:
        if not verify:
            return result
        from falsetrail.verification import opener, pairs, run

        browser = Browser(remote_assets=remote_assets, site_url=settings.site_url)
        opening = opener.Opener(browser, loaded, evidence, thorough, progress)
        checks = run.Run(pairs.Pairing(site, copy, protector), opening, memory)
        return replace(result, verification=checks.result())

    with staged_folder(target, [source], _options(protector, prompt), is_build=in_place) as stage:
        progress(f"Finding the details in {source}")
        protector.known.learn(site, processes, memory)
        if loaded:
            from falsetrail.verification.model_answers import learn_from_model

            learn_from_model(loaded, site, protector.known, progress)
        total, account = write_copy(
            protector, site, stage, target, memory, processes, progress, remote_assets
        )
        told = tuple(total.documents), tuple(dict.fromkeys(total.notices)), tuple(total.errors)
        result = ProtectResult(str(target), *told, findings=account.findings, account=account)
        if in_place and not (result := verified(stage)).passed:
            shutil.rmtree(stage)
    memory.save()
    return result if in_place else verified(target)


def _options(protector: Protector, prompt: bool | None) -> Options:
    settings, hide = protector.settings, protector.settings.hide
    return Options(
        None if set(protector.fields) == set(CONTACT_CATEGORIES) else ",".join(protector.fields),
        None if protector.level == "invisible" else protector.level,
        prompt,
        "career" if set(hide) == set(CAREER_CATEGORIES) else ",".join(hide) or None,
        None if settings.documents == "guarded" else settings.documents,
        settings.given_url or None,
        count_given(settings),
    )
