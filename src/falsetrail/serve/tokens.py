"""Seal a page's values into the URLs of our files, so that any worker with the secret has them.

    /_falsetrail/NAME.js?TOKEN, NAME.css?TOKEN     a run of places, as many as fit in a URL
    /_falsetrail/NAME-GROUPpPLACE.html?TOKEN       the fallback page of one place in a group

A token is AES-SIV (RFC 5297) of the format, the time of expiry and the data, padded with zeros. It
opens only under the name that it was sealed for. The same arguments give the same token, which
keeps a page's ETag steady. Its length follows from the number and kinds of the places, which the
page shows anyway: only values far longer than the usual ones change it.
"""

import base64
import json
import re
import struct
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from falsetrail.errors import FalsetrailError
from falsetrail.html.output.markup import Spot, readable, script_tag
from falsetrail.html.output.store import FIRST, RUNTIMES, SCRIPTED, Stored, includes
from falsetrail.html.output.values import PASSAGE, Held, Value, ValueSet, digest
from falsetrail.html.output.words import Words
from falsetrail.plan import Level

#: The name that a token is sealed for, its data, and the room that such data usually needs.
_Contents = tuple[str, bytes, int]
#: The largest of the runtime's files holds the others.
RUNTIME_VERSION = digest(RUNTIMES[FIRST], 8)

_FORMAT = 1
_HEADER = struct.Struct(">B?I")  # format, is deflated, expiry in Unix time
_TAG_BYTES = 16

#: Not the folder of a protected static site, which may stand behind the middleware.
FOLDER = "/_falsetrail/"
#: gunicorn refuses a request line of more than 4,094 characters, and most others one of 8,190.
LONGEST_URL, SHORTEST_URL = 4000, 1000
_AROUND_THE_TOKEN = len("a" * 16 + "-aaaapaa.html?")

#: Room for a value by itself: an address of 100 characters, or a link with a short subject.
_ROOM_ALONE = 128
#: Room for one among hundreds, deflated. Random names take 9 to 12 bytes, and random numbers 8.
_ROOM_AMONG_MANY = {"email": 14, "phone": 10, "address": 30, PASSAGE: 60, "": 60}
#: A tag's attributes take as much as an address, unless they repeat a value inside the tag.
_ROOM_OF_A_TAG, _ROOM_OF_A_REPEAT = 16, 6
#: A part of a page that is put into another needs its set's URL on one of its places. To write it
#: on all would be too much for a long list, so a set spends this many characters on repeating it.
_REPEATS = 16_000
#: Neighbours in a long list share the token of their fallback pages, which gzip then sends once.
_GROUPS, _LARGEST_GROUP = 10, 12
#: Of a longer passage, the fallback page draws the start, and links back to the page.
_MOST_DRAWN = 400

_BEFORE_WHOSE, _BETWEEN_PLACES = "\x1f", "\x1e"
_DRAWABLE = re.compile(r"(?!href$)[\w-]+")
_TO_LETTERS = str.maketrans("0123456789", "abcdefghij")


class Sealer:
    """Seals data with the first secret, and opens it with any."""

    def __init__(self, secret: str | bytes | Sequence[str | bytes]) -> None:
        secrets = secret if isinstance(secret, list | tuple) and secret else [secret]
        self._ciphers = [AESSIV(_key(each)) for each in secrets]

    def fingerprint(self, data: bytes) -> bytes:
        """Return a digest against which no guess can be tested without the secret."""
        return self._ciphers[0].encrypt(b"fingerprint", [data, b""])

    def seal(self, name: str, data: bytes, room: int, expires: int) -> str | None:
        """Return a token whose length depends on `room` alone; None if `data` does not fit in it.

        `data` must not end in a zero byte.
        """
        is_deflated = len(data) > room
        if is_deflated and len(data := zlib.compress(data, wbits=-15)) > room:
            return None
        header = _HEADER.pack(_FORMAT, is_deflated, min(expires, 2**32 - 1))
        return _to_text(self._ciphers[0].encrypt(header + data.ljust(room, b"\0"), [name.encode()]))

    def open(self, name: str, token: str) -> bytes | None:
        """Return None for a token that is forged, damaged, expired or of a dropped secret."""
        try:
            sealed = base64.urlsafe_b64decode(token + "==")
        except ValueError:
            return None
        # The decoder skips stray characters and spare bits, so many texts give these bytes.
        for cipher in self._ciphers if _to_text(sealed) == token else ():
            with suppress(InvalidTag):
                plain = cipher.decrypt(sealed, [name.encode()])
                version, is_deflated, expires = _HEADER.unpack_from(plain)
                if version == _FORMAT and time.time() < expires:
                    data = plain[_HEADER.size :]
                    return zlib.decompress(data, wbits=-15) if is_deflated else data.rstrip(b"\0")
        return None


def _key(secret: object) -> bytes:
    secret = secret.encode() if isinstance(secret, str) else secret
    if not isinstance(secret, bytes) or len(secret.strip()) < 32:
        command = "python -c 'import secrets; print(secrets.token_urlsafe())'"
        raise FalsetrailError(f"a secret needs at least 32 characters. Make one with: {command}")
    return HKDF(SHA256(), length=64, salt=None, info=b"falsetrail tokens").derive(secret)


def _to_text(sealed: bytes) -> str:
    return base64.urlsafe_b64encode(sealed).rstrip(b"=").decode()


@dataclass(frozen=True)
class Tokens:
    """The store for one served page's values."""

    sealer: Sealer
    expires: int
    #: Sets this page's tokens apart, or a guess that a search page echoes could be compared.
    salt: bytes
    #: The URL of our folder; and what goes before it in the body, where a <base> names a host.
    folder: str
    origin: str
    nonces: Mapping[str, str]
    longest_url: int
    #: Whether the page's policy lets our scripts run. Without them, the stylesheet draws.
    has_scripts: bool

    def put(self, values: ValueSet, title: str, words: Words) -> Stored:
        in_order = sorted(range(len(values.held)), key=lambda index: values.held[index].position)
        places = [values.held[index] for index in in_order]
        spots, styles, scripts = list[Spot](), "", ""
        size = min(sum(held.is_linked for held in places) // _GROUPS or 1, _LARGEST_GROUP)

        def contents(part: range) -> _Contents:
            run = places[part.start : part.stop]
            # Of a place's several values, the last is for the fallback page alone.
            shown = ([*h.values[:-1], ""] if len(h.values) > 1 else h.values for h in run)
            values = [value for each in shown for value in each]
            data = _bytes(json.dumps(values, ensure_ascii=False, separators=(",", ":")))
            seed = b"%b%r%b" % (self.salt, in_order[part.start : part.start + 1], data)
            room = sum(map(_room_for, run)) * 4 // 5 + 4 * _ROOM_ALONE
            name = digest(self.sealer.fingerprint(seed), 16)
            return name, data, min(room, _ROOM_ALONE * (len(run) + 1))

        for part, name, token in self._sealed(self._runs(places), contents):
            run = places[part.start : part.stop]
            ways = self._ways(name, [held for held in run if held.is_linked], size, words)
            spots += self._spots(run, name, token, ways)
            style, script = includes(self.folder + name, f"?{token}", self.nonces, words)
            styles, scripts = styles + style, scripts + script * self.has_scripts
        as_given = sorted(zip(in_order, spots, strict=True))
        return Stored([spot for _, spot in as_given], styles, scripts, {})

    def runtime(self, name: str) -> Stored:
        """Give every page the larger runtime, which adapts the site's rules for links."""
        url = f"{self.folder}{SCRIPTED}?{RUNTIME_VERSION}"
        return Stored([], "", script_tag(url, self.nonces.get("script")) * self.has_scripts, {})

    def has_room_for(self, texts: Sequence[str]) -> bool:
        data = _bytes(json.dumps(texts, ensure_ascii=False))
        return len(data) < _ROOM_ALONE or len(zlib.compress(data)) + _ROOM_ALONE <= self._most_room

    @cached_property
    def _most_room(self) -> int:
        characters = self.longest_url - len(self.folder) - _AROUND_THE_TOKEN
        return characters * 3 // 4 - _TAG_BYTES - _HEADER.size

    def _runs(self, places: list[Held]) -> Iterator[range]:
        """Split the places among URLs. A page with only the prompt still needs one."""
        start = used = 0
        for index, need in enumerate(map(_room_for, places, [*places[1:], None])):
            if (used := used + need) > self._most_room - 2 * _ROOM_ALONE:
                yield range(start, index)
                start, used = index, need
        yield range(start, len(places))

    def _sealed(
        self, parts: Iterable[range], contents: Callable[[range], _Contents]
    ) -> Iterator[tuple[range, str, str]]:
        """Yield each part with its name and token; in halves, if its values are unusually long."""
        for part in parts:
            name, data, room = contents(part)
            most, half = self._most_room, len(part) // 2
            rooms = (min(each, most) for each in (room, 4 * room, 16 * room, most))
            tokens = (self.sealer.seal(name, data, each, self.expires) for each in rooms)
            if token := next(filter(None, tokens), None):
                yield part, name, token
            elif half:
                yield from self._sealed((part[:half], part[half:]), contents)
            else:
                raise FalsetrailError("a contact is too long to go into a URL")

    def _spots(self, run: list[Held], name: str, token: str, ways: Iterator[str]) -> Iterator[Spot]:
        script, at = f"{self.folder}{name}.js", f"{name}.js?{token}"
        every, first = len(run) * len(at) // _REPEATS + 1, 0
        for place, held in enumerate(run):
            has_url = self.has_scripts and (place % every == 0 or place == len(run) - 1)
            yield Spot(script, first, next(ways) if held.is_linked else "", at if has_url else "")
            first += len(held.values)

    def _ways(self, run: str, linked: list[Held], size: int, words: Words) -> Iterator[str]:
        """Yield the URL of each place's fallback page."""

        def contents(part: range) -> _Contents:
            group = linked[part.start : part.stop]
            data = _BETWEEN_PLACES.join([_way_text(each, words) for each in group])
            captions = _bytes(" ".join([each.whose for each in group]))
            room = _ROOM_ALONE + min(len(captions), len(zlib.compress(captions, wbits=-9)))
            room += sum(_ROOM_AMONG_MANY.get(each.label, 60) for each in group[1:])
            return f"{run}-{_letters(part.start)}", _bytes(data), room

        groups = (range(len(linked))[start : start + size] for start in range(0, len(linked), size))
        for part, name, token in self._sealed(groups, contents):
            for place in range(len(part)):
                yield f"{self.origin}{self.folder}{name}p{_letters(place)}.html?{token}"


def _way_text(held: Held, words: Words) -> str:
    first = held.values[0]
    kind, value = ("", held.values[-1]) if isinstance(first, str) else (">", first.get("href", ""))
    if held.whole:
        value = held.whole[:_MOST_DRAWN] + "…" * (len(held.whole) > _MOST_DRAWN)
    text = f"{words.language} {held.label} {kind} {value}{_BEFORE_WHOSE}{held.whose}."
    return text.replace(_BETWEEN_PLACES, " ")


def opened_run(data: bytes, level: Level) -> ValueSet:
    """A token does not say which attributes the site's styles draw, so any but a link may be."""
    held = []
    for value in json.loads(data):
        attributes = {} if isinstance(value, str) else value
        drawn = {name: text for name, text in attributes.items() if _DRAWABLE.fullmatch(name)}
        held.append(Held("", [value], drawn=drawn))
    return ValueSet(held, {"is_served": True, "level": level})


def opened_way(data: bytes, letters: str) -> tuple[str, Held] | None:
    """Return the page's language and one place of a group; None if it has no such place."""
    places = data.decode(errors="surrogatepass").split(_BETWEEN_PLACES)
    named = {_letters(number): each for number, each in enumerate(places)}
    if letters not in named:
        return None
    language, label, kind, value = named[letters][:-1].split(" ", 3)
    value, _, whose = value.partition(_BEFORE_WHOSE)
    values: list[Value] = [{"href": value}, readable(value)] if kind else [value]
    return language, Held(label, values, whose=whose)


def _room_for(held: Held, following: Held | None = None) -> int:
    if isinstance(held.values[0], str):
        return _ROOM_AMONG_MANY[held.label]
    is_inside = following and isinstance(following.values[0], str) and not following.is_linked
    return _ROOM_OF_A_REPEAT if is_inside else _ROOM_OF_A_TAG


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _letters(number: int) -> str:
    return str(number).translate(_TO_LETTERS)
