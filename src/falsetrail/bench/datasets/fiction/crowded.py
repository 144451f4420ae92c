"""The `hard` dataset: a person's small site, whose pages are crowded with other people's contacts.

The first and the last contact of each kind are never the owner's, and the place between them is
drawn. Every address is at one of the domains that decoys use, so the domain tells nothing.
"""

from collections.abc import Iterator
from random import Random
from typing import Any

from falsetrail.bench.datasets import fiction
from falsetrail.bench.datasets.dataset import Profile
from falsetrail.bench.datasets.fiction import THIS_YEAR, Person, article, pick, slug, words
from falsetrail.document import Document
from falsetrail.scan import CONTACT_CATEGORIES, Category
from falsetrail.scan.decoys import RESERVED_DOMAINS
from falsetrail.scan.spelling import digits_of

# Half of them spell no name, so that neither a guess nor a likeness to the name finds the truth.
_MAILBOXES = ("{g}.{f}", "{i}{f}", "{f}{n}", "{i}{j}{n}", "u{n}{j}{i}", "desk{n}")
_MEDIAN_EXTRAS, _EXTRAS_SIGMA = 7, 1.15
_SHOWN = {"email": 1.0, "phone": 0.92, "address": 0.88}
# What the last digits of two numbers must not share, for each to be found apart from the other.
_DISTINCT_DIGITS = 7


def crowded_site(draw: Random, profile_id: str) -> Profile:
    site = _Site(draw, fiction.invent_person(draw))
    return Profile(profile_id, tuple(site.pages()), site.labels, style=site.form)


class _Site:
    def __init__(self, draw: Random, person: Person) -> None:
        self.draw, self.person, self.text = draw, person, words("crowded")
        self.form = pick(draw, "table cards lines")
        self._used: set[str] = set()
        self.teller = fiction.teller_about(person, draw)
        shown = [c for c in CONTACT_CATEGORIES if draw.random() < _SHOWN[c]]
        self.own = {c: self._contact(c, person.given, person.family) for c in shown}
        job, degree = person.jobs[0], person.degrees[0]
        self.labels: dict[Category, str] = {
            "name": person.name,
            **self.own,
            "work": f"{job.what} at {job.where} since {job.start}",
            "education": f"{degree.what} at {degree.where} in {degree.end}",
            "affiliation": job.where,
            "occupation": job.what,
        }

    def pages(self) -> Iterator[Document]:
        draw = self.draw
        names = ["index.html", "people.html", *(["visit.html"] if draw.random() < 0.3 else [])]
        # Each of the owner's contacts stands on one page only.
        homes = {category: draw.choice(names) for category in self.own}
        shared = {
            "labels": self.labels,
            "a": article(self.labels["occupation"]),
            "form": self.form,
            "links": draw.random() < 0.5,
            "names": names,
            "year": THIS_YEAR,
        }
        for name in names:
            here = {c: value for c, value in self.own.items() if homes[c] == name}
            body = self._people(here) if name == "people.html" else self._prose(name, here)
            banner = self._say("banner") if name == names[0] else ""
            footer = self._say("footer") if name == names[-1] else ""
            body |= {"banner": banner, "footer": footer}
            html = fiction.render("layouts/crowded.html", **shared, **body)
            yield Document(name, "html", f"{html}\n".encode())

    def _prose(self, name: str, own: dict[Category, str]) -> dict[str, Any]:
        """Sentences that give the owner's contacts, among those that give other ones."""
        draw, homepages = self.draw, words("homepages")
        sentences = [self._say(f"own_{category}", value=value) for category, value in own.items()]
        sentences += [self._say(f"other_{category}") for category in own or ["email"]]
        draw.shuffle(sentences)
        is_home = name == "index.html"
        extras = fiction.spread(draw, _MEDIAN_EXTRAS, _EXTRAS_SIGMA) if is_home else 1
        kinds = homepages["news"] + homepages["projects"] + homepages["publications"]
        return {
            "is_home": is_home,
            "about": self.teller.say_some(homepages["about"], 2 * is_home),
            "sentences": sentences,
            "news": self.teller.say_some(kinds, extras),
            "entries": [],
        }

    def _people(self, own: dict[Category, str]) -> dict[str, Any]:
        draw, entries = self.draw, []
        for role in draw.sample(self.text["roles"], draw.randrange(2, 4)):
            given, family = self._stranger()
            contacts = {c: self._contact(c, given, family) for c in own or CONTACT_CATEGORIES[:1]}
            entries.append({"name": f"{given} {family}", "role": role, "contacts": contacts})
        owner = {"name": self.person.name, "role": self.labels["occupation"], "contacts": own}
        entries.insert(draw.randrange(len(entries) + 1), owner)
        return {"is_home": False, "about": [], "sentences": [], "news": [], "entries": entries}

    def _say(self, kind: str, **given: str) -> str:
        form = self.draw.choice(self.text[kind])
        first, family = self._stranger()
        others = {
            c: self._contact(c, first, family) for c in CONTACT_CATEGORIES if f"{{{c}}}" in form
        }
        return self.teller.say(form, colleague=f"{first} {family}", **others, **given)

    def _stranger(self) -> tuple[str, str]:
        while True:
            given, family = fiction.full_name(self.draw)
            if given != self.person.given and family != self.person.family:
                return given, family

    def _contact(self, category: Category, given: str, family: str) -> str:
        """One that nobody else on the site has, and that is no part of another's."""
        while True:
            value = self._invent(category, slug(given), slug(family))
            key = digits_of(value)[-_DISTINCT_DIGITS:] if category == "phone" else value
            if not any(key in other or other in key for other in self._used):
                self._used.add(key)
                return value

    def _invent(self, category: Category, g: str, f: str) -> str:
        draw, region = self.draw, self.person.region
        if category == "phone":
            return fiction.invent_phone(draw, region)
        if category == "address":
            return ", ".join(fiction.invent_address(draw, region))
        mailbox = pick(draw, _MAILBOXES).format(g=g, f=f, i=g[0], j=f[0], n=draw.randrange(10, 99))
        return f"{mailbox}@{draw.choice(RESERVED_DOMAINS)}"
