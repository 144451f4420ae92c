"""An invented person: a name, reserved contacts, and a career that adds up."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from falsetrail.bench.datasets.fiction.vocabulary import Teller, full_name, pick, place, words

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
    people = words("people")
    return word.startswith((*people["place_heads"].split(), *people["brand_heads"].split())), len(
        word
    )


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
