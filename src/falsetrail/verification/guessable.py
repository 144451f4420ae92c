"""Email addresses that need no page: the person's name, at a domain that is in plain sight."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import permutations

from falsetrail.document import Document
from falsetrail.formats import text_of
from falsetrail.scan import Details

_HOST = re.compile(r"(?:\bhttps?://|\b(?=www\.))([\w-]+(?:\.[\w-]+)+)", re.IGNORECASE)
_GERMAN = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
#: Letters that are no accented form of another.
_LATIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_MOST_WORDS = 8


def guessable(document: Document, details: Details, site_url: str = "") -> list[str]:
    """Return those that are at the site's own domain, or at one that the document links to."""
    mailboxes = {each for name in details.get("name", ()) for each in _mailboxes(name)}
    easy = [
        email
        for email in details.get("email", ())
        if re.sub(r"[._'’-]", "", email.rpartition("@")[0].casefold()) in mailboxes
    ]
    if not easy:
        return []
    # GitHub Pages and others read a site's domain from this file.
    named = (document.asset("CNAME") or b"").decode("utf-8-sig", errors="replace").split()[:1]
    text = f"{site_url} {text_of(document)}"
    hosts = "".join(f".{host.lower()}/" for host in (*named, *_HOST.findall(text)))
    return [email for email in easy if f".{email.rpartition('@')[2].lower()}/" in hosts]


def _mailboxes(name: str) -> Iterator[str]:
    """ines, varro, inesvarro, ivarro, varroi and the like, with no marks between the parts."""
    lower = unicodedata.normalize("NFC", name).casefold().translate(_LATIN)
    for spelling in {lower, lower.translate(_GERMAN)}:
        bare = re.sub(r"[\u0300-\u036f'’-]", "", unicodedata.normalize("NFD", spelling))
        words = re.findall(r"\w+", bare)[:_MOST_WORDS]
        yield from (word for word in words if len(word) > 1)
        for first, second in permutations(words, 2):
            yield from (first + second, first[0] + second, first + second[0])
        for start in range(len(words) - 2):
            *given, last = words[start : start + 3]
            yield "".join(given) + last
            yield from (first + given[1][0] + last for first in (given[0], given[0][0]))
            yield given[0][0] + given[1] + last
