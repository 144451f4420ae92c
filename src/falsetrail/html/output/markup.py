"""The markup that we write. versions.py reads it back.

    <ft-v class="ft3" src=SET>GUARD<ft-w><a href=WAY>[address]</a></ft-w></ft-v>    a piece of text
    <a href=WAY data-ft-held="4" data-ft-kind="mailto">                            held attributes
    <ft-v src=SET></ft-v>                             tells the script of a root or a fragment
    <p hidden inert data-ft-note><ft-note hidden>...<ft-x class="email">           the prompt

SET is the script with the values, WAY the fallback page, and `data-ft-show` marks what waits for
the reveal control. Numbers count places, never values: equal values must not show as equal.
`data-ft-drawn` lists the attributes that the site's styles draw.
Custom element names, because a theme's rule for `span` would show a hidden one.
"""

import html
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from falsetrail.scan import Details

FORMAT = 3
FOLDER = "falsetrail"
#: Between the stem and the suffix of a site's stylesheet, in the name of our widened copy.
COPY_MARK = ".ft-"
#: On a <title>, the held attribute that stands for its content.
TITLE = "data-ft-title"
#: Flags of a holder. One that leads its block has no guard, which `::first-letter` would take for
#: the letter. The other is for a page that styles `::first-line`.
LEADS, LINE = ' data-ft-leads=""', ' data-ft-line=""'
#: Beside a superscript or an icon, text lies between rows of pixels. Chromium rounds it from the
#: line's top, but `::after` from its own. A list marker rounds as text does, so it draws there.
RAISED = ' data-ft-raised=""'

_NAME = re.compile(r"""(?<=[/"])[a-p]{16}(?=\.js|\.css|-[a-p]{8}\.html)""")
NOT_HELD = ":where(:not([data-ft-kind]))"
# When Chromium lays out a node again, it overlooks boxless generated text that follows, and puts
# the node after it. An invisible character of real text keeps the order.
_GUARD = '<ft-s aria-hidden="true">&#8298;</ft-s>'
#: The runtime has this label, so a page names only another.
_SHOW = "Show {}"

#: The schemes of contacts, with the words for their targets.
SCHEMES = {"mailto": "email", "tel": "phone", "sms": "phone"}
#: How a target of each kind starts. That is all that a held link tells, in `data-ft-kind`.
STARTS = {**{scheme: f"{scheme}:" for scheme in SCHEMES}, "http": "http://", "https": "https://"}
_START = re.compile(rf"(?ai)\s*({'|'.join(SCHEMES)}|https?(?=://)):")


class Spot(NamedTuple):
    """Where a page finds the values of one place."""

    #: The URL of the set's script, which ends in its name.
    script: str
    #: The number of the place's first value.
    first: int
    #: The URL of the fallback page that draws it.
    way: str
    #: The script's name with a query, where its name alone does not give it.
    at: str = ""


def tag(name: str, attributes: dict[str, str | None], content: str | None = "") -> str:
    """Well-formed as XML too. Attributes that are None are left out; no content makes it void."""
    return f"<{name}{written(attributes)}" + ("/>" if content is None else f">{content}</{name}>")


def written(attributes: dict[str, str | None]) -> str:
    return "".join([_attribute(name, value) for name, value in attributes.items()])


def _attribute(name: str, value: str | None) -> str:
    return "" if value is None else f' {name}="{html.escape(value)}"'


def text_holder(
    spot: Spot, offset: int | None, content: str, show: str | None = None, flags: str = ""
) -> str:
    """With no `offset`, it holds nothing. A `show` that is not empty replaces the words."""
    number = "" if offset is None else f' class="ft{spot.first + offset}"'
    at = spot.at and _attribute("data-ft-at", spot.at)
    marks = _attribute("src", spot.script) + at + _attribute("data-ft-show", show)
    is_drawn = offset is not None and show is None
    guard = _GUARD if is_drawn and LEADS not in flags else ""
    return f"<ft-v{number}{marks}{flags * is_drawn}>{guard}{content}</ft-v>"


def neutral_words(words: str, way: str | None, language: str | None) -> str:
    text, switch = html.escape(words, quote=False), _attribute("lang", language)
    if way is None:
        return f"<ft-w{switch}>{text}</ft-w>"
    return f'<ft-w><a{_attribute("href", way)} rel="nofollow"{switch}>{text}</a></ft-w>'


def attribute_marks(spot: Spot, kind: str = "", *, waits: bool = False, drawn: str = "") -> str:
    """Only a link has a `kind`. Its own target, the fallback page, names the set."""
    given = {"src": "" if kind else spot.script, "at": spot.at, "kind": kind}
    marks = "".join([_attribute(f"data-ft-{name}", text) for name, text in given.items() if text])
    flags = ' data-ft-show=""' * waits + _attribute("data-ft-drawn", drawn or None)
    return f' data-ft-held="{spot.first}"{marks}{flags}'


def stylesheet_tag(url: str, nonce: str | None = None) -> str:
    marks = {"data-falsetrail": str(FORMAT), "nonce": nonce}
    return tag("link", {"rel": "stylesheet", "href": url, **marks}, None)


def script_tag(url: str, nonce: str | None = None, show: str = _SHOW) -> str:
    """Not deferred, or a person could act first. `show` labels automated browsers' controls."""
    marks = {"data-falsetrail": str(FORMAT), "data-ft-label": None if show == _SHOW else show}
    return tag("script", {"src": url, **marks, "nonce": nonce})


def note(say: Callable[[Details], str], decoys: Details, *, own_paragraph: bool) -> str:
    """The paper's filter keeps paragraphs, so the prompt is one, or sits in one."""
    marked = {
        category: [tag("ft-x", {"class": category}, html.escape(values[0], quote=False))]
        for category, values in decoys.items()
    }
    # A reader that puts a space after each element must not cut a full stop from its sentence.
    text = f" {say(marked)} ".replace("</ft-x>.", ".</ft-x>")
    marks: dict[str, str | None] = {"hidden": "", "inert": "", "data-ft-note": ""}
    # Pagefind indexes hidden text, and would show people the decoys in its results.
    marks["data-pagefind-ignore"] = ""
    if own_paragraph:
        return tag("p", marks, tag("ft-note", {"hidden": ""}, text))
    return tag("ft-note", marks, text)


def widened(selector: str, kinds: list[str]) -> str:
    """Return a test of `href` that held links pass if they are of these kinds, and only then."""
    # :is() keeps the rule's specificity, and its place in the cascade.
    return f":is({selector}{NOT_HELD}{''.join(f',[data-ft-kind~={kind}]' for kind in kinds)})"


def preferring(call: str, attribute: str) -> str:
    """An `attr()` call that gives way to the value that our files set for a held attribute."""
    return f"var(--ft-{attribute},{call})"


def without_names(source: str) -> str:
    """The page less the names of our own files, which is all that may depend on its values."""
    return _NAME.sub("", source)


def scheme_of(target: str) -> str:
    """Return one of `SCHEMES`, or ""."""
    return kind if (kind := kind_of(target)) in SCHEMES else ""


def kind_of(target: str) -> str:
    """Return a key of `STARTS`, or "other"."""
    return start[1].lower() if (start := _START.match(target)) else "other"


def readable(target: str) -> str:
    """Return a link's target as the fallback page draws it."""
    if not scheme_of(target):
        return unquote(target)
    recipient, _, query = target.partition(":")[2].partition("?")
    fields = parse_qsl(query.replace("+", "%2B")) if query else ()
    return " ".join([unquote(recipient), *(f"({key}: {text})" for key, text in fields)])
