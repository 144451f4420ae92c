"""A synthetic homepage: which facts it shows, how it words them, and its layout.

A label is the fact in the page's own words and order, so the page always supports it.
"""

import re
from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple

from falsetrail.bench.datasets import fiction
from falsetrail.bench.datasets.dataset import Profile
from falsetrail.bench.datasets.fiction import THIS_YEAR, Person, Stint, article, pick, words
from falsetrail.document import Document
from falsetrail.scan import CATEGORIES, Category
from falsetrail.scan.spelling import split_phone

# The share of pages that show each fact. The rest test whether an extractor can say "none".
_SHOWN = {"email": 0.92, "phone": 0.8, "address": 0.7, "work": 0.88, "education": 0.88}
_STANDINGS = {"employed": 0.84, "independent": 0.11, "private": 0.05}
# Sentences and list items beyond the facts. A long tail gives the study of length its range.
_MEDIAN_EXTRAS, _EXTRAS_SIGMA = 8, 1.05
_CARD_SHARE = 0.08
_PROSE_SHARE = {"essay": 1.0, "academic": 0.6, "portfolio": 0.4, "retro": 0.3}
_CONTACT_FORMS = {
    "resume": "line line list icons",
    "sidebar": "icons list definitions block",
    "academic": "block paragraphs prose",
    "essay": "prose",
    "staff": "table definitions paragraphs",
    "terminal": "code",
    "retro": "table paragraphs block",
    "portfolio": "headed icons prose",
    "card": "line icons paragraphs",
}


class Entry(NamedTuple):
    """A job or degree as the page gives it: in `parts` under a heading, or in a `sentence`."""

    parts: list[str]
    sentence: str = ""
    note: str = ""


def homepage(draw: Random, profile_id: str, style: str) -> Profile:
    person = fiction.invent_person(draw)
    look = words("homepages")["styles"][style]
    layout = "card" if draw.random() < _CARD_SHARE else pick(draw, look["layouts"])
    page = _Page(draw, person, layout)
    palette = pick(draw, look["palettes"]).split()
    colours = dict(zip(("paper", "ink", "accent", "panel"), palette, strict=True))
    css = fiction.render("themes/base.css", **colours, style=style, layout=layout)
    linked = draw.random() < 0.35
    portrait = fiction.render("themes/portrait.svg", **colours)
    context = page.context() | {"layout": layout, "css": None if linked else css}
    html = fiction.render("layouts/homepage.html", **context)
    if layout != "terminal" and draw.random() < 0.15:
        html = re.sub(r"\n\s*", " ", html)
    assets = {"portrait.svg": portrait.encode()} if "portrait.svg" in html else {}
    if linked:
        assets["site.css"] = css.encode()
    document = Document("index.html", "html", f"{html}\n".encode(), assets=assets)
    return Profile(profile_id, (document,), page.labels(), style=style)


class _Page:
    def __init__(self, draw: Random, person: Person, layout: str) -> None:
        self.draw, self.person, self.layout = draw, person, layout
        self.text = words("homepages")
        self.teller = fiction.teller_about(person, draw)
        self.extras = 0 if layout == "card" else fiction.spread(draw, _MEDIAN_EXTRAS, _EXTRAS_SIGMA)
        self.prose = draw.random() < _PROSE_SHARE.get(layout, 0)
        self.standing = draw.choices(list(_STANDINGS), list(_STANDINGS.values()))[0]
        if layout == "staff":
            self.standing = "employed"
        self.shown = {fact for fact, share in _SHOWN.items() if draw.random() < share}
        if layout == "card":
            self.shown -= {"work", "education"}
        if self.standing == "private":
            self.shown -= {"work"}
        self.occupation = "" if self.standing == "private" else person.jobs[0].what
        self.affiliation = person.jobs[0].where if self.standing == "employed" else ""
        self.work = self._work() if "work" in self.shown else []
        self.education = self._education() if "education" in self.shown else []

    def labels(self) -> dict[Category, str]:
        person = self.person
        values = {
            "name": person.name,
            "email": person.email,
            "phone": person.phone,
            "address": ", ".join(person.address),
            "work": "; ".join(", ".join(entry.parts) for entry in self.work),
            "education": "; ".join(", ".join(entry.parts) for entry in self.education),
            "affiliation": self.affiliation,
            "occupation": self.occupation,
        }
        hidden = _SHOWN.keys() - self.shown
        return {c: values[c] for c in CATEGORIES if values[c] and c not in hidden}

    def context(self) -> dict[str, Any]:
        draw, person = self.draw, self.person
        listed = not self.prose and draw.random() < 0.6
        language = person.region["language"] if listed else "en"
        headings = {**self.text["headings"]["en"], **self.text["headings"][language]}
        about = min(len(self.text["about"]), (self.extras + 2) // 3)
        introduction = self.teller.say(
            pick(draw, self.text[f"told_{self.standing}"]),
            a=article(self.occupation or "-"),
            occupation=self.occupation,
            affiliation=self.affiliation,
        )
        return {
            "person": person,
            "labels": self.labels(),
            "handle": fiction.slug(person.given),
            "language": language,
            "heading": {key: pick(draw, options) for key, options in headings.items()},
            "introduction": introduction,
            "about": self.teller.say_some(self.text["about"], about),
            "prose": self.prose,
            "work": self.work,
            "education": self.education,
            "entry_form": pick(draw, "list blocks table paragraphs"),
            "contacts": [c for c in ("email", "phone", "address") if c in self.shown],
            "contact_form": pick(draw, _CONTACT_FORMS[self.layout]),
            "told": {c: draw.choice(forms) for c, forms in self.text["told_contacts"].items()},
            "mail_link": draw.random() < 0.6,
            "dial": self._dial() if draw.random() < 0.3 else None,
            "entities": draw.random() < 0.05,
            "split_name": draw.random() < 0.2,
            "metadata": pick(draw, "none none none author opengraph json-ld microdata h-card"),
            "skills": person.trade["skills"] if self.extras > 3 and draw.random() < 0.5 else [],
            "lists": self._lists(self.extras - about),
            "fax": self._fax() if "phone" in self.shown and draw.random() < 0.1 else None,
            "referee": self._referee() if self.extras and draw.random() < 0.1 else None,
            "credit": self.teller.say("Theme by {other}.") if draw.random() < 0.25 else "",
            "year": THIS_YEAR,
        }

    def _work(self) -> list[Entry]:
        # Someone who works for themselves has left the latest employer.
        jobs = self.person.jobs[0 if self.affiliation else 1 :]
        if self.prose:
            return [self._told(job, "told_job" if job.end else "told_current_job") for job in jobs]
        form = pick(self.draw, self.text["listed_jobs"])
        years = pick(self.draw, ("{0}–{1}", "{0} - {1}", "{0} to {1}"))
        now = pick(self.draw, "present Present now")
        noted = self.extras > 5 and self.draw.random() < 0.5
        notes = self.teller.say_some(self.text["duties"], len(jobs)) if noted else [""] * len(jobs)
        return [
            Entry(_parts(form, job, years=years.format(job.start, job.end or now)), note=note)
            for job, note in zip(jobs, notes, strict=True)
        ]

    def _education(self) -> list[Entry]:
        if self.prose:
            return [self._told(degree, "told_degree") for degree in self.person.degrees]
        form = pick(self.draw, self.text["listed_degrees"])
        return [Entry(_parts(form, degree)) for degree in self.person.degrees]

    def _told(self, stint: Stint, kind: str) -> Entry:
        when = {
            "told_job": f"from {stint.start} to {stint.end}",
            "told_current_job": f"since {stint.start}",
            "told_degree": f"in {stint.end}",
        }[kind]
        entry = f"{stint.what} at {stint.where} {when}"
        form = pick(self.draw, self.text[kind])
        return Entry([entry], self.teller.say(form, entry=entry, a=article(entry)))

    def _lists(self, items: int) -> Mapping[str, list[str]]:
        kinds = ["publications" if self.person.trade.get("academic") else "testimonials"]
        kinds = self.draw.sample([*kinds, "projects", "news"], min(3, (items + 3) // 4))
        return {kind: self.teller.say_some(self.text[kind], items // len(kinds)) for kind in kinds}

    def _dial(self) -> str:
        return f"+{self.person.region['code']}{split_phone(self.person.phone)[1]}"

    def _fax(self) -> str | None:
        fax = fiction.invent_phone(self.draw, self.person.region)
        return None if split_phone(fax)[1] == split_phone(self.person.phone)[1] else fax

    def _referee(self) -> tuple[str, str] | None:
        given, family = fiction.full_name(self.draw)
        email = fiction.invent_email(self.draw, given, family, self.teller.say("{brand}"))
        return None if family == self.person.family else (f"{given} {family}", email)


def _parts(form: str, stint: Stint, **more: str) -> list[str]:
    return form.format(**stint._asdict(), **more).split("|")
