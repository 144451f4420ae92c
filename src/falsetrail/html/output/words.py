"""The words that visitors read in a value's place, in the page's language."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

from falsetrail.html.page import Page
from falsetrail.settings import WORD_KEYS

_TRADITIONAL_CHINESE = {"hant", "tw", "hk", "mo"}
_COLUMNS = (*WORD_KEYS[:-2], "offer")
_ROWS = tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))
_TRANSLATIONS = {tag: dict(zip(_COLUMNS, row, strict=True)) for tag, row in _ROWS.items()}


@dataclass(frozen=True)
class Words:
    table: Mapping[str, str]
    language: str
    #: The language, where it is not the page's and screen readers must be told.
    switch: str | None

    def neutral(self, label: str) -> str:
        """With the owner's other way of contact, which is all that a text browser can show."""
        return f"[{'; '.join(filter(None, (self.table[label], self.table.get('otherwise'))))}]"

    def show(self, label: str) -> str:
        return self.table["show"].replace("{}", self.table[label])


def language_of(page: Page) -> str:
    """The tag that the page declares, in lower case; "" where it declares none."""
    for token in page.find("html")[:1]:
        declared = page.attribute(token, "lang") or page.attribute(token, "xml:lang") or ""
        return declared.strip().lower().replace("_", "-")
    return ""


def words_for(declared: str, own: Mapping[str, str]) -> Words:
    language, *subtags = declared.split("-")
    if language == "zh" and "hans" not in subtags and _TRADITIONAL_CHINESE.intersection(subtags):
        language = "zh-hant"
    if language in _TRANSLATIONS:
        return Words({**_TRANSLATIONS[language], **own}, language, None)
    # The owner's own words are taken to be in the page's language.
    return Words({**_TRANSLATIONS["en"], **own}, "en", "en" if declared and not own else None)
