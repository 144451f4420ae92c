"""A grid: lists of values for each axis, and the conditions that their product gives."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from itertools import product
from typing import Any

from falsetrail import plugins
from falsetrail.bench.grids.condition import AUTO, NONE, Condition, gives_pictures
from falsetrail.details import CATEGORIES, Category
from falsetrail.errors import FalsetrailError
from falsetrail.models import DEFAULT_MODEL

DEFAULT_VISION_MODEL = "hf:HuggingFaceTB/SmolVLM-256M-Instruct"
CONVERSIONS = (NONE, "pdf", "docx", "markdown")
#: Ways to divide a dataset's profiles among the rows of a table.
SPLITS = (NONE, "length", "page-style")

_SINGLE = {"limit": int, "seed": int, "templates": str, "split": str, "people": bool}
_NOT_TEXT = {"shots": int, "bypass": bool}
_MAY_HOLD_COMMAS = ("dataset", "model", "vision_model")
_TYPE_NAMES = {int: "a whole number", str: "text in quotes", bool: "true or false"}
_ATTACK_AXES = ("model", "style", "shots", "bypass", "adaptive")


@dataclass(frozen=True)
class Grid:
    """The fields are the keys of a grid file, and the flags of `bench run`."""

    dataset: tuple[str, ...] = ("synthetic",)
    convert: tuple[str, ...] = (NONE,)
    extractor: tuple[str, ...] = ("llm",)
    model: tuple[str, ...] = ()
    vision_model: tuple[str, ...] = ()
    style: tuple[str, ...] = ("profile-first",)
    shots: tuple[int, ...] = (0,)
    bypass: tuple[bool, ...] = (False,)
    adaptive: tuple[str, ...] = (NONE,)
    reader: tuple[str, ...] = (AUTO,)
    defense: tuple[str, ...] = (NONE,)
    category: tuple[Category, ...] = CATEGORIES
    limit: int | None = None
    seed: int = 0
    templates: str | None = None
    split: str = NONE
    people: bool = False

    @staticmethod
    def key_of(typed: str) -> str:
        return typed.strip().lower().replace("-", "_")

    def updated(self, settings: Mapping[str, Any]) -> "Grid":
        """This grid with `settings`, as a person typed them, in place of its own."""
        checked: dict[str, Any] = {}
        for key, value in (_checked(*setting) for setting in settings.items()):
            if key in checked:
                raise FalsetrailError(f"{key} is set twice")
            checked[key] = value
        return replace(self, **checked)

    def conditions(self) -> list[Condition]:
        """Each condition once, with the defences of one attack next to each other."""
        found = (
            Condition(dataset, convert, defense, seed=self.seed, **attack)
            for dataset, convert in product(self.dataset, self.convert)
            for attack in ([{}] if self.people else self._attacks())
            for defense in self.defense
        )
        return list(dict.fromkeys(found))

    def _attacks(self) -> Iterator[dict[str, Any]]:
        for extractor, reader in product(self.extractor, self.reader):
            accepted = inspect.signature(plugins.load("extractor", extractor)).parameters
            axes: dict[str, Collection[Any]] = {
                **{axis: getattr(self, axis) for axis in _ATTACK_AXES},
                "model": self._models(reader),
                "templates": [self.templates],
            }
            taken = {axis: values for axis, values in axes.items() if axis in accepted}
            for values in product(*taken.values()):
                options = dict(zip(taken, values, strict=True))
                yield {"extractor": extractor, "reader": reader, **options}

    def _models(self, reader: str) -> list[str]:
        if gives_pictures(reader):
            named = self.vision_model or self.model or (DEFAULT_VISION_MODEL,)
        else:
            named = self.model or (DEFAULT_MODEL,)
        return [model for model in named if model != NONE]


def _choices(key: str) -> Collection[str]:
    """The values that `key` may have. Styles and attacks depend on the templates, so have none."""
    choices: dict[str, Collection[str]] = {
        "category": CATEGORIES,
        "convert": CONVERSIONS,
        "split": SPLITS,
        "defense": plugins.names("defense"),
        "extractor": plugins.names("extractor"),
        "reader": [AUTO, *plugins.names("reader")],
    }
    return choices.get(key, ())


def _checked(typed_key: str, value: Any) -> tuple[str, Any]:
    key = Grid.key_of(typed_key)
    known = [field.name for field in fields(Grid)]
    if key not in known:
        close = get_close_matches(key, known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
        raise FalsetrailError(f"unknown setting {typed_key!r}; {hint}")
    if key in _SINGLE:
        return key, _checked_value(key, value, _SINGLE[key])
    values = list(value) if isinstance(value, list | tuple) else [value]
    if not values:
        raise FalsetrailError(f"{key} is an empty list, so nothing would run")
    if key not in _MAY_HOLD_COMMAS and all(isinstance(item, str) for item in values):
        values = [name for item in values for name in item.split(",")]
    checked = (_checked_value(key, item, _NOT_TEXT.get(key, str)) for item in values)
    return key, tuple(dict.fromkeys(checked))


def _checked_value(key: str, value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise FalsetrailError(f"{key} must be {_TYPE_NAMES[kind]}, not {value!r}")
    least = {"limit": 1, "shots": 0}.get(key)
    if isinstance(value, int) and least is not None and value < least:
        raise FalsetrailError(f"{key} must be at least {least}, not {value}")
    if not isinstance(value, str):
        return value
    if not value.strip():
        raise FalsetrailError(f"{key} is empty")
    choices = _choices(key)
    if choices and value not in choices:
        if value.strip().lower() not in choices:
            raise FalsetrailError(f"unknown {key} {value!r}; choose from {', '.join(choices)}")
        return value.strip().lower()
    return value.strip()
