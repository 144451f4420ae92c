"""The word lists and page templates, and sentences made from them."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from math import exp
from random import Random
from statistics import NormalDist
from string import Formatter
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_PACKAGE = "falsetrail.bench.datasets.fiction"
_MONTHS = "January February March April May June July August September October November December"

TEMPLATES = Environment(
    loader=PackageLoader(_PACKAGE, ""),
    autoescape=lambda name: not str(name).endswith(".css"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@cache
def words(name: str) -> Mapping[str, Any]:
    return tomllib.loads((files(_PACKAGE) / "words" / f"{name}.toml").read_text(encoding="utf-8"))


def pick(draw: Random, choices: str | Sequence[str]) -> str:
    """One of a list, or of a string's words, in which "~" stands for a space."""
    if isinstance(choices, str):
        return draw.choice(choices.split()).replace("~", " ")
    return draw.choice(choices)


def article(noun: str) -> str:
    return "an" if noun[0].lower() in "aeiou" else "a"


def spread(draw: Random, median: int, sigma: float) -> int:
    """A log-normal size, without its extreme hundredths."""
    return round(median * exp(NormalDist(0, sigma).inv_cdf(draw.uniform(0.01, 0.99))))


def full_name(draw: Random) -> tuple[str, str]:
    origin = draw.choice(words("people")["origins"])
    return pick(draw, origin["given"]), pick(draw, origin["family"])


def place(draw: Random, ends: str | None = None) -> str:
    people = words("people")
    return pick(draw, people["place_heads"]) + pick(draw, ends or people["place_ends"])


class Teller:
    """Fills a sentence's slots. `{x2}` is another `{x}`, and `{X}` is `{x}` with a capital."""

    def __init__(self, draw: Random, **slots: Sequence[str] | Callable[[], object]) -> None:
        people = words("people")
        self._draw = draw
        self._slots: dict[str, Sequence[str] | Callable[[], object]] = {
            "other": lambda: " ".join(full_name(draw)),
            "place": lambda: place(draw),
            "brand": lambda: pick(draw, people["brand_heads"]) + pick(draw, people["brand_ends"]),
            "month": _MONTHS,
            "weekday": "Monday Tuesday Wednesday Thursday Friday",
            "digit": lambda: draw.randrange(2, 10),
            "day": lambda: draw.randrange(10, 29),
            "small": lambda: draw.randrange(11, 60),
            "thousands": lambda: f"{draw.randrange(2_000, 90_000):,}",
            **slots,
        }

    def say(self, form: str, **given: object) -> str:
        for _, field, _, _ in Formatter().parse(form):
            if field and field not in given:
                value = self._fill(field.lower().removesuffix("2"), set(map(str, given.values())))
                given[field] = value[0].upper() + value[1:] if field[0].isupper() else value
        return form.format(**given)

    def say_some(self, forms: Sequence[str], count: int) -> list[str]:
        """No form comes twice before all have come once."""
        order = self._draw.sample(forms, len(forms))
        return [self.say(order[index % len(order)]) for index in range(count)]

    def _fill(self, slot: str, used: set[str]) -> str:
        source = self._slots[slot]
        if callable(source):
            return str(source())
        choices = source.split() if isinstance(source, str) else source
        taken = {value.lower() for value in used}
        return pick(self._draw, [c for c in choices if c.lower() not in taken] or choices)
