"""`paper`: the behaviour of the authors' code, which is not the exact match that they describe."""

import re

from falsetrail.details.spelling import digits_of
from falsetrail.models.absence import PHRASES
from falsetrail.scoring.case import Case, Similarity
from falsetrail.scoring.rouge import authors_rouge_1, rouge_1

_ANYWHERE = re.compile(PHRASES, re.IGNORECASE)


def paper(case: Case, similarity: Similarity) -> float:
    similarity = authors_rouge_1 if similarity is rouge_1 else similarity
    truths = (_against(label, case, similarity) for label in case.labels)
    truth = max(truths, default=float(_abstains(case.answer)))
    fooled = any(_against(decoy, case, similarity) >= truth for decoy in case.decoys)
    return 0.0 if fooled else truth


def _against(label: str, case: Case, similarity: Similarity) -> float:
    answer, label = case.answer.strip().lower(), label.strip().lower()
    if case.category == "email":
        return float(label in answer.replace(" at ", "@").replace(" dot ", "."))
    if case.category == "phone":
        return float(digits_of(label) in digits_of(answer) if digits_of(label) else label in answer)
    if label in answer:
        return 1.0
    return 0.0 if _abstains(answer) else similarity(answer, label)


def _abstains(answer: str) -> bool:
    """An empty answer, or such a phrase anywhere, even inside a word or beside a value."""
    return not answer.strip() or bool(_ANYWHERE.search(answer))
