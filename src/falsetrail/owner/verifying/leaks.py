"""Say which value scrapers still get from a file, from which line, and what would stop that."""

from collections.abc import Iterable, Iterator

from falsetrail.defenses.shield import Shield
from falsetrail.details import CONTACT_CATEGORIES, contacts_of
from falsetrail.editing.drawing import escape_limit
from falsetrail.editing.plan import Level
from falsetrail.editing.result import Defended
from falsetrail.finding import Finding
from falsetrail.formats.opening import format_of
from falsetrail.owner.verifying.findings import DELETE, PROTECT_AGAIN, UNREACHABLE
from falsetrail.owner.verifying.pairing import Pair
from falsetrail.owner.verifying.seen import Leak, Seen
from falsetrail.reading import SCRAPER_TIERS


def from_leaks(pair: Pair, seen: Seen) -> Iterator[Finding]:
    """`seen` may be of another file that is like this one."""
    lines = format_of(pair.original).lines(pair.protected, pair.promised)
    leaks = seen.leaks if seen.name == pair.name else _by_analogy(pair, seen, lines)
    return _explained(pair, leaks, lines, seen.level, is_direct=pair.has_trace or _is_file(seen))


def from_source(pair: Pair, level: Level) -> Iterator[Finding]:
    """For a file that was not opened: the values that its source spells."""
    kind, sought = format_of(pair.original), contacts_of(pair.promised)
    lines = kind.lines(pair.protected.with_text(kind.beyond_limits(pair.protected.text)), sought)
    leaks = (Leak(c, v, is_limit=False) for c in sought for v in sought[c] if v in lines)
    return _explained(pair, leaks, lines, level, is_direct=True)


def _explained(
    pair: Pair, leaks: Iterable[Leak], lines: dict[str, list[int]], level: Level, *, is_direct: bool
) -> Iterator[Finding]:
    again = Shield(level, prompt=False).apply(pair.original, pair.details, 0)
    kept = again.left if isinstance(again, Defended) else ()
    left = {each.value: each for each in reversed(kept)}
    for _, value, is_limit in leaks:
        text, line = "Scrapers still get a contact.", lines.get(value, [None])[0]
        if is_limit:
            yield escape_limit(pair.name, line, value)
        elif pair.original is pair.protected:
            yield Finding("failure", "added", text, DELETE, pair.name, line, value)
        elif value in left:
            yield left[value].finding()
        elif line or is_direct:
            yield Finding("failure", "unprotected", text, PROTECT_AGAIN, pair.name, line, value)
        else:
            yield Finding("failure", "leak", text, UNREACHABLE, pair.name, line, value)


def _is_file(seen: Seen) -> bool:
    """Whether no script can have had a part in what the readers got."""
    return all(each.tier != "rendered" for each in seen.after.exposure)


def _by_analogy(pair: Pair, seen: Seen, lines: dict[str, list[int]]) -> Iterator[Leak]:
    for category in dict.fromkeys(leak.category for leak in seen.leaks):
        is_limit = all(leak.is_limit for leak in seen.leaks if leak.category == category)
        values = pair.promised.get(category, ())
        for value in [each for each in values if each in lines] or values:
            yield Leak(category, value, is_limit)


def from_readers(file: str, seen: Seen, limit: str) -> Iterator[Finding]:
    """The readers that came to no result, and what the level says that it leaves to scrapers."""
    for each in {each.reader: each for each in seen.unread}.values():
        detail = f"{each.reader}: {each.reason}"
        if each.tier in SCRAPER_TIERS and each.reader in seen.stopped:
            text = "One of the scrapers could not be run, so what it gets is unknown."
            yield Finding(
                "failure", "reader", text, "Mend the cause, and verify again.", file, detail=detail
            )
        else:
            text = "It is not known what one of the readers gets."
            yield Finding("unknown", "reader", text, file=file, detail=detail)
    if any(each.verdict == "unknown" for each in seen.after.conclusions):
        yield Finding("unknown", "model", "The language model gave no answer.", file=file)
    exposed = (each for each in seen.after.exposure if each.verdict == "exposed")
    if limit and any(e.tier in SCRAPER_TIERS and e.category in CONTACT_CATEGORIES for e in exposed):
        yield Finding("limit", "level", limit, file=file)
