"""The owner's settings: falsetrail.toml, and the options that override it."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from typing import Any, Literal, get_args
from urllib.parse import quote, unquote

import msgspec
import soupsieve

from falsetrail.catalogue import Finding
from falsetrail.errors import FalsetrailError, one_of
from falsetrail.scan import CAREER_CATEGORIES, Category, Details, category_of, parse_category
from falsetrail.scan.known import contains
from falsetrail.scan.spelling import identity

FILE_NAME = "falsetrail.toml"
_FORMAT = 1
#: Where one item may stand for a list of one.
_LISTS = "keep exclude only public accept hide hide_elements scripts_first guard json".split()
StrPath = str | os.PathLike[str]
DocumentsMode = Literal["guarded", "in-place", "redacted"]
#: What visitors may read in a value's place. All but the last two have translations.
WORD_KEYS = tuple("email phone address link show help back passage otherwise title".split())
_SITE_URL = re.compile(r"(?=.)(https?://[^\s/?#]+)?((?:/[^?#]*)?)", re.IGNORECASE)
_EMAIL = re.compile(r"[^\s@<>,;]+@[^\s@<>,;]+")


class Public(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A `[[public]]` entry of the settings: values that stay as they are in some places.

    A list that is empty stands for all.

    Example:
        >>> falsetrail.Public(pages=("imprint.html",)).values
        ()
    """

    pages: tuple[str, ...] = ()
    #: CSS selectors, or "json-ld".
    elements: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


class Acceptance(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One finding that the owner has seen and lives with. It is listed, and fails nothing."""

    #: A pattern on the path from the site's root.
    file: str
    #: The value that is left there, or the name of the check that fails.
    finding: str
    why: str = ""


@dataclass(frozen=True)
class Settings:
    #: The true details. A category given here is not detected; given as [], it has no value.
    details: Details = field(default_factory=dict)
    #: The owner's own decoys, such as a trap address, in place of invented ones.
    decoys: Mapping[Category, str] = field(default_factory=dict)
    #: Public values to leave as they are. "info@" stands for that name at any domain.
    keep: tuple[str, ...] = ()
    #: Files to copy unread, as patterns on the path from the site's root.
    exclude: tuple[str, ...] = ()
    seed: int = 0
    #: The file that these were read from, which must never be published.
    source: Path | None = None
    #: True details that add to those which are detected.
    also: Details = field(default_factory=dict)
    public: tuple[Public, ...] = ()
    #: CSS selectors, or "marked". If there are any, only values in such elements are detected.
    only: tuple[str, ...] = ()
    accept: tuple[Acceptance, ...] = ()
    #: Where the site is served, with a last slash.
    site_url: str = ""
    #: False where the site itself gave `site_url`. Pages then do not depend on it being right.
    is_site_url_given: bool = field(default=True, kw_only=True)
    words: Mapping[str, str] = field(default_factory=dict)
    #: Contacts by the names that the site's source asks for them by. `also` has them too.
    values: Mapping[str, str] = field(default_factory=dict)
    #: Pages whose scripts run before the values are hidden, as patterns like those of `exclude`.
    scripts_first: tuple[str, ...] = ()
    documents: DocumentsMode = "guarded"
    #: Patterns of further files whose originals only a visitor's touch leads to.
    guard: tuple[str, ...] = ()
    #: Patterns of the paths on which a server clears JSON.
    json: tuple[str, ...] = ()
    #: "all", or the career categories whose passages are hidden.
    hide: tuple[str, ...] = ()
    #: CSS selectors of elements whose text is hidden.
    hide_elements: tuple[str, ...] = ()

    @property
    def given_url(self) -> str:
        return self.site_url if self.is_site_url_given else ""

    def overridden(self, **given: Any) -> "Settings":
        """Return the settings with a call's options, named as their keys. Only `also` adds."""
        details, more = (_details(given.get(key) or {}) for key in ("details", "also"))
        hide, url, mode = (given.get(key) for key in ("hide", "site_url", "documents"))
        return replace(
            self,
            details={**self.details, **details},
            also={**self.also, **{c: (*self.also.get(c, ()), *new) for c, new in more.items()}},
            hide=self.hide if hide is None else _hide(hide),
            site_url=_site_url(url) if url else self.site_url,
            documents=one_of(get_args(DocumentsMode), "documents", mode or self.documents),
        )

    def public_elements(self, name: str) -> tuple[Public, ...]:
        """Return the entries that keep some elements of this file public."""
        entries = (each for each in self.public if each.elements)
        return tuple(each for each in entries if not each.pages or matches_path(name, each.pages))

    def public_in_all_of(self, name: str) -> list[Public]:
        return [e for e in self.public if not e.elements and matches_path(name, e.pages)]

    def acceptance(self, file: str, finding: str) -> Acceptance | None:
        """The entry that accepts this value or this check in this file, if there is one."""
        # A check's name is compared as a name is.
        categories: list[Category] = ["email"] if "@" in finding else ["phone", "address"]
        entries = (each for each in self.accept if matches_path(file, [each.file]))
        named = (e for e in entries for c in categories if names_value([e.finding], c, finding))
        return next(named, None)

    def with_acceptance(self, finding: Finding) -> Finding:
        """Return the finding, marked as accepted if an entry names its value or its name."""
        for key in filter(None, (finding.value, finding.name)):
            if finding.weight != "note" and (entry := self.acceptance(finding.file, key)):
                return replace(finding, accepted=entry.why)
        return finding


def names_value(entries: Iterable[str], category: Category, value: str) -> bool:
    """Whether a list such as `keep` has the value. "info@" stands for that name at any domain."""
    return any(
        value.casefold().startswith(entry.casefold())
        if entry.endswith("@")
        else _is_same(category, entry, value)
        for entry in entries
    )


def _is_same(category: Category, entry: str, value: str) -> bool:
    if identity(category, entry) == identity(category, value):
        return True
    if category == "email" or "@" in entry or not any(map(str.isdecimal, entry)):
        return False
    return contains(entry, category, value) or contains(value, category, entry)


def matches_path(name: str, patterns: Iterable[str]) -> bool:
    """Return whether a pattern matches the file, or a folder that it is in."""
    cleaned = (pattern.replace("\\", "/").removeprefix("./").strip("/") for pattern in patterns)
    return any(
        name == each or fnmatchcase(name, each) or fnmatchcase(name, f"{each}/*")
        for each in cleaned
    )


def settings_path(named: StrPath | None, near: Path | None) -> Path:
    """Return `named`; else the falsetrail.toml of the input's folder, or of the current one."""
    beside = near and (near if near.is_dir() else near.parent) / FILE_NAME
    return Path(named or (beside if beside and beside.is_file() else FILE_NAME))


def find_settings(named: StrPath | None, near: Path | None) -> Settings:
    path = settings_path(named, near)
    return read_settings(path) if named or path.is_file() else Settings()


def read_settings(path: Path) -> Settings:
    try:
        return replace(_settings(tomllib.loads(path.read_text(encoding="utf-8-sig"))), source=path)
    except OSError as error:
        raise FalsetrailError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise FalsetrailError(f"{path}: not UTF-8, as TOML must be. Save it as UTF-8") from error
    except (ValueError, msgspec.ValidationError, FalsetrailError, RecursionError) as error:
        raise FalsetrailError(f"{path}: {error}".replace("`$.", "`")) from error


def _settings(table: dict[str, Any]) -> Settings:
    if (version := table.pop("format", _FORMAT)) != _FORMAT:
        raise FalsetrailError(f"format {version!r} is unknown; this release reads {_FORMAT}")
    keys = sorted({each.name for each in fields(Settings)} - {"source", "is_site_url_given"})
    for key in table.keys() - keys:
        raise FalsetrailError(
            f"unknown setting {key!r}; choose from {', '.join(keys)}. "
            "A detail such as email goes under [details] or [also]"
        )
    details, also, decoys = (_details(table.pop(key, {})) for key in ("details", "also", "decoys"))
    read = replace(msgspec.convert(_tidied("", table), Settings), details=details, also=also)
    if any(len(values) != 1 for values in decoys.values()):
        raise FalsetrailError("[decoys] takes one value for a category")
    if read.words.keys() - WORD_KEYS:
        raise FalsetrailError(f"[words] is a table with the keys {', '.join(WORD_KEYS)}")
    if not all(each.pages or each.elements for each in read.public):
        raise FalsetrailError("[[public]] needs pages or elements. For every place, use keep")
    for selector in chain(read.only, read.hide_elements, *(e.elements for e in read.public)):
        _check_selector(selector)
    values = {name: value.removeprefix("mailto:") for name, value in read.values.items()}
    for name, value in values.items():
        # A name is part of a file's name, and some systems ignore case in those.
        if not re.fullmatch(r"[a-z0-9_-]{1,64}", name):
            raise FalsetrailError(f"[values]: write {name!r} with a-z, 0-9, - and _ alone")
        read = read.overridden(also={category_of(value): value})
    read = read.overridden(hide=read.hide, site_url=read.site_url)
    return replace(read, values=values, decoys={c: each[0] for c, each in decoys.items()})


def _tidied(key: str, value: object) -> object:
    """Return a setting with single spaces in its text, and as a list where one is expected."""
    if not isinstance(value, dict):
        return _strings(key, value)[0] if isinstance(value, str) else value
    tidied = {}
    for name, inner in value.items():
        is_list = key == "public" or (not key and name in _LISTS)
        items = [_tidied(name, each) for each in (inner if isinstance(inner, list) else [inner])]
        tidied[name] = items if is_list or isinstance(inner, list) else items[0]
    return tidied


def _hide(listed: object) -> tuple[str, ...]:
    words = " ".join(_strings("hide", listed)).lower().replace(",", " ").split()
    for word in set(words) - {"all", "career", *CAREER_CATEGORIES}:
        raise FalsetrailError(
            f"cannot hide {word!r}; choose career, all, or some of {', '.join(CAREER_CATEGORIES)}. "
            "Contact details are hidden in any case, and a name goes with all"
        )
    if "all" in words:
        return ("all",)
    return tuple(each for each in CAREER_CATEGORIES if each in words or "career" in words)


def _site_url(url: object) -> str:
    if not isinstance(url, str) or not (match := _SITE_URL.fullmatch(url.strip())):
        raise FalsetrailError(
            f"the site's URL {url!r} must be like https://example.org/ or https://example.org/blog/"
        )
    folders = (quote(unquote(each)) for each in match[2].removesuffix("/index.html").split("/"))
    return "/".join([match[1] or "", *filter(None, folders), ""])


def _check_selector(selector: str) -> None:
    try:
        soupsieve.compile(selector)
    except (soupsieve.SelectorSyntaxError, NotImplementedError) as error:
        raise FalsetrailError(f"{selector!r} is not a CSS selector") from error


def _details(table: object) -> Details:
    if not isinstance(table, Mapping):
        raise FalsetrailError(
            'also, details and decoys are tables, with a line such as email = "..."'
        )
    details = {parse_category(key): _strings(key, values) for key, values in table.items()}
    if "email" in details:
        details["email"] = tuple(email.removeprefix("mailto:") for email in details["email"])
    for email in details.get("email", ()):
        if not _EMAIL.fullmatch(email):
            raise FalsetrailError(f"{email!r} is not an email address; write it as name@domain")
    for phone in details.get("phone", ()):
        if sum(map(str.isalnum, phone)) < 5 or not any(map(str.isdecimal, phone)):
            raise FalsetrailError(f"{phone!r} is too short for a phone number; write all of it")
    return details


def _strings(key: str, value: object) -> tuple[str, ...]:
    values = list(value) if isinstance(value, list | tuple | set) else [value]
    texts = [each for each in values if isinstance(each, str)]
    if len(texts) < len(values):
        raise FalsetrailError(f"{key} must be text in quotes, or a list of such")
    # An unset shell variable or an unfilled template would otherwise turn protection off.
    if not all(each.strip() for each in texts):
        raise FalsetrailError(f"{key} is blank. Fill it in, or leave it out")
    return tuple(" ".join(each.split()) for each in texts)
