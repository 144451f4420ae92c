"""Ask a language model what it concludes from the main readers."""

import re
from collections.abc import Collection, Iterator, Sequence

from falsetrail.bench.extractors import Answer, extract_many
from falsetrail.bench.extractors.answers import is_supported
from falsetrail.bench.extractors.llm import LlmExtractor
from falsetrail.bench.models import Model
from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.formats import format_of, text_of
from falsetrail.owner import Progress
from falsetrail.scan import CONTACT_CATEGORIES, Category, Details
from falsetrail.scan.hits import find_contacts
from falsetrail.site.contacts import KnownDetails, true_details
from falsetrail.site.files import Site
from falsetrail.verification.results import Conclusion
from falsetrail.verification.scrape import Scrape, verdict

#: By reader, the answer for each category.
Answers = dict[str, dict[Category, Answer]]


def ask(
    model: Model, scrape: Scrape, categories: Sequence[Category], progress: Progress
) -> Answers:
    progress(f"Asking {model.name} about {scrape.document.name}")
    names = [name for name in format_of(scrape.document).main_readers if name in scrape.views]
    answers = extract_many(LlmExtractor(model), [scrape.views[n] for n in names], categories)
    return dict(zip(names, map(dict, answers), strict=True))


def supported(answers: Answers, document: Document, categories: Collection[Category]) -> Details:
    """Return the first reader's answers, where the document as people read it bears them out."""
    text = text_of(document)
    candidates = [
        (category, answer.text)
        for category, answer in next(iter(answers.values()), {}).items()
        if category in categories and answer.status == "ok" and answer.text
        if is_supported(text, category, answer.text)
        # Any single word of the page is "supported", and is no career.
        if category not in ("work", "education") or not re.fullmatch("[A-Za-z]+", answer.text)
        # Asked for a phone number, a model offers an ISBN sooner than nothing.
        if category not in ("email", "phone") or find_contacts(answer.text, category)
    ]
    return true_details(candidates, format_of(document).decoys(document))


def conclude(answers: Answers, details: Details, decoys: Details) -> Iterator[Conclusion]:
    for reader, by_category in answers.items():
        for category, answer in by_category.items():
            found = verdict(answer.text, category, details, decoys)
            is_known = found == "exposed" or answer.status == "ok"
            yield Conclusion(reader, category, answer.text, found if is_known else "unknown")


def learn_from_model(model: Model, site: Site, known: KnownDetails, progress: Progress) -> None:
    """Add the contacts that the model finds where patterns found none, and any hidden career."""
    for document in site.documents(site.readable(known.settings)):
        held, first_reader = known.of(document), format_of(document).main_readers[:1]
        missing = [c for c in CONTACT_CATEGORIES if c in known.undetermined and c not in held]
        if known.passages.stated_in(document):
            missing += sorted(known.passages.categories)
        if missing and first_reader:
            answers = ask(model, Scrape(document, Browser()).run(first_reader), missing, progress)
            known.add(found := supported(answers, document, missing))
            known.passages.add_found(found, text_of(document))
