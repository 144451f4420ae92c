"""Find, plan and protect one document. Owners, servers and the benchmark all call this."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from falsetrail.document import Document
from falsetrail.documents import has_unread_pictures
from falsetrail.documents.cutting import Cutter
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_of
from falsetrail.html import scripts_first
from falsetrail.html.output.store import Store
from falsetrail.html.protecting.steps import page_decoys, protect_page, with_runtime
from falsetrail.plan import Defended, Leftover, Level, NotApplicable, Plan, parse_level
from falsetrail.scan import CONTACT_CATEGORIES, Category, Details, parse_fields, values_of
from falsetrail.scan.decoys import full_prompt, invent_decoys
from falsetrail.scan.hits import sight
from falsetrail.scan.known import locate_all, merge, narrowed
from falsetrail.settings import Settings, matches_path
from falsetrail.site import containers
from falsetrail.site.contacts import KnownDetails
from falsetrail.site.files import Site
from falsetrail.site.review import Reviewer


class Protector:
    """The owner's settings and options, ready to apply. One may serve many threads."""

    def __init__(
        self,
        settings: Settings,
        fields: str | Collection[str] = "contact",
        level: Level = "invisible",
        prompt: bool | None = None,
    ) -> None:
        self.settings = settings
        self.level = parse_level(level)
        #: The prompt states a decoy for each. Only the contact details among them are hidden.
        self.fields = parse_fields(fields)
        if not (settings.hide or set(self.fields) & set(CONTACT_CATEGORIES)):
            raise FalsetrailError(
                f"--fields {','.join(self.fields)} would hide nothing, since it names no contact "
                "detail. To hide a career or a name, give --hide career or --hide all"
            )
        # Decoys, and categories that are never hidden, have no use but in the prompt.
        is_meant = bool(settings.decoys) or not set(CONTACT_CATEGORIES).issuperset(self.fields)
        self.prompt = is_meant if prompt is None else prompt
        self.known = KnownDetails(settings, self.fields)
        self.known.passages.expected = {*self.fields, *merge(settings.details, settings.also)}
        self._options = f"Protector{(settings, self.fields, self.level, self.prompt)!a}"

    def __repr__(self) -> str:
        """All that bears on a result beside the documents. Caches use it in their keys."""
        return self._options

    def facts(self, site: Site, name: str) -> str:
        """Return all that bears on a file's protection beside the files that are read for it."""
        return site.facts(self._options, name) + self.known.facts(name)

    def find(self, document: Document, *, is_guarded: bool = False) -> Details:
        """Return the details that the document holds and the owner does not keep public."""
        return self.known.of(document, is_guarded=is_guarded)

    def hidden(self, details: Details) -> Details:
        """Return those of the details that are to be taken from scrapers."""
        return narrowed(details, (each for each in CONTACT_CATEGORIES if each in self.fields))

    def cutter(self, name: str, hide: Details) -> Cutter:
        """Return what cuts these values, and all that may be a contact, out of a public copy."""
        known, own_words = self.known, " ".join(self.settings.words.values())

        def is_public(category: Category, value: str) -> bool:
            return value in own_words or known.is_public(name, category, value)

        detected = () if self.settings.only else known.undetermined
        doubted = [category for category in CONTACT_CATEGORIES if category in detected]
        return Cutter(hide, doubted, is_public, known.passages.hiding(name))

    @cached_property
    def reviewer(self) -> Reviewer:
        """It indexes the site's contacts, so ask for it only once all are known."""
        return Reviewer(self.known)

    def to_cut_out(self, document: Document, details: Details) -> Details:
        """Return the values that a public copy must lack: also those in the files inside it."""
        inside = (e for e in self.reviewer.attachments(document).left if e.cause == "left")
        return self.hidden(merge(details, values_of((e.category, e.value) for e in inside)))

    def needs_public_copy(self, document: Document) -> bool:
        """Return whether a document holds what is hidden, or pictures that nothing read."""
        contacts = self.to_cut_out(document, self.find(document, is_guarded=True))
        is_public = self.known.is_public(document.name, "email", "")
        is_unread = not is_public and has_unread_pictures(document)
        return bool(contacts or is_unread or self.known.passages.are_in(document))

    def picture(self, name: str, data: bytes) -> bytes:
        """Return a picture without its GPS position and the sure contacts in its metadata."""
        from falsetrail.site import pictures

        cutter = self.cutter(name, self.known.sought)
        text = containers.tags(containers.PICTURES, data)
        sure = (each[:3] for each in sight(text) if each[0] in cutter.doubted and not each.doubt)
        found = (*locate_all(text, cutter.hide, whole=True), *sure)
        spellings = [text[a:b] for c, value, (a, b) in found if not cutter.is_public(c, value)]
        return pictures.cleared(data, spellings, self.known.hides_places(name))

    def plan(self, document: Document, details: Details) -> Plan:
        """Decide what is hidden, which decoys are stated, and under which rules."""
        settings, hide, traps = self.settings, self.hidden(details), self.settings.decoys
        # A contact that is public, or absent, is not to be contradicted.
        hits = self.known.hits(document) if self.prompt else []
        denied = hide.keys() - {hit.category for hit in hits if hit.is_public}
        stated = [c for c in self.fields if c in denied or c not in CONTACT_CATEGORIES]
        if document.is_page:
            decoys = page_decoys(document, details, stated, settings.seed, traps)
        else:
            # Some decoys followed from values that an earlier run cleared for good.
            earlier = format_of(document).decoys(document)
            kept = {c: earlier[c][:1] for c in stated if c in earlier and c not in traps}
            decoys = {**invent_decoys(details, stated, settings.seed, traps), **kept}
        return Plan(
            hide,
            decoys,
            full_prompt(decoys) if self.prompt and decoys else "",
            self.level,
            settings.seed,
            tuple(traps),
            settings.site_url,
            settings.words,
            rules=self.known.rules(document),
            is_site_url_given=settings.is_site_url_given,
        )

    def protect(
        self, document: Document, details: Details, store: Store | None = None, pinned: bool = False
    ) -> Defended | NotApplicable:
        """Return the protected document. The files that it needs are among its assets.

        A server keeps a page's values in its `store`, and its policy may have `pinned` the scripts.
        """
        plan = replace(self.plan(document, details), may_edit_scripts=not pinned)
        kind = format_of(document)
        result = protect_page(document, plan, store) if store else kind.protect(document, plan)
        is_first = document.is_page and matches_path(document.name, self.settings.scripts_first)
        if not is_first or isinstance(result, NotApplicable):
            return result
        page = scripts_first.with_scripts_first(result.document)
        findings = (*result.findings, *scripts_first.limits(page, {}))
        return replace(result, document=page, findings=findings)

    def beside_protected(self, document: Document) -> Document | None:
        """Prepare a document without details that may show another's. None if it needs nothing."""
        return with_runtime(document, self.settings.given_url) if document.is_page else None

    def leftovers(self, document: Document, details: Details, level: Level) -> tuple[Leftover, ...]:
        """Return the values that protecting at this level would have to leave in the document."""
        plan = replace(self.plan(document, details), level=level, prompt="")
        result = format_of(document).protect(document, plan)
        return result.left if isinstance(result, Defended) else ()
