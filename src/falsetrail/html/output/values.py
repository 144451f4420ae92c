"""A set of values, and the script and the stylesheet that carry it.

Both are escaped so that no pattern matches them. They are no secret from who knows the format.
"""

import hashlib
import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from itertools import accumulate
from types import MappingProxyType
from typing import Any, NamedTuple

#: A piece of text, or the attributes of one element by their names.
Value = str | Mapping[str, str]

#: The label of a passage.
PASSAGE = "passage"

_TO_LETTERS = str.maketrans("0123456789abcdef", "abcdefghijklmnop")
_FROM_LETTERS = str.maketrans("abcdefghijklmnop", "0123456789abcdef")
_CODES = re.compile(rb"""\]=["']([a-p]+)["'](?:.*?/\*!([a-p]+)\*/)?""", re.DOTALL)
_COMMENTS_AND_SPACES = re.compile(r"/\*.*\*/|\n\s*| (?=[{}!>])|(?<=[{;,:>]) ")
_RULES = (files(__package__) / "holders.css").read_text(encoding="utf-8").split("\n\n")
_ALWAYS, _RAISED, _PROMPT = (_COMMENTS_AND_SPACES.sub("", each) for each in _RULES)


class Held(NamedTuple):
    """What was taken from one place in a page. Its values have consecutive numbers."""

    #: The words that stand for it on the fallback page, which draws its last value. "" for none.
    label: str
    values: Sequence[Value]
    #: How the page spelt the first of them, so that undoing gives the same bytes.
    sources: Sequence[Value] = ()
    #: The token of the page at which it stands.
    position: int = 0
    #: Whether the page links to its fallback page.
    is_linked: bool = True
    #: The words around it, which tell the fallback page's reader whose it is.
    whose: str = ""
    #: Those of its attributes that the site's styles draw.
    drawn: Mapping[str, str] = MappingProxyType({})
    #: Of the place that stands for a passage: all its text, which the fallback page draws.
    whole: str = ""


class Opened(NamedTuple):
    """A set, as it is read back from its script."""

    values: Sequence[Value]
    #: By number, where a value's source is not the value itself.
    sources: Mapping[str, Value]
    options: Mapping[str, Any]

    def at(self, number: str) -> Value | None:
        """Return the value that a page names so, if there is one."""
        is_known = re.fullmatch("[0-9]{1,9}", number) and int(number) < len(self.values)
        return self.values[int(number)] if is_known else None


@dataclass(frozen=True)
class ValueSet:
    held: Sequence[Held]
    #: What the page was protected with, for the twin test.
    options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def values(self) -> list[Value]:
        return [value for each in self.held for value in each.values]

    @cached_property
    def places(self) -> list[tuple[int, Held]]:
        """Each place, after the number of its first value."""
        firsts = accumulate((len(each.values) for each in self.held), initial=0)
        return list(zip(firsts, self.held, strict=False))

    @cached_property
    def name(self) -> str:
        """A changed value is a new name, and so is never shown from a stale cache."""
        return digest("".join(self._codes), 16)

    def for_fallback(self) -> "ValueSet":
        """Return what the fallback page draws. A page must not load its passages twice."""
        if not any(each.whole for each in self.held):
            return self
        ways = (each for each in self.held if each.label)
        return ValueSet([h._replace(values=[h.whole], sources=()) if h.whole else h for h in ways])

    def script(self, name: str) -> bytes:
        values, record = self._codes
        entry = f'(self.falsetrailSets||={{}})["{name}"]="{values}"'
        # Without the mark it is read in the page's encoding, which may be UTF-16.
        return BOM_UTF8 + f'{entry};dispatchEvent(new Event("falsetrail"))/*!{record}*/\n'.encode()

    def stylesheet(self, name: str) -> bytes:
        """It hides the neutral words only where it draws in their place."""
        ours = f'[src$="{name}.js"]:not([data-ft-show])'
        has_passages = any(h.label in ("", PASSAGE) and type(h.values[0]) is str for h in self.held)
        places = ("::after", "[data-ft-raised]") if has_passages else ("::after",)
        rules = [f"[class]{ours}>ft-w{{display:none!important}}\n"]
        for number, value in enumerate(self.values):
            if isinstance(value, str):
                selector = ",".join([f".ft{number}{ours}{place}" for place in places])
                rules.append(f'{selector}{{--ft-value:"{css_escaped(value)}"}}\n')
        # A server's sets do not record whether the page has the prompt.
        fixed = _ALWAYS + _RAISED * has_passages + _PROMPT * bool(self.options.get("stated", True))
        return BOM_UTF8 + "".join([fixed, *rules, *self._attribute_rules(name)]).encode()

    def _attribute_rules(self, name: str) -> Iterator[str]:
        """For a page without scripts. The site's own rule prefers this property to `attr()`."""
        ours = f':is([data-ft-src$="{name}.js"],[href*="{name}-"]):not([data-ft-show])'
        # An element inside must not inherit it.
        yield from sorted({f"*{{--ft-{key}:initial}}\n" for h in self.held for key in h.drawn})
        for first, each in self.places:
            for key, text in each.drawn.items():
                yield f'[data-ft-held="{first}"]{ours}{{--ft-{key}:"{css_escaped(text)}"}}\n'

    @cached_property
    def _codes(self) -> tuple[str, str]:
        sources = {
            first + offset: source
            for first, each in self.places
            for offset, source in enumerate(each.sources)
            if source != each.values[offset]
        }
        record = {"sources": sources, "options": self.options}
        # It bears on the stylesheet, and so must bear on the name.
        drawn = [list(each.drawn) for each in self.held]
        return encode(self.values), encode(record | {"drawn": drawn} if any(drawn) else record)


def open_set(script: bytes) -> Opened | None:
    """None for a file that is not one of our sets, or is damaged."""
    if not (codes := _CODES.search(script)):
        return None
    try:
        record = decode(codes[2]) if codes[2] else {"sources": {}, "options": {}}
        return Opened(list(decode(codes[1])), dict(record["sources"]), dict(record["options"]))
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def digest(text: str | bytes, length: int) -> str:
    """Without digits, so that nothing in it can be taken for a phone number."""
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return hashlib.sha256(data).hexdigest()[:length].translate(_TO_LETTERS)


def encode(data: object) -> str:
    return json.dumps(data, separators=(",", ":")).encode().hex().translate(_TO_LETTERS)


def decode(code: bytes) -> Any:
    return json.loads(bytes.fromhex(code.decode().translate(_FROM_LETTERS)))


def css_escaped(text: str) -> str:
    return "".join([f"\\{ord(char):x}" for char in text])
