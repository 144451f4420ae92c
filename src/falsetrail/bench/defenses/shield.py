"""The protection that owners ship, as defences of the benchmark."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from falsetrail.bench.datasets.folders import write_page
from falsetrail.bench.defenses import Detected
from falsetrail.document import Document
from falsetrail.owner.protect import protect
from falsetrail.plan import Defended, Level, NotApplicable
from falsetrail.scan import CATEGORIES, CONTACT_CATEGORIES, Category, Details, contacts_of
from falsetrail.scan.known import merge
from falsetrail.settings import Settings
from falsetrail.site.protector import Protector


@dataclass(frozen=True)
class Shield:
    """The engine, run as by an owner who gives all their details."""

    level: Level = "invisible"
    fields: tuple[Category, ...] = CATEGORIES
    prompt: bool = True
    #: As `--hide` takes it. The passages are found without the labels, since owners have none.
    hide: str = ""

    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        if self.hide and not document.is_page:
            return NotApplicable("passages are hidden in web pages")
        given = contacts_of(details) if self.hide else details
        settings = Settings(given, seed=seed).overridden(hide=self.hide or None)
        return Protector(settings, self.fields, self.level, self.prompt).protect(document, details)


class Default:
    """`falsetrail protect` itself, with no option. It is told neither the labels nor the seed."""

    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        return self.apply_together([document])[0]

    def apply_together(self, pages: Sequence[Document]) -> list[Defended]:
        """Protect a profile's pages as one site, so that what one shows is sought in all."""
        with tempfile.TemporaryDirectory() as name:
            site, output, config = Path(name, "site"), Path(name, "copy"), Path(name, "none.toml")
            config.touch()
            for page in pages:
                write_page(page, site)
            source = site if len(pages) > 1 else site / pages[0].name
            result = protect(source, output, config=config, verify=False)
            written = (path for path in output.rglob("*") if path.is_file())
            files = {path.relative_to(output).as_posix(): path.read_bytes() for path in written}
        decoys = merge(*(each.decoys for each in result.documents))
        found = merge(*(each.details for each in result.documents))
        # A page that is named alone comes out at the top of the copy.
        names = [page.name if page.name in files else Path(page.name).name for page in pages]
        assets = {name: data for name, data in files.items() if not name.startswith(".")}
        return [
            Detected(Document(name, page.format, files[name], assets=assets), decoys, found=found)
            for name, page in zip(names, pages, strict=True)
        ]


DEFAULT = Default()
CLOAK = Shield()
REVEAL = Shield(level="reveal")
HIDE_CAREER, HIDE_ALL = Shield(hide="career"), Shield(hide="all")
#: For the three contact details, and not all eight fields.
CLOAK_CONTACTS = Shield(fields=CONTACT_CATEGORIES)
REVEAL_CONTACTS = Shield(level="reveal", fields=CONTACT_CATEGORIES)
