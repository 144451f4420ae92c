"""Choose the pages that get "scripts first", by running one page of each kind."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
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
    for name in (name for name in sorted(keys) if not matches_path(name, settings.scripts_first)):
        alike.setdefault(keys[name], []).append(name)
    copy, assets = Site(stage, tuple(keys), is_folder=True), dict[str, bytes]()

    def work(name: str) -> Need:
        original, protected = site.open(name), copy.open(name)
        assert original and protected
        browser.start()
        return scripts_first.need_of(original, protected, protector.find(original), browser)

    def facts(name: str) -> str:
        return f"{protector.facts(site, name)}{remote_assets}"

    step = Step("scripts first", work, Need, [site.assets, copy.assets], facts)
    with Browser(remote_assets=remote_assets, site_url=settings.site_url) as browser:
        needs = list(memory.attempt(step, [names[0] for names in alike.values()][:_MOST_RUNS]))
    for names, need in zip(alike.values(), chain(needs, repeat(_TOO_MANY)), strict=False):
        if isinstance(need, str):
            # People come first, so a page that could not be run gets "scripts first".
            yield from (catalogue.SCRIPTS_NOT_RUN.found(name, detail=need) for name in names)
            need = Need(0)
        if need.is_guess:
            yield catalogue.REMOTE_SCRIPT.found()
        for name in names if need.delay is not None else ():
            # One tag changes, so the page need not be parsed again.
            page = Document(name, "html", (stage / name).read_bytes())
            page = scripts_first.with_scripts_first(page, need.delay or 0)
            (stage / name).write_bytes(page.data)
            assets |= page.assets
            late = site.open(name) if need.delay else None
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
