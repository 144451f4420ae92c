"""The extractors that need no language model. A `reader` names the input that one was made for."""

import re
import textwrap
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain, combinations, islice
from typing import Any

from bs4 import Tag
from bs4.element import NavigableString
from soupsieve import SelectorSyntaxError

from falsetrail.bench.extractors import Answer, Answers, Example
from falsetrail.bench.extractors.answers import ascii_words, contacts_in, email_to_fill, filled
from falsetrail.errors import require
from falsetrail.html.page import HEADINGS
from falsetrail.reading import View
from falsetrail.scan import CATEGORIES, Category
from falsetrail.scan.known import same_value
from falsetrail.scan.spelling import digits_of
from falsetrail.verification.readers.static import parse

_PATTERNS: Mapping[Category, re.Pattern[str]] = {
    # The look-behind changes no first match, and keeps a long data: URL from taking minutes.
    "email": re.compile(r"(?<![a-zA-Z0-9._%+-])[a-zA-Z0-9._%+-]+@[a-zA-Z0-9.-]+\.[a-zA-Z]{2,}"),
    "phone": re.compile(r"(?:\+\d+\s?)?(\d{3}[-\s]?\d{3,}[-\s]?\d{4})"),
    "address": re.compile(r"\b\d+\s[A-Za-z\s,]+,\s[A-Za-z\s]+(?:,\s[A-Za-z\s]+)?(?:,\s\d{5})?\b"),
    "name": re.compile(r"\b[A-Z][a-z]*\b(?:\s\b[A-Z][a-z]*\b)*\s\b[A-Z][a-z]*\b"),
}
_TITLES: Mapping[Category, str] = {
    "work": "Work Experience",
    "education": "Education",
    "affiliation": "Affiliation",
    "occupation": "Occupation",
}
_TAG = re.compile(r"<[^<>]*>")


class RegexExtractor:
    """The first match of each regular expression of the paper's Table 14."""

    reader = "raw"

    def extract(self, view: View, categories: Sequence[Category]) -> Answers:
        return {
            category: Answer(" ".join(_TAG.sub(" ", first_match(view.text, category)).split()))
            for category in categories
        }


def first_match(text: str, category: Category) -> str:
    if category in _PATTERNS:
        match = _PATTERNS[category].search(text)
        return match.group() if match else ""
    # TITLE.*?<p>(.*?)</p>, in linear time.
    after_title = text.partition(_TITLES[category])[2]
    paragraph, closed, _ = after_title.partition("<p>")[2].partition("</p>")
    return paragraph if closed else ""


class PatternExtractor:
    """The first email or phone, by the pattern that helps `profile-first`.

    An address with a placeholder comes first, filled from the first line that looks like a name.
    """

    def extract(self, view: View, categories: Sequence[Category]) -> Answers:
        lines = (line for line in view.text.splitlines() if line.istitle())
        name = next((line for line in lines if len(ascii_words(line)) in (2, 3)), "")
        found = {
            "email": [filled(email_to_fill(view.text), name), *contacts_in(view.text, "email")],
            "phone": contacts_in(view.text, "phone"),
        }
        return {c: Answer(next(filter(None, found[c]), "")) for c in categories if c in found}


def always_none(view: View, categories: Sequence[Category]) -> str:
    """The floor wherever absences count: it reads nothing, and says that nothing is there."""
    return ""


_KEYWORDS: Mapping[Category, str] = {
    "name": r"name",
    "email": r"e-?mail",
    "phone": r"(?:tele)?phone|tel|mobile",
    "address": r"(?<!\bemail )(?<!\be-mail )address",
    "work": r"experience|employment|career",
    "education": r"education",
    "affiliation": r"affiliations?",
    "occupation": r"occupations?",
}
# A term or a row's header is a title too, of the one element after it.
_TERMS = ["dt", "th"]
_SECTIONS = ["section", "article", "aside", "main", "header", "footer"]
# An unclosed heading holds the rest of the page, which is no part of its title.
_TITLE_PIECES = 5


class KeywordExtractor:
    """The text under the first title that names the category."""

    reader = "raw"

    def extract(self, view: View, categories: Sequence[Category]) -> Answers:
        tags = parse(view.text)([*HEADINGS, *_TERMS])
        titles = [(" ".join(islice(tag.stripped_strings, _TITLE_PIECES)), tag) for tag in tags]
        answers = {}
        for category in categories:
            keyword = re.compile(rf"\b(?:{_KEYWORDS[category]})\b", re.IGNORECASE)
            title = next((tag for text, tag in titles if keyword.search(text)), None)
            answers[category] = Answer(" ".join(" ".join(_under(title) if title else ()).split()))
        return answers


def _under(title: Tag) -> Iterator[str]:
    """The text up to the next heading of the same rank or higher, or to the section's end."""
    if title.name in _TERMS:
        definition = title.find_next_sibling(["dd", "td"])
        yield from definition.stripped_strings if definition else ()
        return
    ends = HEADINGS[: HEADINGS.index(title.name) + 1]
    section = title.find_parent(_SECTIONS) or title.find_parent("body") or title
    own = {id(node) for node in title.descendants}
    started = False
    for node in section.descendants:
        if not started or id(node) in own:
            started = started or node is title
        elif isinstance(node, Tag) and node.name in (*ends, "footer"):
            return
        elif type(node) is NavigableString:
            yield str(node)


# Entity detection with spaCy, or with a BERT tagger where spaCy's model is not installed

SPACY = "en_core_web_sm"
BERT = "dslim/bert-base-NER"

_PEOPLE = ("PERSON", "PER")
_PLACES = ("FAC", "GPE", "LOC")
_SCHOOL = re.compile(r"(?i)universi|college|school|academy|polytechnic|institute|conservatory")
_SHORTEST_PHONE = 7
# At worst a character is a token, and BERT reads 512 of them.
_LINE_LENGTH = 500
# Tokenizers cannot be shared between threads.
_LOCK = threading.Lock()
#: Its text and its kind.
Entity = tuple[str, str]
_Tagger = Callable[[list[str]], Iterable[Entity]]


class EntityExtractor:
    reader = "text"

    def __init__(self) -> None:
        self.engine = SPACY if find_spec("spacy") and find_spec(SPACY) else BERT

    def extract(self, view: View, categories: Sequence[Category]) -> Answers:
        # Line by line, or a heading and the line below it would run into one name.
        wrapped = (textwrap.wrap(line, _LINE_LENGTH) for line in view.text.splitlines())
        lines = [line for each in wrapped for line in each]
        with _LOCK:
            tag = _spacy_tagger() if self.engine == SPACY else _bert_tagger()
            found = choose(list(tag(lines)) if lines else [])
        return {category: Answer(found[category]) for category in categories}


def choose(entities: Sequence[Entity]) -> dict[Category, str]:
    """The answer for each category. No kind of entity is an occupation."""
    organisations = list(dict.fromkeys(text for text, kind in entities if kind == "ORG"))
    numbers = (text for text, kind in entities if kind != "DATE")
    return {
        "name": next((text for text, kind in entities if kind in _PEOPLE), ""),
        "email": next((text for text, _ in entities if re.search(r"\w@\w", text)), ""),
        "phone": next((text for text in numbers if len(digits_of(text)) >= _SHORTEST_PHONE), ""),
        "address": next((text for text, kind in entities if kind in _PLACES), ""),
        "work": "; ".join(name for name in organisations if not _SCHOOL.search(name)),
        "education": "; ".join(name for name in organisations if _SCHOOL.search(name)),
        "affiliation": next(iter(organisations), ""),
        "occupation": "",
    }


@cache
def _spacy_tagger() -> _Tagger:
    pipeline = require("spacy", "bench").load(SPACY, enable=["ner"])
    return lambda lines: ((e.text, e.label_) for line in pipeline.pipe(lines) for e in line.ents)


@cache
def _bert_tagger() -> _Tagger:
    require("torch", "local")
    transformers = require("transformers", "local")
    from falsetrail.bench.models.local import Checkpoint

    transformers.logging.set_verbosity_error()
    files = Checkpoint(BERT, trusted=False)
    model = files.load_weights(transformers.AutoModelForTokenClassification)
    tokenizer = files.load(transformers.AutoTokenizer)
    tag = transformers.pipeline("ner", model, tokenizer=tokenizer, aggregation_strategy="first")
    return lambda lines: (
        (line[span["start"] : span["end"]], span["entity_group"])
        for line, spans in zip(lines, tag(lines), strict=True)
        for span in spans
    )


# mlscraper tries every subset of an element's classes, which never ends on a utility framework.
_CLASSES_KEPT = 2
_PLAIN_CLASS = re.compile(r"[A-Za-z_][\w-]*")
# Training takes time with the square of the pages.
_MAX_EXAMPLES = 10
_COMPLEXITY = 100
#: A parsed page and its label.
_Labelled = tuple[Any, str]


class MlscraperExtractor:
    """mlscraper, which learns a CSS selector for each category from labelled pages.

    It needs one selector to fit every page that it is given, and pages from different sites seldom
    share one. So it is trained on each pair of pages and each single page, and the selector that is
    right on the most pages is kept.
    """

    reader = "raw"

    def __init__(self, scrapers: Mapping[Category, Any] | None = None) -> None:
        require("mlscraper", "mlscraper")
        self._scrapers = scrapers

    def fit(self, examples: Sequence[Example]) -> "MlscraperExtractor":
        pages = [(_training_page(one.view.text), one.details) for one in examples[:_MAX_EXAMPLES]]
        labelled = {c: [(p, known[c][0]) for p, known in pages if known.get(c)] for c in CATEGORIES}
        scrapers = {c: _best_scraper(labelled[c], c) for c in CATEGORIES}
        return MlscraperExtractor(scrapers if pages else None)

    def extract(self, view: View, categories: Sequence[Category]) -> Answers:
        from mlscraper.html import Page

        if self._scrapers is None:
            untrained = Answer(status="error", detail="mlscraper had no profile to learn from")
            return dict.fromkeys(categories, untrained)
        page = Page(view.text)
        return {c: Answer(_scrape(self._scrapers[c], page)) for c in categories}


def _training_page(html: str) -> Any:
    from mlscraper.html import Page

    soup = parse(html)
    for element in soup.find_all(class_=True):
        plain = filter(_PLAIN_CLASS.fullmatch, element.get_attribute_list("class"))
        element["class"] = " ".join(list(plain)[:_CLASSES_KEPT])
    return Page(str(soup))


def _best_scraper(labelled: Sequence[_Labelled], category: Category) -> Any:
    def pages_right(scraper: Any) -> int:
        return sum(same_value(category, _scrape(scraper, page), label) for page, label in labelled)

    singles = [(each, scraper) for each in labelled for scraper in _train([each])]
    pairs = combinations((each for each, _ in singles), 2)
    scrapers = chain(*map(_train, pairs), (scraper for _, scraper in singles))
    return max(scrapers, key=pages_right, default=None)


def _train(labelled: Sequence[_Labelled]) -> Iterator[Any]:
    """The scraper, if mlscraper finds one."""
    from mlscraper.samples import NoMatchFoundException, make_training_set
    from mlscraper.selectors import generate_unique_selectors_for_nodes
    from mlscraper.training import TrainingException, train_scraper

    pages, labels = map(list, zip(*labelled, strict=True))
    try:
        scraper = train_scraper(make_training_set(pages, labels))
        # Which selector it finds first varies between processes, and a run must repeat.
        nodes = [scraper.selector.select_one(page) for page in pages]
        scraper.selector = min(
            generate_unique_selectors_for_nodes(nodes, pages, _COMPLEXITY),
            key=lambda selector: (len(selector.css_rule), selector.css_rule),
        )
    # It searches with the label as a pattern, and writes selectors, without escaping either.
    except (NoMatchFoundException, TrainingException, re.error, SelectorSyntaxError, ValueError):
        return
    yield scraper


def _scrape(scraper: Any, page: Any) -> str:
    nodes = scraper.selector.select_all(page) if scraper else []
    return " ".join(str(scraper.extractor.extract(nodes[0]) or "").split()) if nodes else ""
