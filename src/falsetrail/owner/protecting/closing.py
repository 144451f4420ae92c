"""Account for every file of the copy, once all that changes files has run."""

import filecmp
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from falsetrail.details.locating import values_of
from falsetrail.editing.result import Leftover
from falsetrail.formats.opening import is_our_file
from falsetrail.owner.protecting.batches import Outcome
from falsetrail.owner.results import ProtectedDocument
from falsetrail.site.account import Account, FileAccount
from falsetrail.site.compressed import is_true_copy
from falsetrail.site.contacts import KnownDetails, readable_names
from falsetrail.site.files import Site
from falsetrail.site.inspecting import Inspector


def close_account(site: Site, stage: Path, known: KnownDetails, total: Outcome) -> Account:
    """Also gives `total.documents` the values that are left, less those that are accepted."""
    inspector = Inspector(known)
    for name in (name for name in total.others if not is_true_copy(stage, name)):
        total.ledger.note(name, inspector.file(stage, name), known)
    for name in readable_names(site, known.settings):
        total.ledger.left += inspector.name(name)
    left: dict[str, list[Leftover]] = {}
    for each in dict.fromkeys(
        [*(left for d in total.documents for left in d.left), *total.ledger.left]
    ):
        left.setdefault(each.file, []).append(each)
    files = list(_files(site, stage, total, left))
    unaccepted = {name: tuple(_unaccepted(each, known, total)) for name, each in left.items()}
    total.documents = [replace(d, left=unaccepted.pop(d.path, ())) for d in total.documents]
    total.documents += (
        ProtectedDocument(name, values_of((each.category, each.value) for each in rest), {}, rest)
        for name, rest in unaccepted.items()
        if rest
    )
    return total.ledger.account(known, files)


def _unaccepted(left: list[Leftover], known: KnownDetails, total: Outcome) -> Iterator[Leftover]:
    accepted = known.settings.acceptance
    for each in left:
        if accepted(each.file, each.value) or accepted(each.file, each.finding().name):
            total.ledger.findings.append(each.finding())
        else:
            yield each


def _files(
    site: Site, stage: Path, total: Outcome, left: dict[str, list[Leftover]]
) -> Iterator[FileAccount]:
    ledger = total.ledger
    for name in (name for name in site.names if not is_our_file(name)):
        if name in left:
            yield FileAccount(name, "left", f"in {left[name][0].place}")
        elif name in ledger.staying:
            yield FileAccount(name, "left", ledger.staying[name])
        elif name in ledger.unread:
            yield FileAccount(name, "unread", ledger.unread[name])
        else:
            is_same = filecmp.cmp(site.root / name, stage / name, shallow=False)
            yield FileAccount(name, "clean" if is_same else "changed")
