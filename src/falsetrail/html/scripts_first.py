"""Pages whose scripts need the true characters of a value, as a search index or a sort does.

On such a page the runtime puts the original back as it is parsed, and hides the values again once
the scripts have run. The HTML is the same but for the tag that loads the runtime.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from falsetrail import catalogue
from falsetrail.browser import Browser
from falsetrail.browser.tab import Conditions, Tab
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.html import versions
from falsetrail.html.output.markup import FOLDER
from falsetrail.html.output.store import FIRST, RUNTIMES, SCRIPTED
from falsetrail.html.references import is_remote
from falsetrail.html.scripts.of_page import reads_its_url
from falsetrail.runtime import bundle
from falsetrail.scan import Details, contacts_of

#: Milliseconds after loading for which the values stay, where a script starts late.
LATE = 3000
#: With so many values a page is a directory, whose scripts are likely to be about them.
_DIRECTORY = 4
_TAG = re.compile(rf'<script src="([^"]*/){SCRIPTED}(?=[?"])')
_VALUE = re.compile("<ft-v |data-ft-held")
_OWN_SCRIPT = re.compile(r"(?i)<script\b(?![^<>]*(?:data-falsetrail|json))|<[a-z][^<>]* on\w{4,}=")
_FIRST_TAG = re.compile(rf'<script(?: data-ft-delay="(\d{{1,4}})")? src="[^"]*/{FIRST}[?"]')


class Need(NamedTuple):
    #: For how many milliseconds after loading the scripts need the values; None if they do not.
    delay: int | None
    #: Whether a script on another host was not run, so that this is a guess.
    is_guess: bool = False


class _Run(NamedTuple):
    #: The page after the touch.
    nodes: list[str]
    #: What a script threw.
    errors: frozenset[str]
    #: What a script did with a stand-in that needs the truth; "" for nothing.
    use: str
    #: What the page shows after the touch.
    text: str


def with_scripts_first(protected: Document, delay: int = 0) -> Document:
    """Return the page unchanged if it has no scripts, or no values, or a framework hydrates it."""
    mark = f' data-ft-delay="{delay}"' if delay else ""
    source = _TAG.sub(rf'<script{mark} src="\1{FIRST}', protected.text, count=1)
    if source == protected.text or not (_VALUE.search(source) and _OWN_SCRIPT.search(source)):
        return protected
    return protected.with_text(source, {f"{FOLDER}/{FIRST}": RUNTIMES[FIRST]})


def delay_of(protected: Document) -> int | None:
    """Return what `with_scripts_first` was given; None for a page that it did not change."""
    match = FIRST in protected.text and _FIRST_TAG.search(protected.text)
    return int(match[1] or 0) if match else None


def limits(protected: Document, details: Details) -> Iterator[Finding]:
    """Yield what the page gives away. A limit that names a value excuses its leak."""
    if (delay := delay_of(protected)) == 0:
        yield catalogue.SCRIPTS_FIRST.found(protected.name)
    for values in contacts_of(details).values() if delay else ():
        yield from (catalogue.SCRIPTS_LATE.found(protected.name, value=each) for each in values)


def need_of(original: Document, protected: Document, details: Details, browser: Browser) -> Need:
    """Run the original and the copy, and return the least that makes the copy act the same.

    Raises FalsetrailError if there is no browser, or the page does not come to rest in it.
    """
    from falsetrail.verification.comparing.observing import dom_difference, nodes
    from falsetrail.verification.comparing.source import cleared_attributes

    original = versions.plain(original)
    values = [value for each in contacts_of(details).values() for value in each]
    first, cleared = next(iter(values), ""), cleared_attributes(original, protected)

    def run(page: Document, typed: str | None = first, setup: str = "") -> _Run:
        async def go_through(tab: Tab) -> _Run:
            tab.spoil(stay=True)
            await tab.page.evaluate("falsetrailNeeds.rest()")
            await tab.settle()
            await tab.page.evaluate("falsetrailNeeds.touch()")
            shown, errors = await nodes(tab, cleared), frozenset(tab.thrown)
            text = await tab.page.evaluate("document.body?.innerText.replace(/\\s/g, '')")
            use = await tab.page.evaluate("(value) => falsetrailNeeds.use(value)", typed)
            return _Run(shown, errors, use, text)

        return browser.visit(page, go_through, Conditions(probe=bundle("probe") + setup))

    def run_copy(page: Document) -> _Run:
        if (result := run(page)).use or not reads_its_url(original):
            return result
        search = f"falsetrailNeeds.search({json.dumps(first)})"
        # A highlighter reads every text too, but the page then shows the same.
        found = run(page, None, search)
        differs = found.use and found.text != run(original, None, search).text
        return result._replace(use=found.use) if differs else result

    def is_right(copy: _Run) -> bool:
        if copy.use or copy.errors - before.errors:
            return False
        # A clock or a carousel differs from itself.
        return not dom_difference(before.nodes, copy.nodes) or not dom_difference(
            before.nodes, copy.nodes, run(original, None).nodes
        )

    before, plain = run(original, None), run_copy(protected)
    urls = (original.page.attribute(token, "src") or "" for token in original.page.find("script"))
    own = browser.site_url if is_remote(browser.site_url) else "\0"
    is_remote_script = any(is_remote(url) and not url.startswith(own) for url in urls)
    is_guess = is_remote_script and not browser.remote_assets
    if is_right(plain):
        # The page's own script has probably called a library that did not load.
        is_stopped = is_guess and bool(before.errors) and len(values) >= _DIRECTORY
        return Need(0 if is_stopped else None, is_guess)
    for delay in (0, LATE):
        if is_right(run_copy(with_scripts_first(protected, delay))):
            return Need(delay)
    # Nothing helps in full. Where the page only differs, `verify` says how.
    return Need(0 if plain.use else None)
