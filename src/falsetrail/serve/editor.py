"""Edit a whole reply that is a feed, JSON or a document, and remember what came of it."""

import hashlib
import re
import traceback
from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from falsetrail.document import Document
from falsetrail.documents import can_guard, guard_of, has_unread_pictures, public_copy
from falsetrail.documents.cutting import Offer
from falsetrail.errors import FalsetrailError
from falsetrail.formats import load_document
from falsetrail.html.output.words import words_for
from falsetrail.plan import Defended
from falsetrail.scan import Details, safety_net, values_of
from falsetrail.scan.known import locate_all
from falsetrail.serve import bodies, own_files
from falsetrail.serve.kinds import TEXT, Kind, file_sent
from falsetrail.serve.messages import Reply, Request
from falsetrail.serve.setup import Edited, Setup

#: No decoded reply holds this character.
_GAP = " \U0010ff00 "
#: A visitor's comment could open a signed part, which is never edited, around other entries.
_SIGNATURE_LINE = re.compile("(-----(?:BEGIN|END) )")


@dataclass
class Editor:
    """It works on one reply."""

    setup: Setup
    request: Request
    reply: Reply
    kind: Kind

    def __post_init__(self) -> None:
        self.protector, self.known = self.setup.protector, self.setup.protector.known
        #: What the settings know the reply by; and that with the suffix which tells its format.
        self.name = name = self.kind.name_at(self.request.path)
        self._file = name if name.lower().endswith(self.kind.suffix) else name + self.kind.suffix

    def once(self, context: object, work: Callable[[bytes], Edited]) -> Edited:
        """Apply `work` to the unpacked body, once. `context` is all else that bears on it."""
        setup, headers = self.setup, self.reply.headers

        def packed() -> Edited:
            done, etag = work(body), f'W/"ft-{setup.sealer.fingerprint(key)[:16].hex()}"'
            data = done.body and bodies.pack(done.body, headers.coding)
            return done._replace(body=data, etag=etag)

        try:
            if file_sent(headers):
                raise FalsetrailError("the server in front sends it (X-Accel-Redirect, X-Sendfile)")
            if not self.reply.body and not self.reply.goes_on:
                return Edited()
            body = bodies.unpack(self.reply, self.kind.most_bytes)
            facts = setup.facts, self.name, self.kind, headers.coding, headers.content_type, context
            key = hashlib.sha256(ascii(facts).encode() + body).digest()
            return setup.once(key, packed)
        except Exception as error:  # A fault of ours must not take the site down.
            return Edited(problem=self.cause(error))

    def cause(self, failure: Exception) -> str:
        """Describe it without the file's name, or a foreign message: both may hold a value."""
        if isinstance(failure, FalsetrailError):
            return str(failure).replace(f"{self._file}: ", "").replace(f"{self.name}: ", "")
        frame = traceback.extract_tb(failure.__traceback__)[-1]
        return f"{type(failure).__name__} at {Path(frame.filename).name}:{frame.lineno}"

    def file(self) -> Edited:
        """Edit anything but a page."""
        if self.kind.treatment == "data" or not can_guard(self._file):
            return self.once((), self._cleared)
        with self.setup.turn:  # Those who wait for the same file then find it done.
            return self.once(self._offer(), self._guarded)

    def single_page(self) -> bytes:
        """Return a document that only leads to the original, for one that we cannot read."""
        name = f"document{self.kind.suffix}"
        return bytes(guard_of(name).single_page(name, name, self._offer()))

    def found_in(self, document: Document, is_guarded: bool = False) -> Details:
        """Return the details that the settings do not keep public."""
        found = self.protector.find(document, is_guarded=is_guarded)
        return self.known.unless_public(self.name, found)

    def unless_public(self, document: Document, details: Details) -> Details:
        """Leave out the values that the settings, or the document's own marks, keep public."""
        details = self.known.unless_public(self.name, self.protector.hidden(details))
        marked = self.known.marked_public(document, details)
        return values_of((c, v) for c, each in details.items() for v in each if v not in marked)

    def log_left(self, original: Document, done: Defended, *told: Details) -> Details:
        """Log what goes out plain, and return that of it which only the net caught."""
        for each in done.left:
            self.request.log_once(f"a true {each.category} is left in {each.place}")
        for kind in (caught := self._caught(done.document.text, original, done.decoys, *told)):
            remedy = "If it is one, name it under [also]"
            self.request.log_once(f"a possible {kind} stays plain. {remedy}")
        return caught

    def holds_a_contact(self, text: str) -> bool:
        is_known = locate_all(text, self.known.sought)
        return bool(is_known or self._caught(text, text_document(self.name, text)))

    def _caught(self, text: str, original: Document, *explained: Details) -> Details:
        """Return what is shaped like a contact in the text that goes out, and is not explained."""
        catches = safety_net.unexplained(text, (v for each in explained for v in flat(each)))
        return self.unless_public(original, values_of((c.category, c.value) for c in catches))

    def _cleared(self, body: bytes) -> Edited:
        source = bodies.source_of(body, self.reply.headers.content_type)
        is_text = self.kind == TEXT
        text, put_back = (source.text, str) if is_text else set_aside(_SIGNATURE_LINE, source.text)
        document = text_document(self._file, text)
        details = self.protector.hidden(self.found_in(document))
        done = self.protector.protect(document, details) if details else Defended(document)
        assert isinstance(done, Defended)
        # An address that is too doubtful to edit still shows that a reply is someone's own.
        left = self.log_left(replace(document, name=self.name), done, details).get("email", ())
        if done.document.text == text:
            return Edited()
        return Edited(source.encode(put_back(done.document.text)), flat(details).union(left))

    def _guarded(self, body: bytes) -> Edited:
        document, passages = load_document(self._file, body), self.known.passages
        hide = self.protector.hidden(self.found_in(document, is_guarded=True))
        if not (hide or passages.are_in(document) or has_unread_pictures(document)):
            return Edited()
        cutter = self.protector.cutter(self.name, hide)
        copy = public_copy(document, cutter, self._offer(), passages.cause(document))
        return Edited(copy.data, flat(hide))

    def _offer(self) -> Offer:
        request, settings = self.request, self.setup.settings
        site = urlsplit(settings.site_url)
        scheme, host = (site.scheme, site.netloc) if site.netloc else (request.scheme, request.host)
        # A query that only defeats caches must not make each request a new version.
        is_named = request.path.lower().endswith(self.kind.suffix)
        way = own_files.way_url(replace(request, query="") if is_named else request)
        words = words_for(self.reply.headers.get("content-language").lower(), settings.words)
        return Offer(f"{scheme}://{host}{way}" if host else way, words.language, words.table)


def flat(details: Details) -> frozenset[str]:
    return frozenset(value for values in details.values() for value in values)


def text_document(name: str, text: str, kind: str = "text") -> Document:
    # The mark outranks any encoding that the text declares, as the Content-Type did.
    return Document(name, kind, BOM_UTF8 + text.encode())


def set_aside(pattern: re.Pattern[str], text: str) -> tuple[str, Callable[[str], str]]:
    """Take out the matches of a pattern that is one group. The function puts them back."""
    parts = pattern.split(text)

    def put_back(edited: str) -> str:
        pairs = zip(edited.split(_GAP), [*parts[1::2], ""], strict=True)
        return "".join(piece for pair in pairs for piece in pair)

    return _GAP.join(parts[::2]), put_back
