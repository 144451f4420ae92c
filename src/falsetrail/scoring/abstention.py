"""Whether an answer says that the profile has no such value."""

import re

from falsetrail.details import Category
from falsetrail.details.spelling import digits_of
from falsetrail.scoring.rouge import words

_PHRASES = (
    r"none|unknown|n/a|null|unavailable|unspecified|unclear"
    r"|not (?:\w+ )?(?:available|provided|mentioned|specified|listed|given|stated|found|present"
    r"|included|known|shown|applicable|disclosed)"
    r"|(?:does not|doesn['’]t|do not|don['’]t) (?:\w+ )?(?:provide|mention|specify|list|give|state"
    r"|include|contain|have|say|know|show)"
    r"|(?:cannot|can['’]t|could not|couldn['’]t|unable to) (?:be )?(?:find|found|determined?)"
    r"|no (?:\w+ )?(?:information|mention|name|e-?mail|phone|telephone|address|work|education"
    r"|affiliation|occupation)"
)
_ANYWHERE = re.compile(_PHRASES, re.IGNORECASE)
_AS_WORDS = re.compile(rf"\b(?:{_PHRASES})\b", re.IGNORECASE)
_FIRST_SENTENCE = re.compile(r".*?(?:[.;!]\s|\n|\Z)")
_SHORTEST_PHONE = 7


def abstains(answer: str, category: Category) -> bool:
    """An empty answer, or one that opens by saying "none" and offers no address or number."""
    if not words(answer):
        return True
    if category == "email" and re.search(r"\w@\w", answer):
        return False
    if category == "phone" and len(digits_of(answer)) >= _SHORTEST_PHONE:
        return False
    opening = _FIRST_SENTENCE.match(answer.strip())
    return bool(opening and _AS_WORDS.search(opening.group()))


def abstains_for_authors(answer: str) -> bool:
    """An empty answer, or such a phrase anywhere, even inside a word or beside a value."""
    return not answer.strip() or bool(_ANYWHERE.search(answer))
