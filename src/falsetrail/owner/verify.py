"""Check that a protected copy is the same for people, and gives scrapers nothing."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from falsetrail import catalogue
from falsetrail.bench.models import Model
from falsetrail.browser import Browser
from falsetrail.errors import FalsetrailError
from falsetrail.owner import GivenDetails, Progress, as_model, count_given, quiet
from falsetrail.plan import Level
from falsetrail.settings import StrPath, find_settings
from falsetrail.site.account import account_of
from falsetrail.site.files import open_site, with_own_url
from falsetrail.site.memory import Memory
from falsetrail.site.output import options_of
from falsetrail.site.protector import Protector
from falsetrail.site.scripted_pages import DrawnContacts
from falsetrail.verification.opener import Opener
from falsetrail.verification.pairs import Pairing
from falsetrail.verification.results import VerifyResult
from falsetrail.verification.run import Run


def verify(
    original: StrPath,
    protected: StrPath,
    *,
    details: GivenDetails | None = None,
    config: StrPath | None = None,
    fields: str | Collection[str] | None = None,
    level: Level | None = None,
    model: str | Model | None = None,
    remote_assets: bool = False,
    evidence: bool = False,
    progress: Progress = quiet,
    also: GivenDetails | None = None,
    site_url: str | None = None,
    thorough: bool = False,
    hide: str | Collection[str] | None = None,
) -> VerifyResult:
    """Check that a protected copy is the same for people, and gives scrapers nothing.

    Options that are not given are those with which `protect` made the copy.

    Args:
        original: The file or the folder that was protected.
        protected: Its copy. For one file, this may be the folder that `protect` wrote.
        details: The true details by category, as in `{"email": "jo@example.org"}`. A category that
            is given is not detected.
        config: The settings file. By default, the falsetrail.toml beside the input or in the
            current folder.
        fields: The categories that were promised.
        level: The level that was promised.
        model: A language model to ask too, or its spec, such as
            "hf:HuggingFaceTB/SmolLM2-360M-Instruct".
        remote_assets: Whether pages may load styles, fonts and scripts from other hosts.
        evidence: Whether to keep each reader's text and a picture, for a report.
        progress: Called with a line that says what is being worked on.
        also: More true details, in the same form. They add to those that are detected.
        site_url: Where the site is served, such as "https://example.org/blog/".
        thorough: Whether to open every page in the browser, and not one of each layout.
        hide: "career", "all", or some of "work", "education", "affiliation" and "occupation":
            the passages that are hidden beside the contact details.

    Returns:
        The checks of each changed file, and the verdict.

    Raises:
        FalsetrailError: For bad settings, or a named file that is missing or damaged.
        UnavailableError: If the model or an optional package is missing.

    Example:
        >>> _ = falsetrail.protect("feeds", "protected", verify=False)
        >>> falsetrail.verify("feeds", "protected").passed
        True
        >>> falsetrail.verify("feeds", "feeds").passed
        False
    """
    source, copy = Path(original), Path(protected)
    settings, made = find_settings(config, source), options_of(copy)
    hide = [*settings.hide, made.hide] if made.hide and hide is None else hide
    recorded = {"hide": hide, "site_url": site_url or made.site_url, "documents": made.documents}
    settings = settings.overridden(details=details, also=also, **recorded)
    site = open_site(source, [settings.source])
    settings = with_own_url(settings, site)
    fields, level = fields or made.fields or "contact", level or made.level or "invisible"
    protector = Protector(settings, fields, level)
    if not copy.exists():
        raise FalsetrailError(f"{copy}: No such file or directory")
    if site.is_folder and not copy.is_dir():
        raise FalsetrailError(f"{copy}: is a file, but the original is a folder")
    known = protector.known
    memory = Memory(copy if site.is_folder else None)
    known.learn(site, memory=memory)
    DrawnContacts(site, known)
    browser = Browser(remote_assets=remote_assets, site_url=settings.site_url)
    opener = Opener(browser, as_model(model), evidence, thorough, progress)
    result = Run(Pairing(site, copy, protector), opener, memory).result()
    review = protector.reviewer.site(site, copy if copy.is_dir() else copy.parent)
    review.findings += [catalogue.FEWER_GIVEN.found()] * (count_given(settings) < made.given)
    return replace(result, account=account_of(review, known))
