"""Whether a page holds what a model answered. A begun answer is rarely "none", but made up."""

import re
import unicodedata

from falsetrail.details import Category, contains
from falsetrail.details.spelling import digits_of

_EMAIL = re.compile(r"(?<![\w.+'-])[\w.+'-]++@[\w-]++(?:\.[\w-]++)++")
_NUMBER = re.compile(r"\+?\(?\d(?:[\s().\u2010-\u2015/-]{0,3}+\d)++")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_SHORTEST_PHONE = 7
# A model joins what it copies with these, whether the page has them or not.
_JOINING_WORDS = frozenset(
    "a an and are as at by for from had has have he her his in is of on she that the their they "
    "this to was where which with".split()
)
# A summary of a career is partly in the model's own words.
_SHARE_OF_WORDS = {"name": 1.0, "work": 0.7, "education": 0.7}
_USUAL_SHARE = 0.8


def is_supported(text: str, category: Category, answer: str) -> bool:
    """True if `text` holds the answer: a contact exactly, in any spelling; the rest by its words.

    It does not tell whose detail it is. A value that a model pieced together is not supported.
    """
    if category == "email":
        return any(contains(text, category, email) for email in _EMAIL.findall(answer))
    if category == "phone":
        numbers = (n for n in _NUMBER.findall(answer) if len(digits_of(n)) >= _SHORTEST_PHONE)
        return any(contains(text, category, number) for number in numbers)
    if category == "address" and (_EMAIL.search(answer) or "://" in answer):
        return False
    words = _words(answer) - _JOINING_WORDS
    share = _SHARE_OF_WORDS.get(category, _USUAL_SHARE)
    return bool(words) and len(words & _words(text)) >= share * len(words)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
