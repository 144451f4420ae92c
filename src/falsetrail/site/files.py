"""The files that one PATH stands for, and the address at which they are served."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from urllib.parse import unquote, urlsplit

from falsetrail.document import Assets, Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_named_by, open_document, open_in, recognised, start_of
from falsetrail.html.originals import own_roots
from falsetrail.html.references import files_shown_with, root_on_host, stylesheet_urls
from falsetrail.html.versions import is_our_file
from falsetrail.limits import MAX_MARKUP_BYTES
from falsetrail.settings import Settings, matches_path
from falsetrail.site.loaded_files import Loading, loading_of

#: Our own reports say this near their start. They hold the true details.
REPORT_MARK = '<meta name="generator" content="falsetrail report">'
_SERVER_SUFFIXES = (".php", ".phtml", ".asp", ".aspx", ".jsp", ".cfm", ".erb")
_NO_TEXT = re.compile(rb"\A%PDF|[\0-\x08\x0e-\x1a\x1c-\x1f]")
# A repository holds every old version of every page.
_NEVER_PUBLISHED = (".git", ".hg", ".svn", "falsetrail.toml", ".falsetrail.json")

_LOCATION = re.compile(rb"<loc>\s*((?:https?://[\w.:-]+)?/[^\s<?#]*)")
#: The pages nearest to the root, and the first entries of a sitemap, are enough.
_MOST_TRIED = 8


@dataclass(frozen=True)
class Site:
    root: Path
    #: Paths from the root. For a single file, that file is first.
    names: Sequence[str]
    is_folder: bool
    #: Entries that cannot be read safely, each as a message that names it.
    errors: Sequence[str] = ()
    #: Private files that were found and are no part of the site.
    private: Sequence[str] = ()
    #: Its folders, the empty ones too.
    folders: Sequence[str] = field(default=(), kw_only=True)
    #: The folder whose scripts tell which files are loaded. With none, no file is.
    scripts_root: Path | None = field(default=None, kw_only=True)

    @cached_property
    def loading(self) -> Loading:
        return loading_of(self.scripts_root, self.names) if self.scripts_root else Loading()

    @cached_property
    def assets(self) -> Assets:
        return Assets(self.root)

    def facts(self, options: object, name: str) -> str:
        """Return the options and a file's part in the site, as text for a cache's key."""
        parts = self.loading.files, self.loading.shown, self.loading.by_page
        return ascii((options, self.is_folder, *(name in each for each in parts)))

    def readable(self, settings: Settings) -> list[str]:
        """Return the names of the files that are neither ours nor excluded."""
        names = (name for name in self.names if not is_our_file(name))
        return [name for name in names if not matches_path(name, settings.exclude)]

    def documents(self, names: Iterable[str]) -> Iterator[Document]:
        return filter(None, map(self.open_if_good, names))

    def open_if_good(self, name: str) -> Document | None:
        """Open a file, or return None for a bad one, which is reported when it is copied."""
        with suppress(FalsetrailError):
            return self.open(name)
        return None

    def open(self, name: str) -> Document | None:
        """The file as a document; None for a picture, a font or another binary file."""
        if (document := self._open(name)) and name in self.loading.files:
            return replace(document, is_loaded=True, _is_shown=name in self.loading.shown)
        return document

    def _open(self, name: str) -> Document | None:
        path = self.root / name
        if format_named_by(name):
            return open_in(self.assets, name)
        start = start_of(path, 4096)
        kind = recognised(start)
        if has_server_code(path):
            kind = "text"
        elif path.suffix.lower() in _SERVER_SUFFIXES and re.search(rb"<[a-zA-Z]+[\s>]", start):
            kind = "html"
        if kind:
            return open_in(self.assets, name, kind)
        if path.stat().st_size <= MAX_MARKUP_BYTES and not _NO_TEXT.search(start):
            with suppress(FalsetrailError):
                return open_in(self.assets, name, "text")
        return None


def nearest_first(names: Iterable[str]) -> list[str]:
    """Return the pages in order of their distance from the site's root."""
    return sorted(names, key=lambda name: (name.count("/"), "index." not in name, name))


def as_published(document: Document) -> Document:
    """Return a Markdown source in a built site as the plain text that people get."""
    return replace(document, format="text") if document.format == "markdown" else document


def open_site(path: Path, private: Sequence[Path | None] = ()) -> Site:
    """`private` names further files that must not be published."""
    if not path.is_dir():
        document = open_document(path)
        assets = files_shown_with(document)
        names = [name for name in sorted(assets) if Path(name).name not in _NEVER_PUBLISHED]
        names = [document.name, *names]
        return Site(path.parent, names, is_folder=False, scripts_root=path.parent)
    secret = {each.resolve() for each in private if each}
    names, errors, skipped, folders = [], list[str](), [], list[Path]()
    for file in _walk(path, path.resolve(), (), errors, folders):
        name = file.relative_to(path).as_posix()
        is_named = any(file.name == each.name for each in secret) and file.resolve() in secret
        if file.name in _NEVER_PUBLISHED or is_named or is_report(file):
            skipped.append(name)
        else:
            names.append(name)
    inner = [folder.relative_to(path).as_posix() for folder in folders]
    return Site(path, names, True, errors, skipped, folders=inner, scripts_root=path)


def _walk(
    folder: Path, root: Path, above: tuple[Path, ...], errors: list[str], folders: list[Path]
) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        errors.append(f"{folder}: {error.strerror}")
        return
    above = (*above, folder.resolve())
    for entry in entries:
        if entry.name in _NEVER_PUBLISHED:
            yield entry
        elif entry.is_symlink() and not (entry.exists() and entry.resolve().is_relative_to(root)):
            errors.append(f"{entry}: a link that leads out of the folder or nowhere; not followed")
        elif entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in above:
            folders.append(entry)
            yield from _walk(entry, root, above, errors, folders)
        else:
            errors.append(f"{entry}: not an ordinary file, or a link to a folder that it is in")


def has_server_code(path: Path) -> bool:
    """Return whether a server runs this file, so that what visitors get from it is not known."""
    is_run = path.suffix.lower() in _SERVER_SUFFIXES
    return is_run and bool(re.search(rb"<\?(?!xml)|<%|<cf", start_of(path, MAX_MARKUP_BYTES)))


def is_report(path: Path) -> bool:
    return REPORT_MARK.encode() in start_of(path, 256)


def with_own_url(settings: Settings, site: Site) -> Settings:
    """Return the settings with the address that the site gives itself, unless they have one."""
    if settings.site_url or not site.is_folder:
        return settings
    names = (name for name in site.names if format_named_by(name) == "html")
    pages = list(site.documents(nearest_first(names)[:_MOST_TRIED]))
    roots = (root for page in pages for root in own_roots(page, ""))
    # A home page that only leads to another page gives that one's address as its own.
    folders = ((root, unquote(urlsplit(root).path).rsplit("/", 2)[-2] or "/") for root in roots)
    stated = next((root for root, name in folders if not _is_page(site, name)), "")
    url = stated or _in_sitemap(site)
    # What the pages load outranks what they say: a theme's example may still name its demo.
    paths = (root_on_host(page, stylesheet_urls(page)) for page in pages)
    if (path := next(filter(None, paths), "")) and path != urlsplit(url).path:
        url = path
    if url in ("", "/"):
        return settings
    return replace(settings.overridden(site_url=url), is_site_url_given=False)


def _in_sitemap(site: Site) -> str:
    """Return the longest start of its entries after which each names a page of the site."""
    entries = islice(_LOCATION.finditer(site.assets.read("sitemap.xml") or b""), 50 * _MOST_TRIED)
    urls = [each[1].decode(errors="replace") for each in entries]
    shortest = min(urls, key=len, default="")
    host = len(shortest) - len(urlsplit(shortest).path)
    roots = [shortest[: host + each.end()] for each in re.finditer("/", shortest[host:])]
    counts = [sum(_is_page(site, unquote(u.removeprefix(root))) for u in urls) for root in roots]
    return roots[counts.index(max(counts))] if roots and 2 * max(counts) > len(urls) else ""


def _is_page(site: Site, path: str) -> bool:
    names = (path, f"{path}index.html", f"{path}/index.html", f"{path}.html")
    return any((site.root / name.lstrip("/")).is_file() for name in names if path != "/")
