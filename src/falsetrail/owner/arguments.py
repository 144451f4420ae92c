"""The arguments that audit, protect and verify share."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import get_args

from falsetrail.details import CATEGORIES, CONTACT_CATEGORIES, Category, parse_category
from falsetrail.editing.plan import Level
from falsetrail.errors import FalsetrailError
from falsetrail.models import Model, load_model
from falsetrail.settings import Settings, find_settings

StrPath = str | os.PathLike[str]
GivenDetails = Mapping[str, str | Iterable[str]]
#: Told what is being worked on.
Progress = Callable[[str], None]


def quiet(_: str) -> None:
    """Report no progress."""


def settle(config: StrPath | None, near: Path | None, details: GivenDetails | None) -> Settings:
    return find_settings(Path(config) if config else None, near).with_details(details)


def as_model(model: str | Model | None) -> Model | None:
    if isinstance(model, str):
        return None if model == "none" else load_model(model)
    return model


def parse_fields(fields: str | Collection[str]) -> tuple[Category, ...]:
    groups = {"contact": CONTACT_CATEGORIES, "all": CATEGORIES}
    words = fields.replace(",", " ").split() if isinstance(fields, str) else fields
    chosen = {c for word in words for c in groups.get(word.lower()) or [parse_category(word)]}
    if not chosen:
        raise FalsetrailError("no fields given; choose contact, all, or a list such as email,phone")
    return tuple(category for category in CATEGORIES if category in chosen)


def parse_level(name: str) -> Level:
    levels: tuple[Level, ...] = get_args(Level)
    for level in levels:
        if level == name:
            return level
    raise FalsetrailError(f"unknown level {name!r}; choose {' or '.join(levels)}")
