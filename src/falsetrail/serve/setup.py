"""The owner's settings for the middleware, and all else that its requests share."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from threading import Lock
from typing import Literal, NamedTuple, get_args

from cachetools import LRUCache, cached

from falsetrail.errors import FalsetrailError, one_of
from falsetrail.html.output.values import digest
from falsetrail.limits import MB
from falsetrail.plan import Level
from falsetrail.scan.hits import sight
from falsetrail.serve.tokens import LONGEST_URL, RUNTIME_VERSION, SHORTEST_URL, Sealer
from falsetrail.settings import DocumentsMode, find_settings
from falsetrail.site.protector import Protector
from falsetrail.version import current_version

OnError = Literal["pass", "mask", "refuse"]
#: Of Django, Wagtail, WordPress, Drupal, Joomla, TYPO3, Umbraco and Ghost.
ADMIN_PATHS = (
    *("admin", "[a-z][a-z]/admin", "[a-z][a-z]-[a-z][a-z]/admin", "django-admin", "cms"),
    *("wp-admin", "*/wp-admin", "wp-login.php", "*/wp-login.php", "xmlrpc.php", "*/xmlrpc.php"),
    *("node/add", "node/*/edit", "node/*/layout", "user/*/edit"),
    *("administrator", "typo3", "umbraco", "ghost"),
)
#: Some hundreds of long staff pages.
_REMEMBERED_BYTES = 128 * MB


class Edited(NamedTuple):
    #: Empty where nothing is to change, or nothing could be done.
    body: bytes = b""
    #: What was taken out.
    values: frozenset[str] = frozenset()
    #: Why it could not be protected, for the log. Any `body` is then masked.
    problem: str = ""
    etag: str = ""
    #: Whether the reply holds a nonce, so that it never comes again.
    is_unique: bool = False

    def weight(self) -> int:
        """An entry weighs 2 kB more than its body, which bounds the small ones."""
        return _REMEMBERED_BYTES + 1 if self.is_unique else len(self.body) + 2000


@dataclass(kw_only=True, eq=False, repr=False)
class Setup:
    """The docstring of `wsgi` explains each setting."""

    secret: str | bytes | Sequence[str | bytes]
    details: Mapping[str, str | Iterable[str]] | None = None
    also: Mapping[str, str | Iterable[str]] | None = None
    config: str | os.PathLike[str] | None = None
    fields: str | Collection[str] = "contact"
    level: Level = "invisible"
    prompt: bool | None = None
    site_url: str | None = None
    exclude: Sequence[str] = ()
    admin_paths: Sequence[str] = ADMIN_PATHS
    editor_cookies: Sequence[str] = ()
    lifetime: timedelta = timedelta(days=7)
    on_error: OnError = "mask"
    longest_url: int = LONGEST_URL
    documents: DocumentsMode | None = None
    feeds: bool = True
    json: Sequence[str] = ()

    def __post_init__(self) -> None:
        one_of(get_args(OnError), "on_error", self.on_error)
        if not isinstance(self.lifetime, timedelta) or self.lifetime < timedelta(minutes=1):
            raise FalsetrailError("lifetime must be a timedelta of at least a minute")
        if self.longest_url < SHORTEST_URL:
            raise FalsetrailError(f"the longest URL must be at least {SHORTEST_URL} characters")
        self.settings = settings = find_settings(self.config, None).overridden(
            details=self.details, also=self.also, site_url=self.site_url, documents=self.documents
        )
        self.guards = self.settings.documents != "in-place"
        self.json = (*settings.json, *_listed(self.json))
        self.exclude = (*settings.exclude, *_listed(self.exclude))
        self.admin_paths = _listed(self.admin_paths)
        self.editor_cookies = _listed(self.editor_cookies)
        self.protector = Protector(self.settings, self.fields, self.level, self.prompt)
        self.sealer = Sealer(self.secret)
        # A broken install must stop the server's start, not let each page fail.
        sight("a@example.org, phone +1 202 555 0100")
        facts = current_version(), self.protector, self.longest_url, RUNTIME_VERSION, self.on_error
        #: All that bears on a result beside the reply itself, and so on its ETag.
        self.facts = digest(ascii(facts), 32)
        self.memo = LRUCache[object, Edited](_REMEMBERED_BYTES, Edited.weight)
        #: Returns what the memo has under a key, or else does the work and remembers it.
        self.once: Callable[[object, Callable[[], Edited]], Edited]
        self.once = cached(self.memo, lambda key, _: key, Lock())(lambda _, work: work())
        #: Reading a document takes several times its size, so they take turns.
        self.turn = Lock()
        #: By exchange, the bytes of the documents that wait for their turn.
        self.held: dict[object, int] = {}


def _listed(patterns: Sequence[str]) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else tuple(patterns)
