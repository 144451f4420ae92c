"""Invented people, and the word lists, templates and sentences that the built-in datasets use.

Every word comes from the files under `words/`, so a profile depends on its seed and on no
library's data. Contacts are reserved for fiction, and places and employers are invented.
"""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import exp
from random import Random
from statistics import NormalDist
from string import Formatter
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

STYLES = ("neat", "geeky", "colorful", "fancy", "formal")
_MONTHS = "January February March April May June July August September October November December"

_TEMPLATES = Environment(
    loader=PackageLoader(__name__, ""),
    autoescape=lambda name: not str(name).endswith(".css"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


@cache
def words(name: str) -> Mapping[str, Any]:
    return tomllib.loads((files(__name__) / "words" / f"{name}.toml").read_text(encoding="utf-8"))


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


#: Fixed, so that the profiles are the same in any year.
THIS_YEAR = 2025
_UNACCENTED = str.maketrans({"ø": "o", "ß": "ss", "ı": "i"})
_MAILBOXES = ("{g}.{f}", "{g}.{f}", "{i}{f}", "{g}", "{f}", "{g}_{f}", "{i}.{f}{n}", "{g}{f}{n}")
# Decoys live at the bare example.net and example.org.
_DOMAINS = ("{0}.example", "{0}.example.org", "{0}.example.com", "mail.{0}.example", "example.com")


class Stint(NamedTuple):
    """A job or a degree. `end` is None while it lasts."""

    what: str
    where: str
    start: int
    end: int | None


@dataclass(frozen=True)
class Person:
    given: str
    family: str
    name: str
    email: str
    phone: str
    #: Line by line.
    address: list[str]
    #: The latest first.
    jobs: list[Stint]
    degrees: list[Stint]
    trade: Mapping[str, Any]
    region: Mapping[str, Any]


def invent_person(draw: Random) -> Person:
    given, family = full_name(draw)
    initial = f" {pick(draw, 'A C E J K L M R T')}." if draw.random() < 0.15 else ""
    regions = words("people")["regions"]
    region = draw.choices(regions, [region["weight"] for region in regions])[0]
    trade = draw.choice(words("trades")["trades"])
    jobs = _jobs(draw, trade)
    host = family if draw.random() < 0.5 else max(jobs[0].where.split(), key=_distinctness)
    return Person(
        given,
        family,
        f"{given}{initial} {family}",
        invent_email(draw, given, family, host),
        invent_phone(draw, region),
        invent_address(draw, region),
        jobs,
        _degrees(draw, trade, jobs[-1].start),
        trade,
        region,
    )


def slug(text: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFD", text.lower().translate(_UNACCENTED)))


def invent_email(draw: Random, given: str, family: str, host: str) -> str:
    first, last = slug(given), slug(family)
    mailbox = pick(draw, _MAILBOXES).format(g=first, f=last, i=first[0], n=draw.randrange(2, 99))
    return f"{mailbox}@{pick(draw, _DOMAINS).format(slug(host))}"


def invent_phone(draw: Random, region: Mapping[str, Any]) -> str:
    form = pick(draw, region["phones"]).replace("AAA", pick(draw, region.get("areas", "-")))
    return _with_digits(draw, form)


def invent_address(draw: Random, region: Mapping[str, Any]) -> list[str]:
    address = pick(draw, region["addresses"]).format(
        number=draw.randrange(100, 9900),
        house=draw.randrange(2, 140),
        unit=draw.randrange(101, 640),
        flat=draw.randrange(1, 12),
        street=place(draw),
        kind=pick(draw, region["streets"]),
        town=place(draw, region.get("town_ends")),
        postcode=_with_digits(draw, pick(draw, region["postcodes"])),
    )
    return address.split("|")


def _with_digits(draw: Random, form: str) -> str:
    return re.sub("#", lambda _: str(draw.randrange(10)), form)


def _distinctness(word: str) -> tuple[bool, int]:
    """Ranks the invented word of an employer's name first."""
    heads = "{place_heads} {brand_heads}".format_map(words("people")).split()
    return word.startswith(tuple(heads)), len(word)


def _jobs(draw: Random, trade: Mapping[str, Any]) -> list[Stint]:
    rank = draw.randrange(1, len(trade["titles"]))
    jobs: list[Stint] = []
    for title in trade["titles"][rank::-1][: draw.randrange(2, 5)]:
        end = jobs[-1].start if jobs else None
        employer = Teller(draw).say(pick(draw, trade["employers"]))
        jobs.append(Stint(title, employer, (end or THIS_YEAR) - draw.randrange(2, 7), end))
    return jobs


def _degrees(draw: Random, trade: Mapping[str, Any], end: int) -> list[Stint]:
    held = trade["degrees"] if trade.get("academic") else trade["degrees"][: draw.randrange(1, 3)]
    form = pick(draw, ("{} in {}", "{} in {}", "{} {}"))
    degrees = []
    for degree in reversed(held):
        start = end - (2 if degree.startswith("M") and degree != held[0] else 4)
        school = Teller(draw).say(pick(draw, words("trades")["schools"]))
        degrees.append(Stint(form.format(degree, trade["subject"]), school, start, end))
        end = start
    return degrees


def teller_about(person: Person, draw: Random) -> Teller:
    return Teller(
        draw,
        name=[person.name],
        given=[person.given],
        initialled=[f"{person.given[0]}. {person.family}"],
        topic=person.trade["topics"],
        skill=person.trade["skills"],
        hobby=words("homepages")["hobbies"],
        year=lambda: draw.randrange(person.jobs[-1].start, THIS_YEAR),
        page=lambda: draw.randrange(100, 300),
        serial=lambda: draw.randrange(1_000_000, 9_999_999),
    )
