"""Defences that write something else wherever the email address stands.

The first five are the paper's. The last three are what the web uses, written from their public
descriptions. Like their originals, none touches metadata, scripts or any attribute but `href`.
"""

import html
import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from random import Random
from urllib.parse import quote

from falsetrail.bench.defenses import PageDefense
from falsetrail.bench.extractors.support import ascii_words
from falsetrail.document import Document
from falsetrail.html.page import Attribute, Page
from falsetrail.html.placement import end_position
from falsetrail.html.references import to_root
from falsetrail.plan import Defended, NotApplicable
from falsetrail.scan import Details
from falsetrail.scan.edits import Edit, splice
from falsetrail.scan.known import locate_all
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


def links_to(page: Page, details: Details) -> Iterator[Attribute]:
    """Yield each `href` that spells one of the values."""
    for token in page.find("a"):
        for attribute in page.attributes(token):
            if attribute.name == "href" and locate_all(undo_escapes(attribute.value), details):
                yield attribute


@dataclass(frozen=True)
class Respelling(PageDefense):
    #: Returns the markup that stands for a shown address.
    shown: Callable[[_Place], str]
    #: Returns what stands for a link's `href`. An owner who respells by hand drops the link.
    linked: Callable[[_Place], str] | None = lambda _: ""
    #: What undoes both in a visitor's browser.
    script: str = ""
    #: A server's filter acts on every `mailto:` link, also where no address is shown.
    is_filter: bool = False

    def defend(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        page, draw, edits = document.page, Random(seed), list[Edit]()
        emails: Details = {"email": details.get("email", ())}
        owner = next(iter(details.get("name", ())), "")
        for match in locate_all(page.text, emails):
            first, *rest = page.pieces(match.span)
            is_in_link = "a" in (page.names[each] for each in page.ancestors(first.token))
            markup = self.shown(_Place(match.value, owner, is_in_link, draw))
            if markup != html.escape(match.value):
                edits += [Edit(*first.span, markup), *(Edit(*piece.span, "") for piece in rest)]
        for link in links_to(page, emails) if edits or self.is_filter else ():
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
