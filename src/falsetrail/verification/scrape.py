"""Run the readers over a document, and judge what each received."""

from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import chain
from typing import Self

from falsetrail import plugins
from falsetrail.browser import Browser
from falsetrail.document import Document, Format
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.formats import text_of
from falsetrail.reading import SCRAPER_TIERS, TIERS, Reader, View, holds, holds_pieces
from falsetrail.scan import CATEGORIES, CONTACT_CATEGORIES, Category, Details, safety_net
from falsetrail.scan.known import locate_all
from falsetrail.scan.spelling import skeleton
from falsetrail.verification.results import Conclusion, Exposure, Verdict

SKIPPED = "not run, as no verdict rests on it; --thorough runs it"
_PARTIAL = "only the first part of this long document was read"
_BLOCKED = "a request of the page was blocked"


@cache
def readers_for(kind: Format) -> dict[str, Reader]:
    """Return the readers that give text, by tier. Those that change the page go last in theirs."""
    # `source` and `text` receive all that these do. Trafilatura is an extra.
    unneeded = ("raw",) if find_spec("trafilatura") else ("raw", "trafilatura")
    every = ((n, plugins.load("reader", n)) for n in plugins.names("reader") if n not in unneeded)
    own = [(name, each) for name, each in every if kind in each.formats and each.kind != "image"]
    return dict(sorted(own, key=lambda e: (TIERS.index(e[1].tier), getattr(e[1], "acts", False))))


class Scrape:
    """What the readers have received of one document."""

    def __init__(self, document: Document, browser: Browser) -> None:
        self.document, self.browser = document, browser
        self.readers = readers_for(document.format)
        self.views: dict[str, View] = {}
        #: Why each of these readers has no view.
        self.faults: dict[str, str] = {}

    def run(self, names: Collection[str]) -> Self:
        """Run those of these readers that have not run. A document past a limit is refused."""
        waiting = set(names) - self.views.keys() - self.faults.keys()
        for name in (each for each in self.readers if each in waiting):
            try:
                self.views[name] = self.readers[name].read(self.document, self.browser)
            except UnavailableError as error:
                self.faults[name] = str(error)
            except FalsetrailError:
                raise
            except Exception as error:  # Scrapers' libraries fail in ways of their own.
                cause = str(error).partition("\n")[0][:120]
                self.faults[name] = f"{type(error).__name__}: {cause}"
        return self

    def texts(self, tiers: Collection[str] = SCRAPER_TIERS) -> list[str]:
        """Return each distinct text that the readers of these tiers received."""
        own = (view.text for name, view in self.views.items() if self.readers[name].tier in tiers)
        return list(dict.fromkeys(own))

    def exposure(
        self,
        details: Details,
        decoys: Details,
        conclusions: Collection[Conclusion],
        has_trace: bool,
    ) -> Iterator[Exposure]:
        """Yield a verdict for each reader, in each category that has a true value or a decoy.

        `has_trace` says that the document failed the twin test. A reader then gets a contact if it
        gets its pieces, or the whole markup and so any code in it.
        """
        concluded = {(c.reader, c.category) for c in conclusions if c.verdict == "exposed"}
        for name, reader in self.readers.items():
            view, doubt = self.views.get(name), self._doubt(name)
            # A page that did not load in full may have contacts that we know nothing of.
            asked = {*details, *decoys, *CONTACT_CATEGORIES * (doubt == _BLOCKED)}
            for category in (each for each in CATEGORIES if each in asked):
                found = verdict(view.text, category, details, decoys) if view else "unknown"
                traced = details.get(category) if category in CONTACT_CATEGORIES else None
                if view and has_trace and traced:
                    is_got = reader.kind == "html" or holds_pieces(view.text, traced)
                    found = "exposed" if is_got else found
                if found == "exposed" or (name, category) in concluded:
                    yield Exposure(name, reader.tier, category, "exposed")
                else:
                    found = "unknown" if doubt else found
                    yield Exposure(name, reader.tier, category, found, doubt, doubt == SKIPPED)

    def caught(self, *told: Details) -> list[str]:
        """Return what the safety net catches in scrapers' texts, and not in the file or `told`."""
        known = [value for details in told for value in chain(*details.values())]
        catches = (each for text in self.texts() for each in safety_net.unexplained(text, known))
        if found := sorted({each.value for each in catches if not each.is_login}):
            known += (each.value for each in safety_net.catches(text_of(self.document)))
        # Readers join and break words, so a value counts as any that holds it, or that it holds.
        keys = {skeleton(value) for value in known if "@" in value or value[-1:].isdecimal()} - {""}
        bare = ((value, skeleton(value)) for value in found)
        return [value for value, own in bare if not any(key in own or own in key for key in keys)]

    def _doubt(self, name: str) -> str:
        """Return why a value's absence from this reader's view proves nothing; "" if it does."""
        if name not in self.views:
            return self.faults.get(name, SKIPPED)
        origin = self.document.origin
        if origin and origin.blocked and self.readers[name].tier in ("rendered", "human-like"):
            return _BLOCKED
        return "" if self.views[name].complete else _PARTIAL


def verdict(text: str, category: Category, details: Details, decoys: Details) -> Verdict:
    if holds(text, category, details.get(category, ())):
        return "exposed"
    return "decoy" if holds(text, category, decoys.get(category, ())) else "absent"


def held_in(texts: Collection[str], details: Details) -> Details:
    """Return those of the values that any of the texts holds."""
    # One search finds most of them, and spares each a search of its own.
    seen = {match.value for text in texts for match in locate_all(text, details)}
    return {
        category: [v for v in values if v in seen or any(holds(t, category, [v]) for t in texts)]
        for category, values in details.items()
    }
