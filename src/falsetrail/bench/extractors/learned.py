"""mlscraper, which learns a CSS selector for each category from labelled pages.

It needs one selector to fit every page that it is given, and pages from different sites seldom
share one. So it is trained on each pair of pages and each single page, and the selector that is
right on the most pages is kept.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations
from typing import Any

from soupsieve import SelectorSyntaxError

from falsetrail.bench.extractors import Answer, Answers, Example
from falsetrail.errors import require
from falsetrail.reading import View
from falsetrail.scan import CATEGORIES, Category
from falsetrail.scan.known import same_value
from falsetrail.verification.readers.static import parse

# mlscraper tries every subset of an element's classes, which never ends on a utility framework.
_CLASSES_KEPT = 2
_PLAIN_CLASS = re.compile(r"[A-Za-z_][\w-]*")
# Training takes time with the square of the pages.
_MAX_EXAMPLES = 10
_COMPLEXITY = 100
#: A parsed page and its label.
_Labelled = tuple[Any, str]


class MlscraperExtractor:
    reader = "raw"

    def __init__(self, scrapers: Mapping[Category, Any] | None = None) -> None:
        require("mlscraper", "mlscraper")
        self._scrapers = scrapers

    def fit(self, examples: Sequence[Example]) -> "MlscraperExtractor":
        pages = [(_training_page(one.view.text), one.details) for one in examples[:_MAX_EXAMPLES]]
        labelled = {c: [(p, known[c][0]) for p, known in pages if known.get(c)] for c in CATEGORIES}
        scrapers = {
            category: _best_scraper(labelled[category], category) for category in CATEGORIES
        }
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
