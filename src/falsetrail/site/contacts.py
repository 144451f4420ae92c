"""The details of a whole site, so that a value found on one page is sought in every file."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from falsetrail.details import CONTACT_CATEGORIES, Category, Details, contains, merge
from falsetrail.details.spelling import digits_of, identity
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats.detecting import detect
from falsetrail.formats.opening import format_of, is_our_file
from falsetrail.settings import Settings
from falsetrail.site.files import Site, is_excluded

_WORD = re.compile(r"[^\W_]+")
_KEY_DIGITS = 7
#: Up to this many values are simply all sought. Beyond it, an index keeps the work linear.
_FEW = 8


class KnownDetails:
    def __init__(self, settings: Settings, categories: Collection[Category]) -> None:
        self._settings = settings
        self._categories = categories
        #: A category that the owner gave is not detected.
        self.undetermined = [each for each in categories if each not in settings.details]
        self._by_key: dict[str, dict[tuple[Category, str], str]] = {}
        self._count = 0
        self.add(settings.details)

    def add(self, details: Details) -> None:
        for category in CONTACT_CATEGORIES:
            for value in details.get(category, ()) if category in self._categories else ():
                values = self._by_key.setdefault(_key(category, value), {})
                self._count += (category, identity(category, value)) not in values
                values.setdefault((category, identity(category, value)), value)

    def learn(self, site: Site) -> None:
        """Detect the contacts of every file."""
        wanted = [category for category in self.undetermined if category in CONTACT_CATEGORIES]
        if wanted and (site.is_folder or len(site.names) > 1):
            for document in good_documents(site, self._settings):
                with suppress(FalsetrailError):
                    self.add(detect(document, wanted))

    def of(self, document: Document, *extra: Details) -> Details:
        """The details that this document holds, less those that the owner keeps public."""
        given = {c: v for c, v in self._settings.details.items() if c in self._categories}
        held = format_of(document).held(document, merge(given, self._candidates(document)))
        details = merge(detect(document, self.undetermined), held, *extra)
        kept = {
            c: [v for v in values if not self._is_public(c, v)] for c, values in details.items()
        }
        return {category: values for category, values in kept.items() if values}

    def _candidates(self, document: Document) -> Details:
        keys: Iterable[str] = self._by_key
        if self._count > _FEW:
            text = format_of(document).searchable_text(document)
            digits = digits_of("".join(re.findall(r"\d+", text)))
            windows = (digits[start : start + _KEY_DIGITS] for start in range(len(digits)))
            keys = sorted(self._by_key.keys() & {*_WORD.findall(text.casefold()), *windows})
        found: dict[Category, list[str]] = {}
        for key in keys:
            for (category, _), value in self._by_key[key].items():
                found.setdefault(category, []).append(value)
        return found

    def _is_public(self, category: Category, value: str) -> bool:
        return any(
            value.casefold().startswith(kept.casefold())
            if kept.endswith("@")
            else identity(category, kept) == identity(category, value)
            or (category == "address" and contains(kept, category, value))
            for kept in self._settings.keep
        )


def readable_names(site: Site, settings: Settings) -> list[str]:
    return [n for n in site.names if not is_our_file(n) and not is_excluded(n, settings.exclude)]


def good_documents(site: Site, settings: Settings) -> Iterator[Document]:
    """For a first look. A bad file is passed over here, and reported when its own turn comes."""
    for name in readable_names(site, settings):
        with suppress(FalsetrailError):
            if document := site.open(name):
                yield document


def _key(category: Category, value: str) -> str:
    """A word or a run of digits that every text with this value has."""
    if category == "phone" and len(digits_of(value)) >= _KEY_DIGITS:
        return identity(category, value)[-_KEY_DIGITS:]
    words = _WORD.findall(re.split("[@,]", value.casefold())[0])
    if category == "address":
        words = [word for word in words if word.isdecimal()] or words
    return max(words, key=len, default="")
