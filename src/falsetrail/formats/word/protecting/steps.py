"""The steps of protecting a Word file, and what the owner is told."""

from collections.abc import Iterator

from falsetrail.details import Details
from falsetrail.details.surroundings import COMMAND
from falsetrail.document import Document
from falsetrail.editing.plan import Plan
from falsetrail.editing.result import Defended, Leftover
from falsetrail.editing.values import CV_NOTICE, leftovers
from falsetrail.errors import FalsetrailError
from falsetrail.formats.word.contents import drawn_text, stories
from falsetrail.formats.word.package import Package, W
from falsetrail.formats.word.protecting import runs, scrubbing

_HIDDEN_TEXT = (
    "In a Word file the decoys are hidden text. With Show/Hide (¶) on, or in a viewer that "
    "ignores the format, people see them mixed into the true details, and a screen reader then "
    "speaks them. Select-all and copy can carry them along, and find may miss the true details."
)
_LINK_REMOVED = "A link that held a contact detail was removed from the Word file; its text stays."
_NO_REVEAL = "A Word file has no reveal level, so it got the invisible one. OCR still reads it."
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".odttf")


def protect_word(document: Document, plan: Plan) -> Defended:
    package = Package(document)
    if any(name.startswith("_xmlsignatures/") for name in package.parts):
        raise FalsetrailError(
            f"{document.name}: the Word file is signed, and any change would break the signature. "
            "Protect an unsigned copy"
        )
    for root in stories(package):
        runs.remove_ours(root)
    unlinked = scrubbing.remove_links(package, plan.hide)
    scrubbing.clear_properties(package, plan.hide)
    woven, left = set(), list[Leftover]()
    for root in stories(package):
        left += (Leftover(document.name, c, v, COMMAND) for c, v, _ in runs.in_commands(root, plan))
        woven |= runs.weave_values(root, plan)
    if plan.prompt:
        runs.add_prompt(next(package.trees[package.main].iter(f"{W}body")), plan.prompt)
    notices = {
        CV_NOTICE: bool(woven or plan.prompt),
        _HIDDEN_TEXT: bool(woven or plan.prompt),
        _LINK_REMOVED: unlinked,
        _NO_REVEAL: plan.level == "reveal",
    }
    return Defended(
        document.with_data(package.save()),
        {key: decoys for key, decoys in plan.decoys.items() if plan.prompt or key in woven},
        tuple(dict.fromkeys([*left, *_left(document.name, package, plan.hide)])),
        tuple(notice for notice, applies in notices.items() if applies),
    )


def _left(file: str, package: Package, hide: Details) -> Iterator[Leftover]:
    for name, data in package.parts.items():
        if name in package.trees:
            drawn = "\n".join(drawn_text(package.trees[name]))
            yield from leftovers(file, drawn, hide, "a chart, a diagram, WordArt or an equation")
        elif not name.lower().endswith(_PICTURES):
            # Without the zeros, so that text in UTF-16 is found as well.
            text = data.replace(b"\0", b"").decode(errors="replace")
            yield from leftovers(file, text, hide, f"the embedded file {name}")
