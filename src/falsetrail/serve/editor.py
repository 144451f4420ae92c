"""Edit a whole reply, be it a page, a feed, JSON or a document, and remember what came of it."""

import hashlib
import html
import math
import re
import time
import traceback
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote_plus, urlsplit

from falsetrail.document import Document
from falsetrail.documents import can_guard, guard_of, has_unread_pictures, public_copy
from falsetrail.documents.cutting import Offer
from falsetrail.errors import FalsetrailError
from falsetrail.formats import load_document
from falsetrail.html import policy
from falsetrail.html.originals import with_script
from falsetrail.html.output.values import digest
from falsetrail.html.output.words import words_for
from falsetrail.html.protecting.passages import hidden_in
from falsetrail.html.protecting.steps import with_runtime
from falsetrail.html.references import is_remote
from falsetrail.html.scripts.of_page import has_scripted_table
from falsetrail.html.scripts_first import with_scripts_first
from falsetrail.plan import Defended
from falsetrail.scan import Details, Edit, safety_net, splice, values_of
from falsetrail.scan.edits import remove_values
from falsetrail.scan.hits import hits_in
from falsetrail.scan.known import locate_all, merge
from falsetrail.scan.layers import without_our_escapes
from falsetrail.serve import bodies, own_files
from falsetrail.serve.kinds import PAGE, TEXT, Kind, file_sent
from falsetrail.serve.messages import Reply, Request, seconds_in_caches
from falsetrail.serve.setup import Edited, Setup
from falsetrail.serve.tokens import FOLDER, Tokens

#: No decoded reply holds this character.
_GAP = " \U0010ff00 "
#: A visitor's comment could open a signed part, which is never edited, around other entries.
_SIGNATURE_LINE = re.compile("(-----(?:BEGIN|END) )")
#: Tokens are renewed this often within their lifetime. In between, a page keeps its ETag.
_RENEWALS = 7
_POLICIES = (policy.POLICY, f"{policy.POLICY}-report-only", "integrity-policy")


@dataclass
class Editor:
    """Edits one reply that has been read whole."""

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
            return Edited(problem=self._cause(error))

    def _cause(self, failure: Exception) -> str:
        """Describe it without the file's name, or a foreign message: both may hold a value."""
        if isinstance(failure, FalsetrailError):
            return str(failure).replace(f"{self._file}: ", "").replace(f"{self.name}: ", "")
        frame = traceback.extract_tb(failure.__traceback__)[-1]
        return f"{type(failure).__name__} at {Path(frame.filename).name}:{frame.lineno}"

    def edit(self) -> Edited:
        if self.kind == PAGE:
            return self._page()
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

    def _log_left(self, original: Document, done: Defended, *told: Details) -> Details:
        """Log what goes out plain, and return that of it which only the net caught."""
        for each in done.left:
            self.request.log_once(f"a true {each.category} is left in {each.place}")
        for kind in (caught := self._caught(done.document.text, original, done.decoys, *told)):
            remedy = "If it is one, name it under [also]"
            self.request.log_once(f"a possible {kind} stays plain. {remedy}")
        return caught

    def holds_a_contact(self, text: str) -> bool:
        is_known = locate_all(text, self.known.sought)
        return bool(is_known or self._caught(text, _text_document(self.name, text)))

    def _caught(self, text: str, original: Document, *explained: Details) -> Details:
        """Return what is shaped like a contact in the text that goes out, and is not explained."""
        catches = safety_net.unexplained(text, (v for each in explained for v in _flat(each)))
        return self.unless_public(original, values_of((c.category, c.value) for c in catches))

    def _page(self) -> Edited:
        request, headers = self.request, self.reply.headers
        now, lifetime = time.time(), self.setup.lifetime.total_seconds()
        # The lifetime counts from when no cache may show the page any more.
        ends, step = now + seconds_in_caches(headers, now) + lifetime, lifetime / _RENEWALS
        expires = math.ceil(math.ceil(ends / step) * step)
        place = request.host, request.mount, request.path, _sends_a_mark(request), expires
        policies = list(map(headers.get, _POLICIES))

        def work(body: bytes) -> Edited:
            source = bodies.source_of(body, headers.content_type)
            page = _Page(self.setup, request, self.reply, PAGE, policies, source.text, expires)
            done = page.for_any_nonce(place) or page.edited()
            return done._replace(body=done.body and source.encode(done.body.decode()))

        return self.once((place, policies), work)

    def _cleared(self, body: bytes) -> Edited:
        source = bodies.source_of(body, self.reply.headers.content_type)
        is_text = self.kind == TEXT
        text, put_back = (source.text, str) if is_text else _set_aside(_SIGNATURE_LINE, source.text)
        document = _text_document(self._file, text)
        details = self.protector.hidden(self.found_in(document))
        done = self.protector.protect(document, details) if details else Defended(document)
        assert isinstance(done, Defended)
        # An address that is too doubtful to edit still shows that a reply is someone's own.
        left = self._log_left(replace(document, name=self.name), done, details).get("email", ())
        if done.document.text == text:
            return Edited()
        return Edited(source.encode(put_back(done.document.text)), _flat(details).union(left))

    def _guarded(self, body: bytes) -> Edited:
        document, passages = load_document(self._file, body), self.known.passages
        hide = self.protector.hidden(self.found_in(document, is_guarded=True))
        if not (hide or passages.are_in(document) or has_unread_pictures(document)):
            return Edited()
        cutter = self.protector.cutter(self.name, hide)
        copy = public_copy(document, cutter, self._offer(), passages.cause(document))
        return Edited(copy.data, _flat(hide))

    def _offer(self) -> Offer:
        request, settings = self.request, self.setup.settings
        site = urlsplit(settings.site_url)
        scheme, host = (site.scheme, site.netloc) if site.netloc else (request.scheme, request.host)
        # A query that only defeats caches must not make each request a new version.
        is_named = request.path.lower().endswith(self.kind.suffix)
        way = own_files.way_url(replace(request, query="") if is_named else request)
        words = words_for(self.reply.headers.get("content-language").lower(), settings.words)
        return Offer(f"{scheme}://{host}{way}" if host else way, words.table)


# Pages

_NOT_REUSABLE = Edited(problem="a nonce is held")
_NONCE_WORDS = [re.compile(word) for word in (b"nonce", b"srf", b"token")]
#: What follows such a word in an attribute, a field, a <meta>, a script, a URL or a policy.
_NONCE = re.compile(
    r"""(?:(?<=nonce)-|[\w-]{0,20}["']?(?:\s?[:=]|(?:\s[\w-]{1,9}="[\w-]{0,40}"){0,3}"""
    r"""\s(?:value|content)=)\s?["']?)([\w+/=-]{8,200})["'&]""",
    re.ASCII,
)
#: A short one could be a phone number, and one with hyphens an address.
_COULD_BE_A_CONTACT = re.compile(r"[^a-zA-Z]*$|[a-z_-]*$|(?=.{0,19}$|.*[_+/-]).*(?:\d[_+/-]?){7}")

_ATTRIBUTES = r"""(?:\s+[\w:.@-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))?)*\s*/?>"""
#: What a form submits, which a mask must keep; and what would make a mask keep other text.
_KEPT_BY_A_MASK = re.compile(
    rf"(?is)(<(?:input|button){_ATTRIBUTES}|<option{_ATTRIBUTES}[^<]*"
    r"|<textarea\b(?:(?!</?textarea).)*</textarea|-----(?:BEGIN|END) )"
)
#: What stands in these is not read as a page's ordinary text.
_ENCLOSING = re.compile(
    r"<(/?)(script|style|textarea|title|xmp|plaintext|iframe|noembed|noframes|noscript|template|"
    r"svg|math|select|datalist|pre|code|samp|kbd|tt|ft-note|ft-v)(?![\w-])"
)
#: A tag that starts inside another, as after a quote that never closes.
_RUNS_ON = (
    re.compile(r"<[a-z][^<>]*<[a-z/]"),
    re.compile(r"""=\s*(?:"[^"<>]*>[^"<]*|'[^'<>]*>[^'<]*)<"""),
)
_SCRIPT = re.compile(r"<(script|style)\b[^<]*(?:<(?!/?\1\b)[^<]*)*</\1")
_SAMPLE_OR_SCRIPT = re.compile(_SCRIPT.pattern.replace("style", "style|pre|code|samp|kbd"), re.I)
_MARK = "data-falsetrail"
_MARKED = re.compile(rf"<([\w-]+)\s[^<>]*?{_MARK}[\s=\"']+public")
_LANGUAGE = re.compile(r"""(?i)<html\b[^<>]*?\blang=["']?([\w-]+)""")
_META_POLICY = re.compile(rf"(?i)(http-equiv=[\"']?{policy.POLICY})")


@dataclass
class _Page(Editor):
    """Protects a page with the code of `protect`, or masks it where that fails."""

    #: The values of the headers in `_POLICIES`.
    policies: list[str]
    source: str
    expires: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self._document = _text_document(self.name, self.source, "html")
        self._details: Details = {}

    def for_any_nonce(self, place: object) -> Edited | None:
        """Protect it once, with stand-ins for its nonces and CSRF tokens, and fill those in."""
        nonces, mark = dict[str, int](), digest(self.setup.sealer.fingerprint(b"nonce"), 20)
        text, *policies = (_without_nonces(e, mark, nonces) for e in (self.source, *self.policies))
        if not nonces or mark in self.source:
            return None

        def work() -> Edited:
            done = replace(self, source=text, policies=policies).edited()
            ours = re.sub(rb'data-falsetrail="[^<>]* nonce="\w+"', b"", done.body)
            # A stand-in that went into a held link cannot be filled in.
            is_lost = done.body and ours.count(mark.encode()) != text.count(mark)
            return _NOT_REUSABLE if is_lost else done

        key = hashlib.sha256((ascii((place, policies)) + text).encode()).digest()
        if (done := self.setup.once(key, work)) is _NOT_REUSABLE:
            return None
        parts, true = done.body.split(mark.encode()), list(nonces)
        filled = (true[int(part[:4])].encode() + part[4:] for part in parts[1:])
        return done._replace(body=b"".join([parts[0], *filled]), is_unique=True)

    def edited(self) -> Edited:
        """Return the page in UTF-8, as it is to be sent."""
        try:
            text, problem = self._checked(self.protected())
        except Exception as error:
            text, problem = self._masked_whole(), self._cause(error)
        if text == self.source and (not problem or self.setup.on_error == "mask"):
            if problem:
                self.request.log_once(f"passes with no contact found to mask: {problem}")
            return Edited()
        return Edited(text.encode(), _flat(self._details), problem)

    def protected(self) -> Defended:
        document, protector, host = self._document, self.protector, self.request.host
        site_url = protector.settings.site_url or f"//{host}/"
        self._details = details = self.found_in(document)
        is_edited = bool(details) or self.known.has_passages(document)
        enforced, reported, integrity = self.policies
        allowed = policy.permission(enforced.split(","), site_url, integrity, FOLDER[1:])
        by_page = policy.page_permission(document, site_url)
        remedies = [*allowed.remedies, *by_page.remedies]
        if remedies and not is_edited:
            return Defended(document)
        if any("style" in each for each in remedies):
            blocked = "its Content-Security-Policy blocks our files"
            raise FalsetrailError(f"{blocked}; {' and '.join(remedies)}")
        nonces = policy.permission(reported.split(",")).nonces | by_page.nonces | allowed.nonces
        store = self._store(nonces, has_scripts=not remedies)
        if is_edited:
            done = protector.protect(document, details, store, pinned=self._is_pinned)
            assert isinstance(done, Defended)
            if has_scripted_table(document.page, done.document.text):
                done = replace(done, document=with_scripts_first(done.document))
        else:
            done = Defended(with_runtime(document, site_url, store) or document)
        is_named = self.setup.guards and own_files.DOCUMENT_NAME.search(self.source)
        if is_named and not remedies and policy.can_run_scripts(document, site_url):
            urls = store.folder + own_files.RUNTIME, store.folder + own_files.SCRIPT
            return replace(done, document=with_script(done.document, *urls, nonces.get("script")))
        return done

    def _store(self, nonces: dict[str, str], has_scripts: bool) -> Tokens:
        page, request, setup = self._document.page, self.request, self.setup
        has_base = any(is_remote(page.attribute(each, "href") or "") for each in page.find("base"))
        urls = request.root + FOLDER, f"//{request.host}" if has_base and request.host else ""
        salt, longest = hashlib.sha256(self._document.data).digest(), setup.longest_url
        return Tokens(setup.sealer, self.expires, salt, *urls, nonces, longest, has_scripts)

    @cached_property
    def _is_pinned(self) -> bool:
        """Whether a policy names scripts by their hashes. The page's text has no say in that."""
        tags = (self._document.page.tokens[each] for each in self._document.page.find("meta"))
        policies = (self.policies[0], *filter(_META_POLICY.search, tags))
        return any(re.search("'sha(?:256|384|512)-", each) for each in policies)

    def _checked(self, done: Defended) -> tuple[str, str]:
        """Mask what the protected page still spells. Return it, and the cause if there was any."""
        text, source = done.document.text, self.source.lower()
        # A script that a policy pins by its hash would no longer run if it were masked.
        left = (each for each in done.left if not (self._is_pinned and "script" in each.place))
        sought = values_of((each.category, each.value) for each in left)
        is_forged = _sends_a_mark(self.request) or _has_open_mark(source)
        if is_broken := is_forged or _may_swallow(source) or "-----begin " in source:
            sought = merge(sought, self._found_as_text)
        if sought and not is_forged:
            sought = self.unless_public(self._document, sought)
        plain = _set_aside(_KEPT_BY_A_MASK, without_our_escapes(text))[0] if sought else ""
        places = {each.value: f"left in {each.place}" for each in done.left}
        for hit in (each for each in hits_in(plain, sought) if each.action == "clear"):
            place = places.get(hit.value, "behind markup that does not close")
            cause = f"a true {hit.category} is {place}"
            if self.setup.on_error != "pass":
                return self._masked_whole() if is_broken else self._masked(text, sought), cause
            self.request.log_once(cause)
        self._log_left(self._document, done, self._details, sought)
        return text, ""

    @cached_property
    def _found_as_text(self) -> Details:
        """The page's values, read as a feed's are: no parser sees what follows an open comment."""
        text = _SAMPLE_OR_SCRIPT.sub("<br", _set_aside(_KEPT_BY_A_MASK, self.source)[0])
        text = re.sub(_ENCLOSING.pattern, "<br", text, flags=re.IGNORECASE)
        return self.protector.hidden(self.found_in(_text_document("page.xml", text)))

    def _masked_whole(self) -> str:
        self._details = merge(self._details, self._found_as_text)
        source = self.source
        # A page that is past the limits has no passages that we could find.
        with suppress(FalsetrailError):
            pieces, _ = hidden_in(self._document, self.known.rules(self._document))
            source = splice(source, (Edit(*each.span, "…") for each in pieces))
        return self._masked(source, self.protector.hidden(self._details))

    def _masked(self, source: str, details: Details) -> str:
        declared = _LANGUAGE.search(source)
        words = words_for(declared[1].lower() if declared else "", self.protector.settings.words)
        text, put_back = _set_aside(_KEPT_BY_A_MASK, source)
        return put_back(remove_values(text, details, lambda each: html.escape(words.neutral(each))))


def _without_nonces(text: str, mark: str, nonces: dict[str, int]) -> str:
    """Put the mark and a number in each nonce's place, and note the numbers in `nonces`."""
    # Unlike lower(), this keeps each character's place.
    lower = text.encode("ascii", "replace").lower()
    ends = sorted(each.end() for word in _NONCE_WORDS for each in word.finditer(lower))
    parts, done = list[str](), 0
    for found in filter(None, (_NONCE.match(text, end) for end in ends[:9999])):
        if found.start(1) >= done and not _COULD_BE_A_CONTACT.match(found[1]):
            number = nonces.setdefault(found[1], len(nonces))
            parts += (text[done : found.start(1)], f"{mark}{number:04}")
            done = found.end(1)
    return "".join(parts) + text[done:]


def _sends_a_mark(request: Request) -> bool:
    """Whether the page may echo the attribute that makes values public."""
    return _MARK in unquote_plus(f"{request.path}?{request.query}").lower()


def _may_swallow(source: str) -> bool:
    """Whether something opens in the page and does not close."""
    source = _SCRIPT.sub("<br", source)
    edges = Counter(_ENCLOSING.findall(source))
    return (
        any(count > edges["/", name] for (slash, name), count in edges.items() if not slash)
        or source.count("<!--") > source.count("-->")
        or "<![cdata" in source
        or any(each.search(source) for each in _RUNS_ON)
    )


def _has_open_mark(source: str) -> bool:
    """Whether an element that is marked as public takes in more than it was written around."""
    if _MARK not in source:
        return False
    edges = Counter(re.findall(r"<(/?)([\w-]+)", source))
    names = set(_MARKED.findall(source)) - {"p", "li", "td", "dd", "meta", "link", "img", "input"}
    return any(edges["", name] > edges["/", name] for name in names)


def _flat(details: Details) -> frozenset[str]:
    return frozenset(value for values in details.values() for value in values)


def _text_document(name: str, text: str, kind: str = "text") -> Document:
    # The mark outranks any encoding that the text declares, as the Content-Type did.
    return Document(name, kind, BOM_UTF8 + text.encode())


def _set_aside(pattern: re.Pattern[str], text: str) -> tuple[str, Callable[[str], str]]:
    """Take out the matches of a pattern that is one group. The function puts them back."""
    parts = pattern.split(text)

    def put_back(edited: str) -> str:
        pairs = zip(edited.split(_GAP), [*parts[1::2], ""], strict=True)
        return "".join(piece for pair in pairs for piece in pair)

    return _GAP.join(parts[::2]), put_back
