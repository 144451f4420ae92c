"""Other published text as a format."""

from collections.abc import Collection, Iterable

from falsetrail.details import Category, Details, contacts_of, merge
from falsetrail.document import Document
from falsetrail.editing.plan import Plan
from falsetrail.editing.result import Defended
from falsetrail.editing.spans import find_in_source
from falsetrail.formats.candidates import in_text
from falsetrail.formats.protocol import FileFormat
from falsetrail.formats.text.clearing import clear_text
from falsetrail.formats.textual import check_is_text, source_lines
from falsetrail.markup.escapes import undo_escapes

#: The text files that speak of the owner. Scripts and licences name their own authors.
_OWNERS_FILES = (".xml", ".rss", ".atom", ".vcf", "humans.txt")


class Text(FileFormat):
    suffixes = tuple(
        ".xml .rss .atom .json .jsonld .webmanifest .svg .txt .vcf .ics .csv .bib .tex .rst "
        ".js .mjs .css .map .yml .yaml .toml .asc".split()
    )
    is_supporting = True

    def check(self, document: Document) -> None:
        check_is_text(document)

    def searchable_text(self, document: Document) -> str:
        return undo_escapes(undo_escapes(document.text))

    def candidates(
        self, document: Document, categories: Collection[Category]
    ) -> Iterable[tuple[Category, str]]:
        is_wanted = document.name.lower().endswith(_OWNERS_FILES) and "email" in categories
        return in_text(undo_escapes(document.text), ["email"]) if is_wanted else ()

    def held(self, document: Document, sought: Details) -> Details:
        hits = find_in_source(document.text, contacts_of(sought))
        return merge(*({hit.category: [hit.value]} for hit in hits))

    def lines(self, document: Document, details: Details) -> dict[str, list[int]]:
        return source_lines(document, details)

    def protect(self, document: Document, plan: Plan) -> Defended:
        return clear_text(document, plan.hide)


TEXT = Text()
