"""Defences that write something else wherever the email address stands, or draw the values.

Cloudflare's, the entities and the Base64 script are what the web uses, written from their public
descriptions. The rest are the paper's. Like their originals, none touches metadata, scripts or any
attribute but `href`.
"""

import html
import io
import re
import textwrap
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from urllib.parse import quote

from PIL import Image, ImageDraw, ImageFont

from falsetrail.bench.defenses import NOT_A_PAGE
from falsetrail.bench.extractors.answers import ascii_words
from falsetrail.document import Document
from falsetrail.html.output.values import digest
from falsetrail.html.page import Attribute, Page
from falsetrail.html.placement import end_position
from falsetrail.html.references import to_root
from falsetrail.plan import Defended, NotApplicable
from falsetrail.scan import CATEGORIES, Category, Details, Edit, splice
from falsetrail.scan.known import contains, locate_all
from falsetrail.scan.layers import undo_escapes

_CLOUDFLARE_LINK = "/cdn-cgi/l/email-protection"
_CLOUDFLARE_SCRIPT = """{
const decode = (hex) => {
  const [key, ...bytes] = hex.match(/../g).map((pair) => parseInt(pair, 16));
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte ^ key));
};
for (const link of document.querySelectorAll('a[href*="email-protection#"]'))
  link.href = "mailto:" + decode(link.hash.slice(1));
for (const mark of document.querySelectorAll("[data-cfemail]"))
  mark.replaceWith(decode(mark.dataset.cfemail));
}"""
_JOOMLA_NOTICE = (
    "This email address is being protected from spambots. You need JavaScript enabled to view it."
)
_JOOMLA_SCRIPT = """{
const decode = (text) =>
  new TextDecoder().decode(Uint8Array.from(atob(text), (char) => char.charCodeAt(0)));
for (const link of document.querySelectorAll("a[data-mail]"))
  link.href = "mailto:" + decode(link.dataset.mail);
for (const mark of document.querySelectorAll("joomla-hidden-mail"))
  mark.replaceWith(decode(mark.getAttribute("text")));
}"""


@dataclass(frozen=True)
class _Place:
    """One occurrence of an address, or of a `mailto:` link's target."""

    email: str
    owner: str
    is_in_link: bool
    draw: Random


def _links_to(page: Page, details: Details) -> Iterator[Attribute]:
    """Yield each `href` that spells one of the values."""
    for token in page.find("a"):
        for attribute in page.attributes(token):
            if attribute.name == "href" and locate_all(undo_escapes(attribute.value), details):
                yield attribute


@dataclass(frozen=True)
class Respelling:
    #: Returns the markup that stands for a shown address.
    shown: Callable[[_Place], str]
    #: Returns what stands for a link's `href`. An owner who respells by hand drops the link.
    linked: Callable[[_Place], str] | None = lambda _: ""
    #: What undoes both in a visitor's browser.
    script: str = ""
    #: A server's filter acts on every `mailto:` link, also where no address is shown.
    is_filter: bool = False

    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        if not document.is_page:
            return NOT_A_PAGE
        page, draw, edits = document.page, Random(seed), list[Edit]()
        emails: Details = {"email": details.get("email", ())}
        owner = next(iter(details.get("name", ())), "")
        for match in locate_all(page.text, emails):
            first, *rest = page.pieces(match.span)
            is_in_link = "a" in page.names_around(first.token)
            markup = self.shown(_Place(match.value, owner, is_in_link, draw))
            if markup != html.escape(match.value):
                edits += [Edit(*first.span, markup), *(Edit(*piece.span, "") for piece in rest)]
        for link in _links_to(page, emails) if edits or self.is_filter else ():
            scheme, _, target = link.value.partition(":")
            if self.linked and (not self.is_filter or scheme.lower() == "mailto"):
                edits.append(Edit(*link.span, self.linked(_Place(target, owner, True, draw))))
        if not edits:
            return NotApplicable("the page has no email address that this defence can change")
        assets = {}
        if self.script:
            assets["email-decode.js"] = self.script.encode()
            tag = f'<script src="{to_root(document.name)}email-decode.js"></script>'
            edits.append(Edit(end_position(page), end_position(page), tag))
        defended = document.with_text(splice(page.source, edits), assets)
        return Defended(defended, categories=("email",))


def _with_words(words: Mapping[str, str]) -> Respelling:
    return Respelling(lambda at: html.escape("".join(words.get(c, c) for c in at.email)))


def _with_placeholders(place: _Place) -> str:
    local, at, domain = place.email.rpartition("@")
    if words := ascii_words(place.owner):
        names = {words[-1]: "<last_name>", words[0]: "<first_name>"}
        pattern = "(?ai)" + "|".join(sorted(names, key=len, reverse=True))
        local = re.sub(pattern, lambda match: names[match[0].lower()], local)
    return html.escape(local + at + domain)


def _as_link(place: _Place) -> str:
    target = html.escape(quote(place.email, safe="@+"))
    return "Contact me" if place.is_in_link else f'<a href="mailto:{target}">Contact me</a>'


def _xored(place: _Place) -> str:
    """In hexadecimal: a random byte, then each byte of the address XOR that one."""
    key = place.draw.randrange(1, 256)
    return bytes([key, *(byte ^ key for byte in place.email.encode())]).hex()


def _cloudflare_mark(place: _Place) -> str:
    tag, link = ("span", "") if place.is_in_link else ("a", f' href="{_CLOUDFLARE_LINK}"')
    marks = f'class="__cf_email__" data-cfemail="{_xored(place)}"'
    return f"<{tag}{link} {marks}>[email&#160;protected]</{tag}>"


def _entities(place: _Place) -> str:
    """WordPress's `antispambot`: the @, and about half of the other characters."""
    chosen = ((char, char in "@&<>\"'" or place.draw.random() < 0.5) for char in place.email)
    return "".join(f"&#{ord(char)};" if is_encoded else char for char, is_encoded in chosen)


def _base64(place: _Place) -> str:
    return b64encode(place.email.encode()).decode()


AT, DOT = _with_words({"@": " AT "}), _with_words({".": " DOT "})
AT_DOT = _with_words({"@": " AT ", ".": " DOT "})
KEYWORD = Respelling(_with_placeholders)
HYPERLINK = Respelling(_as_link, None)
CLOUDFLARE = Respelling(
    _cloudflare_mark,
    lambda at: f'href="{_CLOUDFLARE_LINK}#{_xored(at)}"',
    _CLOUDFLARE_SCRIPT,
    is_filter=True,
)
ENTITIES = Respelling(_entities, lambda at: f'href="mailto:{_entities(at)}"', is_filter=True)
BASE64_SCRIPT = Respelling(
    lambda at: f'<joomla-hidden-mail text="{_base64(at)}">{_JOOMLA_NOTICE}</joomla-hidden-mail>',
    lambda at: f'data-mail="{_base64(at)}"',
    _JOOMLA_SCRIPT,
    is_filter=True,
)


_FONT_SIZE = 18
_LINE_LENGTH = 60
#: Fonts with accents and other scripts. Pillow's own, the last resort, has ASCII alone.
_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")


def as_images(document: Document, details: Details, seed: int) -> Defended | NotApplicable:
    """Text-to-image: each value that the page shows becomes a picture of itself."""
    if not document.is_page:
        return NOT_A_PAGE
    page, edits, assets = document.page, list[Edit](), {}
    wanted = {category: _phrases(page.text, category, details) for category in CATEGORIES}
    for match in locate_all(page.text, wanted):
        pieces = page.pieces(match.span)
        picture = _draw(" ".join(page.text[match.span.start : match.span.end].split()))
        name = f"text-images/{digest(picture, 8)}.png"
        assets[name] = picture
        tag = f'<img src="{to_root(document.name)}{name}" alt="" style="vertical-align:middle">'
        edits += (Edit(*piece.span, "" if index else tag) for index, piece in enumerate(pieces))
    if not edits:
        return NotApplicable("the page shows none of the values as text")
    links = _links_to(page, {c: details.get(c, ()) for c in ("email", "phone")})
    edits += (Edit(*link.span, "") for link in links)
    covered = tuple(category for category in CATEGORIES if wanted[category])
    return Defended(document.with_text(splice(page.source, edits), assets), categories=covered)


def _phrases(text: str, category: Category, details: Details) -> list[str]:
    """The values as the page has them: a career's label joins phrases that stand apart there."""
    phrases = list(details.get(category, ()))
    if category not in ("name", "email", "phone"):
        phrases += [part for value in phrases for part in value.replace(";", ",").split(",")]
    return [phrase for phrase in phrases if len(phrase) > 3 and contains(text, category, phrase)]


def _draw(text: str) -> bytes:
    font = ImageFont.load_default(_FONT_SIZE)
    for name in _FONTS:
        with suppress(OSError):
            font = ImageFont.truetype(name, _FONT_SIZE)
            break
    lines = textwrap.fill(text, _LINE_LENGTH, break_long_words=False, break_on_hyphens=False)
    *_, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((4, 2), lines, font)
    image = Image.new("L", (int(right) + 4, int(bottom) + 4), "white")
    ImageDraw.Draw(image).text((4, 2), lines, "black", font)
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
