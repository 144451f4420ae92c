"""Whether a person would notice the protection of a PDF or Word file."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from PIL import ImageChops, ImageFilter
from PIL.Image import Image

from falsetrail.defenses.values import find_values, holds_value
from falsetrail.details import Details
from falsetrail.documents import Document, office, pdf, word
from falsetrail.documents.contents import Contents
from falsetrail.documents.pdf_changes import PRINT_SCALE, changed_boxes
from falsetrail.errors import FalsetrailError
from falsetrail.people.check import Check

#: In points. Splitting a run loses the kerning of the letters on either side of the split.
MAX_SHIFT = 2.0
# Of 255. Resampling stays far below this, and a lost full stop in light grey is above it.
_SAME_SHAPE = 48
# Of 255, in the mean colour of a changed line.
_SAME_INK = 3
# In points, around a value's letters: their smoothed edges, and the border of a changed box.
_LINE_MARGIN = 3

_PageComparison = Callable[[bytes, bytes, int, Details], str]


def compare_documents(
    original: Document, protected: Document, details: Details, decoys: Details
) -> list[Check]:
    """`details` are the protected values: only they may become pictures or lose their links."""
    is_pdf = original.format == "pdf"
    before, after = map(pdf.contents if is_pdf else word.contents, (original, protected))
    condition = "PDF" if is_pdf else "Word"
    return [
        _picture(original, protected, details, before.text == after.text),
        _check("text", condition, _text_change(before, after, details, decoys, is_pdf)),
        _check("links", condition, _link_change(before, after, details)),
    ]


def _check(name: str, condition: str, fault: str) -> Check:
    return Check(name, condition, "failed" if fault else "passed", fault)


def _picture(original: Document, protected: Document, details: Details, same_text: bool) -> Check:
    if original.format == "pdf":
        compare = _any_change if same_text else _change_of_shape
        return _check("picture", "PDF", _pages(original.data, protected.data, details, compare))
    try:
        before, after = office.as_pdf(original), office.as_pdf(protected)
    except FalsetrailError as error:
        return Check("picture", "LibreOffice", "unknown", str(error))
    fault = _pages(before.data, after.data, details, _more_than_a_shift)
    return _check("picture", "LibreOffice", fault)


def _pages(before: bytes, after: bytes, details: Details, compare: _PageComparison) -> str:
    count = pdf.page_count(before)
    if count != pdf.page_count(after):
        return f"the number of pages went from {count} to {pdf.page_count(after)}"
    for index in range(count):
        if pdf.page_size(before, index) != pdf.page_size(after, index):
            return f"page {index + 1} has another size"
        if fault := compare(before, after, index, details):
            return f"page {index + 1}: {fault}"
    return ""


def _any_change(before: bytes, after: bytes, index: int, _: Details) -> str:
    return next(map(_differs, changed_boxes(before, after, index)), "")


def _change_of_shape(before: bytes, after: bytes, index: int, _: Details) -> str:
    """A picture of a value is smoothed differently from its text, but is the same in print."""
    blur = ImageFilter.BoxBlur(1)
    for box in changed_boxes(before, after, index):
        old, new = (
            pdf.render(each, index, PRINT_SCALE, box).filter(blur) for each in (before, after)
        )
        if max(_excess(old, new), _excess(new, old)) > _SAME_SHAPE:
            return _differs(box)
    return ""


def _excess(first: Image, second: Image) -> int:
    """How much darker `first` gets than anything within a quarter point in `second`."""
    darkest = second.filter(ImageFilter.MinFilter(PRINT_SCALE // 2 + 1))
    return int(np.asarray(ImageChops.subtract(darkest, first)).max())


def _more_than_a_shift(before: bytes, after: bytes, index: int, details: Details) -> str:
    """Letters on a value's own line may move a little. Nothing else may change."""
    boxes = list(changed_boxes(before, after, index))
    if not boxes:
        return ""
    read = pdf.characters(before, index)
    old, new = (
        [char for char in chars if char.text.strip()]
        for chars in (read, pdf.characters(after, index))
    )
    if [char.text for char in old] != [char.text for char in new]:
        return "it shows other text"
    shift = max((abs(a.box.left - b.box.left) for a, b in zip(old, new, strict=True)), default=0)
    if shift > MAX_SHIFT:
        return f"its text moved by {shift:.1f} points"
    spans = find_values("".join(char.text for char in read), details)
    lines = [char.box for span in spans for char in read[span.start : span.end]]
    for box in boxes:
        beside = [line for line in lines if line.top < box.bottom and line.bottom > box.top]
        margin = _LINE_MARGIN + max((line.bottom - line.top for line in beside), default=0) / 2
        is_on_line = (
            beside
            and box.top >= min(line.top for line in beside) - margin
            and box.bottom <= max(line.bottom for line in beside) + margin
        )
        if not is_on_line or _ink_change(before, after, index, box) > _SAME_INK:
            return _differs(box)
    return ""


def _ink_change(before: bytes, after: bytes, index: int, box: pdf.Box) -> float:
    old, new = (
        np.asarray(pdf.render(data, index, PRINT_SCALE, box)).mean(axis=(0, 1))
        for data in (before, after)
    )
    return float(np.abs(old - new).max())


def _differs(box: pdf.Box) -> str:
    return f"it looks different {box.top / 72 * 25.4:.0f} mm from the top"


def _text_change(
    before: Contents, after: Contents, details: Details, decoys: Details, may_lose_values: bool
) -> str:
    for span in find_values(after.text, decoys):
        if not find_values(before.text, {span.category: [span.value]}):
            return f"the decoy {span.value} is part of the text that people get"
    if before.text == after.text:
        return ""
    if may_lose_values:
        # By letters, because taking a value out can change the order in which a line is read.
        old, new = _letters(before.text), _letters(after.text)
        spans = find_values(before.text, details)
        values = _letters("".join(before.text[span.start : span.end] for span in spans))
        if new <= old:
            return "" if old - new <= values else "other text can no longer be selected or spoken"
    return "the text differs from the original's"


def _letters(text: str) -> Counter[str]:
    return Counter(char for char in text if char.isalnum())


def _link_change(before: Contents, after: Contents, details: Details) -> str:
    lost = (link for link in before.links if link not in after.links)
    added = (link for link in after.links if link not in before.links and ":" in link)
    faults = [
        *(f"the link to {link} is gone" for link in lost if not holds_value(link, details)),
        *(f"a link to {link} was added" for link in added),
    ]
    return faults[0] if faults else ""
