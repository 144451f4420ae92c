"""Protect a whole reply that is a page, with the code of `protect`, or mask it where that fails."""

import hashlib
import html
import math
import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import unquote_plus

from falsetrail.errors import FalsetrailError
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
from falsetrail.scan import Details, values_of
from falsetrail.scan.edits import Edit, remove_values, splice
from falsetrail.scan.hits import hits_in
from falsetrail.scan.known import merge
from falsetrail.scan.layers import without_our_escapes
from falsetrail.serve import bodies, own_files
from falsetrail.serve.editor import Editor, flat, set_aside, text_document
from falsetrail.serve.messages import Request, seconds_in_caches
from falsetrail.serve.setup import Edited
from falsetrail.serve.tokens import FOLDER, Tokens

#: Tokens are renewed this often within their lifetime. In between, a page keeps its ETag.
_RENEWALS = 7
_POLICIES = (policy.POLICY, f"{policy.POLICY}-report-only", "integrity-policy")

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


def edit_page(editor: Editor) -> Edited:
    request, headers = editor.request, editor.reply.headers
    now, lifetime = time.time(), editor.setup.lifetime.total_seconds()
    # The lifetime counts from when no cache may show the page any more.
    ends, step = now + seconds_in_caches(headers, now) + lifetime, lifetime / _RENEWALS
    expires = math.ceil(math.ceil(ends / step) * step)
    place = request.host, request.mount, request.path, _sends_a_mark(request), expires
    policies = list(map(headers.get, _POLICIES))

    def work(body: bytes) -> Edited:
        source = bodies.source_of(body, headers.content_type)
        page = _Page(editor, policies, source.text, expires)
        done = page.for_any_nonce(place) or page.edited()
        return done._replace(body=done.body and source.encode(done.body.decode()))

    return editor.once((place, policies), work)


@dataclass
class _Page:
    editor: Editor
    #: The values of the headers in `_POLICIES`.
    policies: list[str]
    source: str
    expires: int

    def __post_init__(self) -> None:
        self._setup, self._request = self.editor.setup, self.editor.request
        self._protector = self._setup.protector
        self._document = text_document(self.editor.name, self.source, "html")
        self._details: Details = {}

    def for_any_nonce(self, place: object) -> Edited | None:
        """Protect it once, with stand-ins for its nonces and CSRF tokens, and fill those in."""
        nonces, mark = dict[str, int](), digest(self._setup.sealer.fingerprint(b"nonce"), 20)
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
        if (done := self._setup.once(key, work)) is _NOT_REUSABLE:
            return None
        parts, true = done.body.split(mark.encode()), list(nonces)
        filled = (true[int(part[:4])].encode() + part[4:] for part in parts[1:])
        return done._replace(body=b"".join([parts[0], *filled]), is_unique=True)

    def edited(self) -> Edited:
        """Return the page in UTF-8, as it is to be sent."""
        try:
            text, problem = self._checked(self.protected())
        except Exception as error:
            text, problem = self._masked_whole(), self.editor.cause(error)
        if text == self.source and (not problem or self._setup.on_error == "mask"):
            if problem:
                self._request.log_once(f"passes with no contact found to mask: {problem}")
            return Edited()
        return Edited(text.encode(), flat(self._details), problem)

    def protected(self) -> Defended:
        document, protector, host = self._document, self._protector, self._request.host
        site_url = protector.settings.site_url or f"//{host}/"
        self._details = details = self.editor.found_in(document)
        is_edited = bool(details) or protector.known.has_passages(document)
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
        is_named = self._setup.guards and own_files.DOCUMENT_NAME.search(self.source)
        if is_named and not remedies and policy.can_run_scripts(document, site_url):
            urls = store.folder + own_files.RUNTIME, store.folder + own_files.SCRIPT
            return replace(done, document=with_script(done.document, *urls, nonces.get("script")))
        return done

    def _store(self, nonces: dict[str, str], has_scripts: bool) -> Tokens:
        page, request, setup = self._document.page, self._request, self._setup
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
        is_forged = _sends_a_mark(self._request) or _has_open_mark(source)
        if is_broken := is_forged or _may_swallow(source) or "-----begin " in source:
            sought = merge(sought, self._found_as_text)
        if sought and not is_forged:
            sought = self.editor.unless_public(self._document, sought)
        plain = set_aside(_KEPT_BY_A_MASK, without_our_escapes(text))[0] if sought else ""
        places = {each.value: f"left in {each.place}" for each in done.left}
        for hit in (each for each in hits_in(plain, sought) if each.action == "clear"):
            place = places.get(hit.value, "behind markup that does not close")
            cause = f"a true {hit.category} is {place}"
            if self._setup.on_error != "pass":
                return self._masked_whole() if is_broken else self._masked(text, sought), cause
            self._request.log_once(cause)
        self.editor.log_left(self._document, done, self._details, sought)
        return text, ""

    @cached_property
    def _found_as_text(self) -> Details:
        """The page's values, read as a feed's are: no parser sees what follows an open comment."""
        text = _SAMPLE_OR_SCRIPT.sub("<br", set_aside(_KEPT_BY_A_MASK, self.source)[0])
        text = re.sub(_ENCLOSING.pattern, "<br", text, flags=re.IGNORECASE)
        return self._protector.hidden(self.editor.found_in(text_document("page.xml", text)))

    def _masked_whole(self) -> str:
        self._details = merge(self._details, self._found_as_text)
        source = self.source
        # A page that is past the limits has no passages that we could find.
        with suppress(FalsetrailError):
            pieces, _ = hidden_in(self._document, self._protector.known.rules(self._document))
            source = splice(source, (Edit(*each.span, "…") for each in pieces))
        return self._masked(source, self._protector.hidden(self._details))

    def _masked(self, source: str, details: Details) -> str:
        declared = _LANGUAGE.search(source)
        words = words_for(declared[1].lower() if declared else "", self._protector.settings.words)
        text, put_back = set_aside(_KEPT_BY_A_MASK, source)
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
