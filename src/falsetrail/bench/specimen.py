"""One profile on its way to an extractor: converted, defended and read, each step once."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from falsetrail import plugins
from falsetrail.bench.condition import AUTO, NONE, Condition
from falsetrail.bench.datasets import Profile, convert
from falsetrail.browser import Browser
from falsetrail.document import Document, Format
from falsetrail.editing.result import Defended, NotApplicable
from falsetrail.reading import View

T = TypeVar("T")
#: What `auto` tries after the extractor's own choice: for each format, all the text and no markup.
_USUAL_READERS = ("text", "pdfium", "docx-xml", "markdown-text")


@dataclass
class NotApplicableError(Exception):
    """This condition means nothing for this profile, as a PDF reader does for a web page."""

    reason: str


class Specimen:
    """A step that fails raises the same error for each condition that needs it."""

    def __init__(self, profile: Profile, browser: Browser) -> None:
        self.profile = profile
        self._browser = browser
        self._steps: dict[tuple[object, ...], Any] = {}

    def original(self, condition: Condition) -> Document:
        document, target = self.profile.document, condition.convert
        if target in (NONE, document.format):
            return document
        if document.format != "html":
            raise NotApplicableError("only web pages are converted")
        wanted: Any = target
        return self._once((target,), lambda: convert(document, wanted, self._browser))

    def defended(self, condition: Condition) -> Defended:
        defense = plugins.load("defense", condition.defense)
        outcome: Defended | NotApplicable = self._once(
            _defense_key(condition),
            lambda: defense.apply(self.original(condition), self.profile.details, condition.seed),
        )
        if isinstance(outcome, NotApplicable):
            raise NotApplicableError(outcome.reason)
        return outcome

    def view(self, condition: Condition, preferred_reader: str | None) -> View:
        document = self.defended(condition).document
        name = _reader_name(condition.reader or AUTO, preferred_reader, document.format)
        reader = plugins.load("reader", name)
        view: View = self._once(
            (*_defense_key(condition), name), lambda: reader.read(document, self._browser)
        )
        return view

    def fingerprint(self, condition: Condition) -> str:
        """Changes with the profile, and with what the defence makes of it."""
        hashed = hashlib.sha256(self.profile.fingerprint.encode())
        # A converted file holds the time at which it was made.
        if condition.convert == NONE:
            document = self.defended(condition).document
            for data in (document.data, *(data for _, data in sorted(document.assets.items()))):
                hashed.update(data)
        return hashed.hexdigest()

    def _once(self, key: tuple[object, ...], step: Callable[[], T]) -> T:
        if key not in self._steps:
            try:
                self._steps[key] = step()
            except Exception as error:
                self._steps[key] = error
        outcome: T | Exception = self._steps[key]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def _defense_key(condition: Condition) -> tuple[object, ...]:
    return condition.convert, condition.defense, condition.seed


def _reader_name(asked: str, preferred: str | None, format: Format) -> str:
    installed = plugins.names("reader")
    for name in (preferred, *_USUAL_READERS, *installed) if asked == AUTO else (asked,):
        if name in installed and format in plugins.load("reader", name).formats:
            return name
    raise NotApplicableError(f"the {asked} reader does not read {format}")
