"""What the checks and the readers found, in an owner's words and with the remedy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from falsetrail.finding import Finding
from falsetrail.reading.check import SOURCE, Check
from falsetrail.settings import Settings

PROTECT_AGAIN = "Protect the original again, as the last step before you deploy."
DELETE = "Only the copy has this file: delete it there, or put it in the original."
UNREACHABLE = (
    "falsetrail cannot edit the place that it comes from, such as a script that puts it together. "
    "Write it in the page's text instead."
)
_LOOK = "Open the copy and try it. Exclude the file in the settings, or keep that value public."
_SCRIPT = (
    "A script of the site probably reads a contact as the page loads. Let it read when someone "
    "acts, or keep that element public in the settings."
)
#: For each check, what its failure means, and what to do where protecting again would not help.
_FAILURES = {
    "unchanged": ("The copy differs from the original in more than its contacts.", PROTECT_AGAIN),
    "twin test": ("The page keeps a trace of a true value.", PROTECT_AGAIN),
    "picture": ("The copy looks different.", _LOOK),
    "speech": ("A screen reader says something else.", _LOOK),
    "copy": ("Copying gives other text.", _LOOK),
    "find": ("Find-in-page gives other results.", _LOOK),
    "links": ("A link no longer leads where it did.", _LOOK),
    "tab order": ("The Tab key stops at other places.", _LOOK),
    "reader view": ("Reader view shows a false contact.", "Protect with --no-prompt."),
    "console": ("The browser reports a new error.", _LOOK),
    "restored": ("After a visitor's first action, the page is not the original.", _SCRIPT),
    "controls": ("A button or a filter no longer works as it did.", _SCRIPT),
    "navigation": ("A page that is loaded in place shows other text.", _LOOK),
}
#: The checks that damage to a file's source may fail, and that have another remedy.
SYMPTOMS = frozenset(name for name, (_, remedy) in _FAILURES.items() if remedy != PROTECT_AGAIN)


def missing(file: str) -> Finding:
    return Finding("failure", "missing", "The file is missing from the copy.", PROTECT_AGAIN, file)


def changed(file: str) -> Finding:
    return Finding("failure", "unchanged", *_FAILURES["unchanged"], file)


def stale(file: str) -> Finding:
    text = "This compressed copy is not of the protected file, and hosts send it in its place."
    return Finding("failure", "stale", text, "Compress the site after protecting it.", file)


def private(file: str) -> Finding:
    text = "This file holds the true details, and would be published."
    return Finding("failure", "private", text, "Delete it from the copy.", file)


def added(file: str) -> Finding:
    return Finding("note", "added", "Only the copy has this file.", file=file)


def unchecked(file: str) -> Finding:
    text = "No check of what people get came to a result."
    return Finding("failure", "unchecked", text, "Open the copy and try it yourself.", file)


def from_checks(checks: Sequence[Check], file: str, line: int | None = None) -> Iterator[Finding]:
    """One for each kind of check that did not pass, with its conditions and its first reason."""
    for name, outcome in dict.fromkeys((c.name, c.outcome) for c in checks):
        same = [check for check in checks if (check.name, check.outcome) == (name, outcome)]
        conditions = ", ".join(check.condition for check in same if check.condition != SOURCE)
        detail, at = same[0].reason + f" ({conditions})" * bool(conditions), same[0].line or line
        if outcome == "failed":
            text, remedy = _FAILURES.get(name, (f"The check “{name}” failed.", _LOOK))
            yield Finding("failure", name, text, remedy, file, at, detail=detail)
        elif outcome == "unknown":
            text = f"The check “{name}” was inconclusive."
            yield Finding("unknown", name, text, file=file, line=same[0].line, detail=detail)


def with_acceptance(finding: Finding, settings: Settings) -> Finding:
    entries = (
        settings.acceptance(finding.file, key) for key in (finding.name, finding.value) if key
    )
    entry = next(filter(None, entries), None) if finding.weight != "note" else None
    return replace(finding, accepted=entry.why) if entry else finding
