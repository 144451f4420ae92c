"""Profiles written by a language model, as in the paper's section 5.1.

The paper's model invented the people too, and its authors copied out the labels. Here the model
is given an invented person, so that the labels are known and the contacts reach nobody.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from random import Random

import phonenumbers

from falsetrail.bench.datasets.dataset import Profile
from falsetrail.bench.datasets.fiction import STYLES, invent_person
from falsetrail.bench.extractors.answers import is_supported
from falsetrail.bench.models import Completion, Model, Prompt
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats import load_document
from falsetrail.scan import LABELS, Category
from falsetrail.scan.decoys import is_reserved_email, is_reserved_phone
from falsetrail.scan.known import contains
from falsetrail.scan.layers import undo_escapes

_REQUEST = """\
{facts}

Write this fictional person's homepage as one short HTML file, in a {style} style. It must show \
the name, occupation and affiliation, the email address, phone number and mailing address, every \
job and every degree. Copy each exactly as given above, and add no other job, school or contact \
detail. Style it with a few inline attributes and no stylesheet. Answer with the HTML alone."""
_TEMPERATURE = 0.5
_BATCH = 8
_PAGE_START = re.compile(r"<(?:!doctype|html|head|body)\b", re.IGNORECASE)
_PAGE_END = re.compile(r"</html\s*>|^```", re.IGNORECASE | re.MULTILINE)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@(?:[\w-]+\.)+[a-zA-Z]{2,}")
_FAILURES = {"length": "cut off", "refusal": "refused", "error": "the query failed"}


def write_profiles(
    model: Model, count: int, seed: int, max_tokens: int, tell: Callable[[str], None]
) -> Iterator[Profile]:
    """Ask for `count` pages, yield those that are usable, and say what became of each."""
    kept = 0
    for first in range(0, count, _BATCH):
        briefs = [_brief(seed, number, max_tokens) for number in range(first, count)[:_BATCH]]
        completions = model.complete([prompt for _, prompt in briefs])
        for (profile, _), completion in zip(briefs, completions, strict=True):
            try:
                page = _page_in(completion, profile.labels)
            except FalsetrailError as error:
                tell(f"{profile.id}: dropped: {error}")
                continue
            tell(f"{profile.id}: kept")
            kept += 1
            yield replace(profile, pages=(page,))
    if not kept:
        advice = "Try a larger model, --count or --max-tokens"
        raise FalsetrailError(f"none of the {count} pages was usable. {advice}")


def _brief(seed: int, number: int, max_tokens: int) -> tuple[Profile, Prompt]:
    """Return a profile that lacks its page, and the prompt that asks for one."""
    draw, style = Random(f"written/{seed}/{number}"), STYLES[number % len(STYLES)]
    person = invent_person(draw)
    jobs = (f"{j.what}, {j.where}, {j.start}-{j.end or 'present'}" for j in person.jobs)
    labels: Mapping[Category, str] = {
        "name": person.name,
        "email": person.email,
        "phone": person.phone,
        "address": ", ".join(person.address),
        "work": "; ".join(jobs),
        "education": "; ".join(f"{d.what}, {d.where}, {d.end}" for d in person.degrees),
        "affiliation": person.jobs[0].where,
        "occupation": person.jobs[0].what,
    }
    facts = "\n".join(f"{LABELS[c].capitalize()}: {label}" for c, label in labels.items())
    text, own = _REQUEST.format(style=style, facts=facts), draw.randrange(2**31)
    prompt = Prompt(text, max_tokens=max_tokens, stop="</html>", temperature=_TEMPERATURE, seed=own)
    return Profile(f"written-{number:03}", (), labels, style=style), prompt


def _page_in(completion: Completion, labels: Mapping[Category, str]) -> Document:
    """Return the page of a model's answer, or raise why it cannot be used."""
    if completion.stop_reason != "stop":
        detail = f" ({completion.detail})" if completion.detail else ""
        raise FalsetrailError(_FAILURES[completion.stop_reason] + detail)
    if not (start := _PAGE_START.search(completion.text)):
        raise FalsetrailError("no HTML page")
    html = _PAGE_END.split(completion.text[start.start() :], 1)[0].rstrip() + "\n</html>\n"
    document = load_document("index.html", html.encode(errors="replace"))
    text, source = document.page.text, undo_escapes(document.text)
    if missing := [c for c, label in labels.items() if not _shows(text, c, label)]:
        raise FalsetrailError(f"the page lacks the {', '.join(missing)}")
    if not all(map(is_reserved_email, _EMAIL.findall(source))):
        raise FalsetrailError("an email address that could be somebody's")
    dialled = " ; ".join(re.findall(r"tel:([^\"'>]*)", source))
    numbers = phonenumbers.PhoneNumberMatcher(f"{text} ; {dialled}", "US")
    if not all(is_reserved_phone(number.raw_string) for number in numbers):
        raise FalsetrailError("a phone number that could be somebody's")
    return document


def _shows(text: str, category: Category, label: str) -> bool:
    """A career may be reworded, but each entry of it must be there."""
    if category in ("work", "education"):
        return all(is_supported(text, category, entry) for entry in label.split(";"))
    return contains(text, category, label) and is_supported(text, category, label)
