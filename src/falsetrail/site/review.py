"""What the published files still give away: one list, for the terminal, reports, JSON and logs.

It has the hits that the decisions leave, what the safety net catches in the files as written, and
the site's contacts in places that no protection reaches: archives, pictures and file names.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path, PurePosixPath

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.documents import PagedFormat
from falsetrail.documents.text import is_third_party
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_of, lines_of, scan_of, text_of
from falsetrail.limits import MB
from falsetrail.plan import Cause, Leftover, Rules, leftover
from falsetrail.scan import (
    CONTACT_CATEGORIES,
    LABELS,
    Category,
    Details,
    Key,
    contacts_of,
    each_value,
    safety_net,
    values_of,
)
from falsetrail.scan.context import CREDIT, LOGIN
from falsetrail.scan.hits import Hit, Scan, sight
from falsetrail.scan.known import is_among, key_of, locate_all
from falsetrail.scan.segments import METADATA
from falsetrail.scan.sources import everywhere, source_segments
from falsetrail.scan.spelling import skeleton
from falsetrail.settings import matches_path
from falsetrail.site import containers
from falsetrail.site.contacts import KnownDetails
from falsetrail.site.derived import is_true_copy
from falsetrail.site.files import Site, as_published
from falsetrail.site.hidden_text import FILE_NAME

_CODE = (".js", ".mjs", ".cjs", ".css", ".map")
_SHAPED = "shaped like one, in a form or a place that falsetrail does not edit"
_NOT_GIVEN = "not among the values that were given"
_AS_PLAIN_TEXT = catalogue.REMEDY_BY_PLACE[catalogue.OUT_OF_REACH]
_ANCHOR = re.compile(r"""(?:\b(?:id|name)=["']?|#)([\w%-]{6,200})""")
_GRAVATAR = re.compile(rb"avatar(?:/|\\/|%2F|\.php\?gravatar_id=)([0-9a-f]{64}|[0-9a-f]{32})\b")
_LEGAL = re.compile(
    r"(?i)\b(?:impressum|imprint|anbieterkennzeichnung|legal[ _-](?:notice|disclosure)|colofon|"
    r"mentions[ _-]l[eé]gales|aviso[ _-]legal|note[ _-]legali)\b|特定商取引"
)
#: Of a longer text in an archive, only known values are sought.
_LONGEST_SURVEYED = MB


@dataclass
class Review:
    """What is hidden and what is left in some files. Those of several files add up."""

    left: list[Leftover] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    #: The contacts that are taken from some file, or that a script draws.
    hidden: dict[Key, str] = field(default_factory=dict)
    #: By file, the kind of file that was not read whole.
    unread: dict[str, str] = field(default_factory=dict)

    def add(self, other: "Review") -> None:
        for name, more in vars(other).items():
            own = getattr(self, name)
            (own.extend if isinstance(own, list) else own.update)(more)

    def hide(self, details: Details) -> None:
        self.hidden |= {key_of(c, value): value for c, value in each_value(contacts_of(details))}


@dataclass(frozen=True)
class Reviewer:
    """Finds what a site's published files still give away."""

    known: KnownDetails

    def site(self, site: Site, copy: Path | None = None) -> Review:
        """Review a site that is only read. With `copy`, what is published is in that folder."""
        review, published = Review(), replace(site, root=copy) if copy else site
        excluded = self.known.settings.exclude if copy else ()
        for name in (name for name in site.names if matches_path(name, excluded)):
            review.add(self.excluded(site.root, name))
        for name in site.readable(self.known.settings):
            review.add(self.name(name))
            if is_true_copy(published.root, name):
                continue
            # A file that is bad or missing is reported by whoever reads it for its own sake.
            with suppress(FalsetrailError, OSError):
                if document := site.open(name):
                    shown = published.open(name) if copy else None
                    review.add(self.read(as_published(document), shown and as_published(shown)))
                else:
                    review.add(self.file(published.root, name))
        return review

    def read(self, original: Document, published: Document | None = None) -> Review:
        """Review a document whose own details `audit` or `verify` gives to the readers."""
        published, details = published or original, self.known.of(original)
        told = chain(*details.values(), *format_of(published).decoys(published).values())
        return self.document(original, published, details, (), told)

    def document(
        self,
        original: Document,
        published: Document,
        details: Details,
        left: Iterable[Leftover],
        told: Iterable[str] = (),
    ) -> Review:
        """Review a file as it was written.

        `details` were taken from it, but for those `left`. The net passes over the values `told`.
        """
        review, known, rules = Review([*left]), self.known, self.known.rules(original)
        review.hide(details)
        review.left += chain(self._plain(original, published, rules), self._not_given(original))
        if is_edited := published.data != original.data:
            review.findings += (
                catalogue.ON_DOUBT.found(original.name, None, each.value, f"it is {each.doubt}")
                for key, each in known.detection(original).doubtful.items()
                if key in review.hidden and key in rules._doubtful
            )
        is_packed = containers.packed_format(published.name, published.data)
        # The owner's own words may be a relay address.
        told = [*told, *(each.value for each in sight(" ; ".join(known.settings.words.values())))]
        told += (each.value for each in review.left if each.cause != "escaped")
        if is_edited and isinstance(kind := format_of(published), PagedFormat):
            # Without what OCR reads: in a file by itself, the values are pictures on purpose.
            text = kind.contents(published).searchable_text()
        else:
            text = text_of(published) if is_packed else published.text
        caught = list(self._caught(original.name, text, told, has_lines=not is_packed))
        marked = known.marked_public(original, values_of((e.category, e.value) for e in caught))
        review.left += (each for each in caught if each.value not in marked)
        review.add(self.attachments(published))
        review.findings += known.passages.review(original, published, rules)
        review.findings += () if is_packed else _cautions(original, published, details)
        return review

    def attachments(self, document: Document) -> Review:
        """Review what a document holds beside its own content."""
        review = Review(findings=list(self._gravatars(document)))
        for place, data in format_of(document).attachments(document):
            self._search(review, document.name, containers.parts_of(place, data), place)
        return review

    def file(self, root: Path, name: str) -> Review:
        """Review a file that is no document."""
        from falsetrail.site import pictures

        review, data = Review(), containers.read(root / name)
        self._search(review, name, containers.parts_of(name, data), "")
        is_picture = containers.kind_of(data[:64]) == containers.PICTURES
        if is_picture and self.known.hides_places(name) and pictures.has_position(data):
            review.findings.append(catalogue.POSITION.found(name))
        return review

    def excluded(self, root: Path, name: str) -> Review:
        """Review a file that the owner has copied as it is. Only the site's contacts count."""
        left = (each for each in self.file(root, name).left if each.cause == "left")
        return Review([replace(each, cause="public") for each in left])

    def name(self, name: str) -> Review:
        remedy = "Rename the file, and the links to it."
        parts = re.sub(r"\.(?!(?:com|org|net|edu)\Z)\w{3,5}\Z", "", name).replace("/", "\n;\n")
        left = [
            Leftover(name, category, value, "a file's name", None, remedy)
            for category, value, _ in locate_all(parts, self.known.sought, whole=True)
            if not self.known.is_public(name, category, value)
        ]
        return Review(left, list(self.known.passages.remainders(name, FILE_NAME, name)))

    def _plain(self, original: Document, published: Document, rules: Rules) -> Iterator[Leftover]:
        """Yield what stays on purpose: it is public, doubtful or escaped."""
        doubts = self.known.detection(original).doubtful
        for hit in self.known.hits(original):
            if hit.is_public:
                yield replace(leftover(original, hit), cause="public")
            elif hit.action == "escape" and published.data != original.data:
                yield replace(leftover(original, hit), cause="escaped")
            elif (key := key_of(*hit[:2])) in rules._doubtful and _stays(hit, original, published):
                each = leftover(original, hit)
                # Naming the value is the remedy, unless it would then be left all the same.
                remedy = each.remedy * (hit._replace(certainty="given").action == "leave")
                yield replace(each, place=doubts[key].doubt, remedy=remedy, cause="possible")

    def _not_given(self, document: Document) -> Iterator[Leftover]:
        """Yield the contacts of a category for which the owner gave other values."""
        known, name, found = self.known, document.name, self.known.detection(document)
        doubts = {each[:2]: each.doubt for each in found.doubtful.values()}
        others = [
            (c, value)
            for c, value in (*each_value(found.sure), *doubts)
            if c in CONTACT_CATEGORIES and c not in known.undetermined
            if not known.is_public(name, c, value) and not is_among(known.sought, c, value)
        ]
        lines = lines_of(document, values_of(others))
        for c, value in others:
            why, line = doubts.get((c, value), _NOT_GIVEN), lines.get(value, [None])[0]
            cause: Cause = "left out" if why == _NOT_GIVEN else "possible"
            yield Leftover(name, c, value, why, line, "", cause)

    def _caught(
        self, name: str, text: str, told: Iterable[str], *, has_lines: bool = False
    ) -> Iterator[Leftover]:
        known = self.known
        for catch in safety_net.unexplained(text, told):
            category, line = catch.category, catch.line if has_lines else None
            value = (sought := self._sought.match(catch._replace(may_be_cut=False))) or catch.value
            if category not in known.categories or known.is_public(name, category, value):
                continue
            if sought:
                yield Leftover(name, category, value, catalogue.OUT_OF_REACH, line)
            elif not known.settings.only:
                is_code = is_third_party(name) or PurePosixPath(name.lower()).suffix in _CODE
                why = CREDIT if is_code else LOGIN if catch.is_login else _SHAPED
                yield Leftover(name, category, value, why, line, _AS_PLAIN_TEXT, "possible")

    def _search(
        self, review: Review, name: str, parts: Iterable[containers.Part], place: str
    ) -> None:
        known = self.known
        for part in parts:
            # A picture or a font in a document is as unread as all the others, and no news.
            is_usual = part.unread in (containers.PICTURES, containers.FONTS, containers.BINARY)
            if part.unread and not (is_usual and (place or part.path)):
                review.unread.setdefault(name, part.unread)
            where, remedy = containers.described(name, part, place)
            found = [
                Leftover(name, category, value, where, None, remedy)
                if is_known
                else Leftover(name, category, value, f"in {where}", None, remedy, "possible")
                for category, value, is_known in self._in_part(part)
                if not known.is_public(name, category, value)
            ]
            told = (each.value for each in (*review.left, *found))
            caught = [] if part.unread else list(self._caught(name, part.text, told))
            here = partial(replace, place=where, remedy=remedy)
            found += (here(each) if each.cause == "left" else each for each in caught)
            review.left += dict.fromkeys(found)
            review.findings += known.passages.remainders(name, where, part.text)

    def _in_part(self, part: containers.Part) -> Iterator[tuple[Category, str, bool]]:
        """Yield each contact of a text in an archive, and whether the site has it too."""
        known, scan = self.known, Scan(source_segments(part.text, everywhere(METADATA)))
        if len(part.text) > _LONGEST_SURVEYED or known.settings.only:
            scan.sighted = []
        yield from ((hit.category, hit.value, True) for hit in scan.hits(known.sought))
        for category, value, _, doubt, _ in scan.sighted:
            # Compressed data spells short addresses by chance.
            is_clear = not part.unread or re.fullmatch(r"[\w.+-]{2,}@[a-z\d.-]{7,}", value)
            is_new = not is_among(known.sought, category, value)
            if is_clear and is_new and not doubt and category in known.categories:
                yield category, value, False

    def _gravatars(self, document: Document) -> Iterator[Finding]:
        for digest in dict.fromkeys(_GRAVATAR.findall(document.data)):
            email = self._by_digest.get(digest.decode())
            if email and not self.known.is_public(document.name, "email", email):
                line = document.data.count(b"\n", 0, document.data.index(digest)) + 1
                yield catalogue.GRAVATAR.found(document.name, line, email)

    @cached_property
    def _sought(self) -> safety_net.Values:
        sought = self.known.sought
        return safety_net.Values([*sought.get("email", ()), *sought.get("phone", ())])

    @cached_property
    def _by_digest(self) -> dict[str, str]:
        return {
            hashlib.new(kind, email.lower().encode(), usedforsecurity=False).hexdigest(): email
            for email in self.known.sought.get("email", ())
            for kind in ("md5", "sha256")
        }


def _stays(hit: Hit, original: Document, published: Document) -> bool:
    """Return whether a doubtful hit is still in the file, and worth a word."""
    # A library's strings are full of numbers.
    if hit.action != "leave" or (hit.spot.place.kind == "script" and hit.category != "email"):
        return False
    # A guarded file's public copy loses even these.
    is_whole = original.is_page or published.data == original.data
    return is_whole or bool(scan_of(published).hits({hit.category: [hit.value]}))


def _cautions(original: Document, published: Document, details: Details) -> Iterator[Finding]:
    """Yield a legal notice, whose contacts may have to be plain, and ids that spell an address."""
    if original.is_page and details.keys() & CONTACT_CATEGORIES:
        page = original.page
        titles = [page.tokens[token] for token in page.find("title")[:1]]
        headings = [page.text_inside(token) for token in page.find("h1", "h2")[:20]]
        if _LEGAL.search("\n".join([original.name, *titles, *headings])):
            yield catalogue.LEGAL_NOTICE.found(original.name)
    # Site generators make a heading's id of its words, and so of an address among them.
    bare = skeleton(published.text) if details.get("email") else ""
    anchors: dict[str, int] = {}
    for email in (each for each in details.get("email", ()) if skeleton(each) in bare):
        anchors = anchors or {skeleton(m[1]): m.start() for m in _ANCHOR.finditer(published.text)}
        places = [at for anchor, at in anchors.items() if skeleton(email) in anchor]
        if places:
            line = published.line(min(places))
            yield catalogue.ANCHOR.found(published.name, line, email, label=LABELS["email"])
