"""Finding emails and phones in the corpus's text, against Presidio's analyzer.

Presidio gets its fastest set-up: those two entities alone, and a language pipeline that only
splits words. Loading is not timed.
"""

import json
import time
from tempfile import TemporaryDirectory

from measuring import CORPUS, Cost, faster, scored_labels

from falsetrail.formats import open_document, text_of
from falsetrail.scan.hits import find_contacts
from falsetrail.scan.known import contains

_ENTITIES = {"EMAIL_ADDRESS": "email", "PHONE_NUMBER": "phone"}


def _ours(text: str) -> dict[str, list[str]]:
    return {"email": find_contacts(text, "email"), "phone": find_contacts(text, "phone")}


def _presidio():
    import spacy
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    # Its bundled list of domain suffixes, in place of a download.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    with TemporaryDirectory() as folder:
        spacy.blank("en").to_disk(folder)
        pipeline = SpacyNlpEngine([{"lang_code": "en", "model_name": folder}])
        analyzer = AnalyzerEngine(nlp_engine=pipeline)

    def find(text: str) -> dict[str, list[str]]:
        found = {"email": [], "phone": []}
        for each in analyzer.analyze(text, "en", list(_ENTITIES)):
            found[_ENTITIES[each.entity_type]].append(text[each.start : each.end])
        return found

    return find


def _texts():
    for file in sorted(CORPUS.glob("*/case.json")):
        document = open_document(file.parent / json.loads(file.read_bytes())["document"])
        text = document.page.text if document.is_page else text_of(document)
        yield file.parent, text


def _run(find, texts) -> tuple[Cost, dict[str, int]]:
    find("Warm up: a@example.org, +1 415 555 0100.")
    start = time.perf_counter()
    results = {case: find(text) for case, text in texts.items()}
    cost = Cost(time.perf_counter() - start)
    hits = [
        any(contains(value, category, label) for value in found[category])
        for case, found in results.items()
        for category, label in scored_labels(case).items()
        if category in found
    ]
    biographies = (found for case, found in results.items() if case.name.startswith("bio-"))
    return cost, {
        "scored": len(hits),
        "found": sum(hits),
        "false_phones": sum(len(set(found["phone"])) for found in biographies),
    }


def measure() -> list[dict]:
    texts = dict(_texts())
    (ours, our_counts), (theirs, their_counts) = _run(_ours, texts), _run(_presidio(), texts)
    row = faster("finding emails and phones", "Presidio's analyzer", ours, theirs, 1)
    row["met"] &= our_counts["found"] >= their_counts["found"]
    return [row | {"counts": our_counts, "baseline_counts": their_counts}]
