"""A fictional encyclopaedia article: long, in prose, full of other names, rarely with contacts."""

from collections.abc import Mapping
from random import Random
from typing import Any

from falsetrail.bench.datasets import fiction
from falsetrail.bench.datasets.dataset import Profile
from falsetrail.bench.datasets.fiction import THIS_YEAR, Teller, article, pick, place, words
from falsetrail.document import Document
from falsetrail.scan import CATEGORIES

_MEDIAN_EPISODES, _EPISODES_SIGMA = 16, 0.7
_EDUCATION_SHARE = 0.9
# An infobox repeats only some facts, so the others must be read from the prose.
_INFOBOX_SHARE = 0.55


def biography(draw: Random, profile_id: str, kind: str) -> Profile:
    text = words("biographies")
    genre = text[kind]
    calling = draw.choice(genre["callings"])
    he, his, him = pick(draw, ("he his him", "she her her")).split()
    given, family = pick(draw, genre[he]), pick(draw, genre["families"])
    born = draw.randrange(*genre["born"])
    died = born + draw.randrange(68, 92)
    birthday = Teller(draw).say("{day} {month} {born}", born=born)
    birthplace = place(draw)
    teller = Teller(
        draw,
        name=[f"{given} {family}"],
        family=[family],
        he=[he],
        his=[his],
        him=[him],
        birthday=[birthday],
        birthplace=[birthplace],
        craft=[calling["craft"]],
        title=genre["titles"],
        hobby=("chess", "gardening", "fishing", "long walks"),
        other=lambda: _someone_else(draw, genre, family),
        year=lambda: born + draw.randrange(26, 50),
        late=lambda: draw.randrange(min(born + 70, THIS_YEAR - 10), THIS_YEAR),
        page=lambda: draw.randrange(100, 400),
        serial=lambda: draw.randrange(100_000, 999_999),
    )
    school = teller.say(calling["school"])
    schooled = draw.random() < _EDUCATION_SHARE
    education = f"{calling['study']} at {school} in {born + 23}" if schooled else ""
    posts, affiliation = _posts(draw, teller, calling, born + 24)
    values = {
        "name": f"{given} {family}",
        "work": "; ".join(posts),
        "education": education,
        "affiliation": affiliation,
        "occupation": calling["occupation"],
        **_contacts(draw, genre["contacts"], given, family),
    }
    labels = {category: values[category] for category in CATEGORIES if values.get(category)}
    episodes = fiction.spread(draw, _MEDIAN_EPISODES, _EPISODES_SIGMA)
    told = teller.say_some([*genre["episodes"], *text["episodes"]], episodes)
    early = [teller.say(text["childhood"][0]), *teller.say_some(text["childhood"][1:], 4)]
    if education:
        early.append(teller.say(pick(draw, text["schooling"]), entry=education))
    html = fiction.render(
        "layouts/biography.html",
        labels=labels,
        genre=genre,
        born=born,
        birthday=birthday,
        died=died if died < THIS_YEAR else None,
        birthplace=birthplace,
        article=article(calling["occupation"]),
        known_for=teller.say("{title}"),
        school=school if education and draw.random() < _INFOBOX_SHARE else None,
        boxed=[c for c in ("occupation", "affiliation") if draw.random() < _INFOBOX_SHARE],
        sections={
            "Early life": [early],
            "Career": _career(teller, text["posts"], posts, told),
            "Personal life": [teller.say_some(text["private"], draw.randrange(3, 7))],
            "Legacy": [teller.say_some(text["legacy"], draw.randrange(2, 6))],
        },
        references=teller.say_some(text["references"], 2 + episodes // 8),
    )
    return Profile(profile_id, (Document("index.html", "html", f"{html}\n".encode()),), labels)


def _someone_else(draw: Random, genre: Mapping[str, Any], subject: str) -> str:
    families = [name for name in genre["families"].split() if name != subject.replace(" ", "~")]
    return f"{pick(draw, genre[pick(draw, 'he she')])} {pick(draw, ' '.join(families))}"


def _posts(
    draw: Random, teller: Teller, calling: Mapping[str, Any], start: int
) -> tuple[list[str], str]:
    """Each post in the article's words, and the last employer."""
    posts, employer = [], ""
    for post in calling["posts"][draw.randrange(2) :]:
        end = start + draw.randrange(3, 9)
        employer = teller.say(pick(draw, calling["employers"]))
        posts.append(f"{post} at {employer} from {start} to {end}")
        start = end
    return posts, employer


def _career(teller: Teller, forms: list[str], posts: list[str], told: list[str]) -> list[list[str]]:
    """A paragraph for each post, which it opens."""
    size = -(-len(told) // len(posts))
    return [
        [teller.say(form, entry=post, a=article(post)), *told[index * size : (index + 1) * size]]
        for index, (form, post) in enumerate(zip(forms, posts, strict=False))
    ]


def _contacts(draw: Random, shares: Mapping[str, float], given: str, family: str) -> dict[str, str]:
    region = words("people")["regions"][0]
    contacts = {
        "email": fiction.invent_email(draw, given, family, family),
        "phone": fiction.invent_phone(draw, region),
        "address": f"{draw.randrange(2, 300)} {place(draw)} Street, {place(draw)}",
    }
    return {kind: contacts[kind] for kind, share in shares.items() if draw.random() < share}
