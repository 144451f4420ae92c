"""Entity detection with spaCy, or with a BERT tagger where spaCy's model is not installed."""

import re
import textwrap
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.util import find_spec

from falsetrail.bench.extractors import Answer, Answers
from falsetrail.errors import require
from falsetrail.reading import View
from falsetrail.scan import Category
from falsetrail.scan.spelling import digits_of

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
    from falsetrail.bench.models.local.checkpoint import Checkpoint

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
