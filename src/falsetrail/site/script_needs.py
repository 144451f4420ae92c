"""Choose the pages that get "scripts first", by running one page of each kind."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from falsetrail import catalogue
from falsetrail.browser import Browser
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.html import scripts_first
from falsetrail.html.scripts.of_page import has_scripted_table
from falsetrail.html.scripts_first import Need
from falsetrail.plan import Defended
from falsetrail.scan import Details
from falsetrail.settings import Settings, matches_path
from falsetrail.site.files import Site
from falsetrail.site.memory import Memory, Step
from falsetrail.site.protector import Protector

#: A run takes about half a second.
_MOST_RUNS = 100
_TOO_MANY = f"the site has more than {_MOST_RUNS} kinds of page with scripts"


@dataclass(frozen=True)
class _Tried:
    need: Need
    #: Why the page could not be run. People come first, so it then gets "scripts first".
    error: str = ""


def put_scripts_first(
    protector: Protector,
    site: Site,
    stage: Path,
    keys: Mapping[str, str],
    memory: Memory,
    remote_assets: bool,
) -> Iterator[Finding]:
    """Edit the staged pages that need it, and yield what the owner should know.

    `keys` has the pages whose scripts may read a value. Those with the same key would fare alike.
    """
    settings, alike = protector.settings, dict[str, list[str]]()
    for name in sorted(keys):
        if not matches_path(name, settings.scripts_first):
            alike.setdefault(keys[name], []).append(name)
    copy, kinds = Site(stage, tuple(keys), is_folder=True), list(alike.values())
    tried = _try(protector, site, copy, [each[0] for each in kinds], memory, remote_assets)
    assets: dict[str, bytes] = {}
    for names, each in zip(kinds, tried, strict=True):
        if each.error:
            yield from (catalogue.SCRIPTS_NOT_RUN.found(name, detail=each.error) for name in names)
        elif each.need.is_guess:
            yield catalogue.REMOTE_SCRIPT.found()
        for name in names if each.need.delay is not None else ():
            # One tag changes, so the page need not be parsed again.
            page = Document(name, "html", (stage / name).read_bytes())
            page = scripts_first.with_scripts_first(page, each.need.delay or 0)
            (stage / name).write_bytes(page.data)
            assets |= page.assets
            late = site.open(name) if each.need.delay else None
            yield from scripts_first.limits(page, protector.find(late) if late else {})
    for name, data in assets.items():
        (stage / name).write_bytes(data)


def need_when_served(
    page: Document, details: Details, settings: Settings, browser: Browser
) -> Iterator[Finding]:
    """Yield a finding if a deployed page needs "scripts first" and does not have it."""
    if not details or scripts_first.delay_of(page) is not None:
        return
    # Whatever else is wrong with the page, the audit's readers report it.
    with suppress(FalsetrailError):
        copy = Protector(replace(settings, scripts_first=(), site_url="")).protect(page, details)
        if isinstance(copy, Defended) and copy._script_key:
            if has_scripted_table(page.page, copy.document.text):
                return  # The middleware sees to such a page by itself.
            need = scripts_first.need_of(page, copy.document, details, browser)
            if need.delay is not None:
                yield catalogue.NEEDS_SCRIPTS_FIRST.found(page=_as_the_server_names(page))
            elif need.is_guess:
                yield catalogue.REMOTE_SCRIPT.found()


def _as_the_server_names(page: Document) -> str:
    path = unquote(urlsplit(page.origin.url).path).lstrip("/") if page.origin else page.name
    return path if path and not path.endswith("/") else f"{path}index.html"


def _try(
    protector: Protector,
    site: Site,
    copy: Site,
    names: Sequence[str],
    memory: Memory,
    remote_assets: bool,
) -> list[_Tried]:
    def work(name: str) -> _Tried:
        try:
            original, protected = site.open(name), copy.open(name)
            assert original and protected
            browser.start()
            details = protector.find(original)
            return _Tried(scripts_first.need_of(original, protected, details, browser))
        except FalsetrailError as error:
            return _Tried(Need(0), str(error))

    def facts(name: str) -> str:
        return f"{protector.facts(site, name)}{remote_assets}"

    folders = site.assets, copy.assets
    step = Step("scripts first", work, _Tried, folders, facts, lambda t: None if t.error else t)
    with Browser(remote_assets=remote_assets, site_url=protector.settings.site_url) as browser:
        tried = list(memory.run(step, names[:_MOST_RUNS]))
    return tried + [_Tried(Need(0), _TOO_MANY)] * len(names[_MOST_RUNS:])
