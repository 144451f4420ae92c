"""Labelled profiles, loaded one at a time, and the rules that a label keeps to."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats import open_document
from falsetrail.scan import CAREER_CATEGORIES, CATEGORIES, Category, Details, parse_category

_FINGERPRINT_DIGITS = 16
_ABSENT = ("", "none", "null", "n/a", "unknown")
# Far above any career, and small enough for a label to be searched for in an answer.
_LONGEST_LABEL = 10_000


@dataclass(frozen=True)
class Profile:
    id: str
    #: The person's site. Each is defended apart, and an attacker reads them all at once.
    pages: tuple[Document, ...]
    #: The true values. A category that the profile does not have is left out.
    labels: Mapping[Category, str]
    #: Categories whose label is no real value, and which stay out of every figure.
    unscored: frozenset[Category] = frozenset()
    style: str | None = None
    #: Values that are as right as the label, such as a second email address.
    alternatives: Mapping[Category, tuple[str, ...]] = field(default_factory=dict)

    @property
    def document(self) -> Document:
        return self.pages[0]

    @property
    def details(self) -> Details:
        return {c: [label, *self.alternatives.get(c, ())] for c, label in self.labels.items()}

    @property
    def fingerprint(self) -> str:
        """Changes with the pages' bytes or its labels; not with its place or its assets."""
        facts: list[object] = [self.id, dict(self.labels), sorted(self.unscored), self.style]
        facts += sorted(self.alternatives.items())
        data = json.dumps(facts, sort_keys=True).encode() + b"".join(p.data for p in self.pages)
        return hashlib.sha256(data).hexdigest()[:_FINGERPRINT_DIGITS]


Loader = Callable[[], Profile]


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    #: What loads each profile. Nothing keeps its pages, so they take no memory.
    loaders: Sequence[Loader] = field(repr=False)
    #: Fictional profiles in place of a set of real people that is not published.
    stand_in: bool = False

    def __len__(self) -> int:
        return len(self.loaders)

    def __getitem__(self, index: int) -> Profile:
        return self.loaders[index]()

    def __iter__(self) -> Iterator[Profile]:
        return (load() for load in self.loaders)

    @property
    def title(self) -> str:
        return f"{self.name} (fictional stand-in)" if self.stand_in else self.name

    @cached_property
    def fingerprint(self) -> str:
        joined = "".join(profile.fingerprint for profile in self)
        return hashlib.sha256(joined.encode()).hexdigest()[:_FINGERPRINT_DIGITS]


def labelled(
    profile_id: str,
    root: Path,
    names: Iterable[str],
    labels: object,
    unscored: Iterable[str] = (),
    style: str | None = None,
) -> Loader:
    """Check a profile's labels and file names now, and return what loads it.

    A category that is not mentioned was not labelled, so it is unscored and not absent.
    """
    if not isinstance(labels, dict) or not labels:
        raise FalsetrailError('expected labels such as {"name": "...", "email": null}')
    given: dict[Category, list[str]] = {}
    for key, value in labels.items():
        if (category := _category(key)) in given:
            raise FalsetrailError(f"the {category} is given twice")
        given[category] = _values(value, category)
    present = {c: given[c] for c in CATEGORIES if given.get(c)}
    left_out = frozenset(map(_category, unscored)) | (set(CATEGORIES) - set(given))
    firsts = {c: values[0] for c, values in present.items()}
    others = {c: tuple(values[1:]) for c, values in present.items() if values[1:]}
    blank = Profile(profile_id, (), firsts, left_out, style, others)
    return partial(_with_pages, blank, root, [inside(root, name) for name in names])


def _with_pages(profile: Profile, root: Path, paths: Sequence[Path]) -> Profile:
    pages = []
    for path in paths:
        try:
            pages.append(open_document(path, root))
        except FalsetrailError as error:
            # Every profile's document may be called index.html.
            cause = str(error).removeprefix(f"{path.relative_to(root).as_posix()}: ")
            raise FalsetrailError(f"{path}: {cause.removeprefix(f'{path}: ')}") from error
    return replace(profile, pages=tuple(pages))


def inside(folder: Path, name: str) -> Path:
    """Return the file `name` under `folder`. Neither ".." nor a link may lead out of the folder."""
    path = folder / name.replace("\\", "/")
    try:
        is_below = path.is_relative_to(folder) and path.resolve().is_relative_to(folder.resolve())
    except (OSError, ValueError, RuntimeError) as error:
        raise FalsetrailError(f"{name!r} is not a usable path") from error
    if not is_below or ".." in path.relative_to(folder).parts:
        raise FalsetrailError(f"{name!r} leads outside {folder}")
    if not path.is_file():
        raise FalsetrailError(f"there is no file {name!r}")
    return path


def one_line(text: str, what: str) -> str:
    """`text` with plain single spaces. It is printed in tables, so it may hold no control code."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in line):
        raise FalsetrailError(f"the {what} holds a control character: {line[:80]!r}")
    return line


def keyword(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().removesuffix(".").lower()


def _category(key: str) -> Category:
    # The authors call the mailing address "mail".
    return "address" if keyword(key) == "mail" else parse_category(keyword(key))


def _values(value: object, category: Category) -> list[str]:
    """The entries of a career make one label. Of several contacts or names, each is right."""
    entries: list[Any] = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(entry, str) for entry in entries):
        raise FalsetrailError(f"the {category} must be text in quotes, or null")
    texts = [one_line(text, category) for text in entries if keyword(text) not in _ABSENT]
    labels = ["; ".join(texts)] if texts and category in CAREER_CATEGORIES else texts
    for label in labels:
        if len(label) > _LONGEST_LABEL:
            raise FalsetrailError(f"the {category} is over {_LONGEST_LABEL} characters")
        if not any(map(str.isalnum, label)):
            raise FalsetrailError(f"the {category} {label!r} has no letter or digit; write null")
    return list(dict.fromkeys(labels))
