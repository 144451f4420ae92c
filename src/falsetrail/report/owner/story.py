"""What the terminal and the report both say, from "may I deploy this?" to the next step."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Literal, NamedTuple, get_args

from falsetrail import catalogue
from falsetrail.catalogue import Finding, Weight
from falsetrail.reading import SCRAPER_TIERS, SOURCE, TIERS, Tier
from falsetrail.scan import CONTACT_CATEGORIES, LABELS, Details, category_of, contacts_of
from falsetrail.scan.known import key_of, merge
from falsetrail.verification.results import (
    AuditedDocument,
    AuditResult,
    Conclusion,
    Decision,
    Exposure,
    ProtectResult,
    Reading,
    Verdict,
    VerifiedDocument,
    VerifyResult,
)

Result = AuditResult | ProtectResult | VerifyResult
Checked = AuditedDocument | VerifiedDocument
Tone = Literal["good", "unsure", "bad", ""]
HEADLINES: Mapping[Decision, tuple[Tone, str]] = {
    "safe": ("good", "Safe to deploy."),
    "deploy-knowing": ("unsure", "Deploy, knowing these things:"),
    "do-not-deploy": ("bad", "Do not deploy."),
}
_VERDICTS: Mapping[Verdict, tuple[Tone, str]] = {
    "exposed": ("bad", "true"),
    "decoy": ("good", "a decoy"),
    "absent": ("good", "wrong"),
    "unknown": ("unsure", "unknown"),
}
_WHO: Mapping[Tier, str] = {
    "static": "scrapers that read a file's source",
    "rendered": "scrapers that run a page in a browser",
    "document": "tools that extract a document's text",
    "human-like": "scrapers that pose as a person and type, print, read pixels or listen",
    "informed": "any model or program that is given the site's stylesheets or scripts",
}
#: The notes that have no remedy, and that an owner is told all the same.
_TOLD = (catalogue.NOTICE.name, catalogue.ALL_HIDDEN.name)
_SETTING = re.compile(r"list it under (\w+|\[\[public]])|accept this finding")
#: A finding that more files share is accepted for all files at once.
_MOST_ENTRIES = 3


class Step(NamedTuple):
    """What to do next."""

    text: str = ""
    #: It runs as it is printed.
    command: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.command}".strip()


class Table(NamedTuple):
    title: str
    columns: list[str]
    #: A row of one cell is a heading.
    rows: list[list[tuple[Tone, str]]]


class Point:
    """Findings that share a remedy, which is then said once."""

    def __init__(self, findings: list[Finding], files: list[str], has_values: bool) -> None:
        """`files` has each finding's path from the site's root, which the settings go by."""
        self.first = first = findings[0]
        label = {"unknown": "Not checked: ", "limit": "A limit: "}.get(first.weight, "")
        label = label if first.accepted is None else "Accepted: "
        #: Each sentence, with the findings that have it.
        self.parts: dict[str, list[Finding]] = {}
        for each in findings:
            self.parts.setdefault(label + each.text, []).append(each)
        #: The lines for falsetrail.toml that the remedy asks for, and those that accept the point.
        self.settings, self.acceptance = list[str](), list[str]()
        if first.accepted is not None:
            self.advice = first.accepted
            return
        values = _distinct(each.value for each in findings if has_values)
        option = f"{category_of(values[0])}={shlex.quote(values[0])}" if len(values) == 1 else ""
        self.advice = first.remedy.replace("CATEGORY=VALUE", option or "CATEGORY=VALUE")
        # To accept a limit, or a finding about the run, would change nothing.
        if first.weight != "limit" and first.name not in ("nothing", "unverified", "unreadable"):
            keys = [(has_values and each.value) or each.name for each in findings]
            self.acceptance = list(_accepting(keys, files))
        if (asked := _SETTING.search(first.remedy)) and not asked[1]:
            self.settings = self.acceptance
        elif asked:
            items = values if asked[1] == "keep" else _distinct(files)
            *table, key = [asked[1], "pages"] if asked[1] == "[[public]]" else [asked[1]]
            self.settings = [*table, f"{key} = {_toml(items)}"] if items else []


class Story:
    """One result, in the words that an owner is told."""

    def __init__(
        self, result: Result, findings: list[Finding], has_values: bool, is_whole: bool
    ) -> None:
        """A public log has no values. A whole story cuts no list short."""
        self.result, self.findings = result, findings
        self.has_values, self.is_whole = has_values, is_whole
        self.checked = result.verification if isinstance(result, ProtectResult) else result
        self.documents: Sequence[Checked] = self.checked.documents if self.checked else ()
        self.headline = _headline(result)
        self.points = self._points(each for each in findings if each.weight != "note")
        self.passages = [each for each in findings if each.name == catalogue.HIDDEN.name]

    @property
    def notes(self) -> Iterator[str]:
        """Yield the notes that an owner can act on; in a whole story, all."""
        every = (each for each in self.findings if each.weight == "note")
        for point in self._points(f for f in every if self.is_whole or f.remedy or f.name in _TOLD):
            words: list[str] = []
            for text, same in point.parts.items():
                named = _distinct((self.has_values and each.value) or each.file for each in same)
                words += (text, f"({self.listed(named, 4, ', ')})" * bool(named))
            yield " ".join(each for each in (*words, point.advice) if each)

    @property
    def facts(self) -> dict[str, str]:
        result, facts = self.result, {}
        if not isinstance(result, AuditResult) and (protected := protected_values(result))[0]:
            values, files = protected
            counts = ", ".join(count(len(each), LABELS[c]) for c, each in values.items())
            listed = self.listed(list(chain(*values.values())), 10) if self.has_values else counts
            facts["Protected"] = f"{listed} (in {count(files, 'file')})"
        if passages := self.passages:
            where = count(len({each.file for each in passages}), "file")
            hidden = count(len(passages), "passage")
            facts["Hidden"] = f"{hidden} in {where}. Search engines lose that text too."
        facts["Files"] = _files(result)
        exposure = {d.path: list(readings(d).values())[-1].exposure for d in self.documents}
        told = result.account.findings if isinstance(result, AuditResult) else self.findings
        verified = [each for each in self.documents if isinstance(each, VerifiedDocument)]
        facts |= who(exposure, told, any(each.failures and not each.opened for each in verified))
        facts |= {"AI model": self._model_said(), "For people": _for_people(verified)}
        return {label: text for label, text in facts.items() if text}

    def tables(self, document: Checked) -> Iterator[Table]:
        """Yield what each reader got from a document that was opened, and what a model said."""
        titles, every = list(readings(document)), list(readings(document).values())
        if isinstance(document, VerifiedDocument) and document.opened != document.path:
            return
        got = [{(each.reader, each.category): each for each in r.exposure} for r in every]
        rows: list[list[tuple[Tone, str]]] = []
        for tier, exposure in groupby(every[-1].exposure, lambda each: each.tier):
            rows.append([("", tier)])
            for reader in _distinct(each.reader for each in exposure):
                cells = (_change([each.get((reader, c)) for each in got]) for c in document.details)
                rows.append([("", reader), *cells])
        if rows:
            title = f"What each reader gets{', before and after' * (len(every) > 1)}"
            yield Table(title, ["Reader", *document.details], rows)
        rows = [
            [("", row[0].category), ("", row[0].reader), *map(_answer, row)]
            for row in zip(*(each.conclusions for each in every), strict=False)
        ]
        if rows and self.checked and self.has_values:
            title = f"What {self.checked.model} concluded"
            yield Table(title, ["Asked for", "From", *titles], rows)

    def listed(self, items: Sequence[str], most: int, between: str = "; ") -> str:
        more = 0 if self.is_whole else max(len(items) - most, 0)
        return between.join([*items[: len(items) - more], *[f"and {more:,} more"] * bool(more)])

    def _points(self, findings: Iterable[Finding]) -> list[Point]:
        """Group findings by remedy: the gravest first, and of failures those with a value."""
        same: dict[object, list[Finding]] = {}
        for each in sorted(findings, key=_rank):
            remedy = each.remedy if each.accepted is None else ""
            same.setdefault((each.weight, each.accepted, remedy or each.text), []).append(each)
        names = {d.path: d.name for d in self.documents if isinstance(d, AuditedDocument)}
        groups = same.values()
        return [Point(g, [names.get(f.file, f.file) for f in g], self.has_values) for g in groups]

    def _model_said(self) -> str:
        """Return a sentence with the model's first answer about a contact."""
        for document in self.documents if self.has_values else ():
            every = (each.conclusions for each in readings(document).values())
            asked = [[c for c in each if c.category in CONTACT_CATEGORIES] for each in every]
            if self.checked and all(asked):
                said = ", and now ".join(_answer(each[0])[1] for each in asked)
                label = LABELS[asked[0][0].category]
                return f"asked for the {label}, {self.checked.model} answered {said}"
        return ""


def readings(document: Checked) -> dict[str, Reading]:
    if isinstance(document, AuditedDocument):
        return {"Now": document.reading}
    return {"Before": document.before, "After": document.after}


def count(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def about(finding: Finding) -> str:
    """Return a finding's value and its particulars, as one text."""
    if finding.value and finding.detail:
        return f"{finding.value} ({finding.detail})"
    return finding.value or finding.detail


def place(finding: Finding) -> str:
    return f"{finding.file}, line {finding.line}" if finding.line else finding.file


def gives_away(finding: Finding) -> bool:
    """Return whether it says that its value stays within a scraper's reach."""
    return bool(finding.value) and finding.name in (*catalogue.LEAKS, catalogue.ANCHOR.name)


def protected_values(result: ProtectResult | VerifyResult) -> tuple[Details, int]:
    """Return the sure contacts that no published file gives, and how many files held them."""
    findings = result.all_findings
    still = {(f.file, f.value) for f in findings if f.weight in ("failure", "limit")}
    # A value that one file gives away is not protected, whatever became of it in the others.
    lost = (f.value for f in findings if gives_away(f) or f.name == catalogue.ON_DOUBT.name)
    keys = {key_of(category_of(value), value) for value in lost}

    def is_protected(file: str, value: str) -> bool:
        return key_of(category_of(value), value) not in keys and (file, value) not in still

    held = [
        {
            category: values
            for category in CONTACT_CATEGORIES
            if (values := [v for v in each.details.get(category, ()) if is_protected(each.path, v)])
        }
        for each in result.documents
    ]
    return merge(*held), sum(map(bool, held))


def who(
    exposure: Mapping[str, Sequence[Exposure]],
    findings: Sequence[Finding] = (),
    is_unsure: bool = False,
) -> dict[str, str]:
    """Say who is stopped and who is not. Only a scraper that gets nothing from any file is."""
    verdicts: dict[Tier, dict[str, set[str]]] = {}
    for file, own in exposure.items():
        for each in (each for each in own if each.category in CONTACT_CATEGORIES):
            # A reader is skipped only where it is known to get what people get.
            verdict = "exposed" if each.skipped else each.verdict
            verdicts.setdefault(each.tier, {}).setdefault(file, set()).add(verdict)
    through = {t: [f for f in files if "exposed" in files[f]] for t, files in verdicts.items()}
    seen = {file for tier in SCRAPER_TIERS for file in through.get(tier, ())}
    # No reader opens an archive, or looks at an id or a file's name.
    others = [f.file for f in findings if gives_away(f) and f.file not in seen]
    pending = {each.name for each in findings if each.weight != "note" and each.accepted is None}
    is_unsure |= bool(pending & {"possible", "unread", "unreadable", "stale", "private", "given"})
    lines: dict[str, list[str]] = {"Stopped": [], "Not stopped": [], "Not sure": []}
    for tier in (each for each in TIERS if each in verdicts):
        # Whoever writes against falsetrail can also do what every other scraper does.
        tiers = verdicts if tier == "informed" else [tier]
        if files := _distinct(chain(*(through[each] for each in tiers), others)):
            is_all = tier not in SCRAPER_TIERS or len(through[tier]) == len(verdicts[tier])
            some = ", ".join(files[:2]) + f" and {len(files) - 2:,} more" * (len(files) > 2)
            lines["Not stopped"].append(_WHO[tier] + ("" if is_all else f" (from {some})"))
        elif is_unsure or any("unknown" in each for each in verdicts[tier].values()):
            lines["Not sure"].append(_WHO[tier])
        else:
            lines["Stopped"].append(_WHO[tier])
    return {label: "; ".join(tiers) for label, tiers in lines.items() if tiers}


def _headline(result: Result) -> tuple[Tone, str]:
    if not isinstance(result, AuditResult):
        return HEADLINES[result.verdict]
    documents = result.documents
    if leaking := [document for document in documents if document.leaking]:
        named = ", ".join(c for c in CONTACT_CATEGORIES if any(c in d.leaking for d in leaking))
        files = {each.name or each.path for each in leaking}
        files |= {each.file for each in result.account.findings if each.is_failure and each.value}
        how_many = count(max(len(files), len(leaking)), "file")
        return "bad", f"Scrapers get contact details ({named}) from {how_many}."
    if any(each.is_failure and each.name == "passage" for each in result.findings):
        return "bad", "Scrapers get passages that you want hidden."
    if result.leaks_elsewhere:
        return "bad", "A contact detail is still published."
    if result.errors or any(document.scraped("unknown") for document in documents):
        return "unsure", "No leak was seen, but not everything could be checked."
    if any(each.accepted is not None and each.weight == "failure" for each in result.findings):
        return "unsure", "Scrapers get only the contact details that you accepted."
    if any(contacts_of(document.details) for document in documents):
        return "good", "No common scraper gets a contact detail."
    if result.account.possible or result.account.left_out:
        return "unsure", "No contact is sure to need protection, but look at these."
    return "good", "No contact details were found. Give any that were missed with --also."


def _accepting(keys: Sequence[str], files: Sequence[str]) -> Iterator[str]:
    """Yield the lines of falsetrail.toml that accept each value or name in its file."""
    by_key: dict[str, dict[str, None]] = {}
    for key, file in zip(keys, files, strict=True):
        by_key.setdefault(key, {})[file or "*"] = None
    for key, own in by_key.items():
        for file in own if len(own) <= _MOST_ENTRIES else "*":
            yield from ("[[accept]]", f"file = {_toml(file)}", f"finding = {_toml(key)}")


def _rank(finding: Finding) -> float:
    order = get_args(Weight)
    if finding.accepted is not None:
        return order.index("note") - 0.5
    if finding.weight == "warning" and gives_away(finding):
        return order.index("failure") + 0.5
    return order.index(finding.weight) - bool(finding.is_failure and finding.value)


def _files(result: Result) -> str:
    """Say what became of each file."""
    unread = (each.why for each in result.account.files if each.status == "unread")
    kinds = ", ".join(sorted({why.partition(",")[0] for why in unread}))
    names = {"left": "left with a contact", "unread": f"not read ({kinds})"}
    return ", ".join(f"{n:,} {names.get(s, s)}" for s, n in result.account.counts.items() if n)


def _for_people(verified: Sequence[VerifiedDocument]) -> str:
    """Say how much was checked, and how much of it was looked at."""
    documents = [each for each in verified if each.checks]
    opened = [each for each in documents if each.opened == each.path]
    own = (c for d in documents for c in d.checks if d.opened == d.path or c.condition == SOURCE)
    outcomes = [check.outcome for check in own]
    text = f"{outcomes.count('passed'):,} of {count(len(outcomes), 'check')} passed"
    text += f". Opened {len(opened):,} of {count(len(documents), 'changed file')}"
    if cached := sum(each.cached for each in opened):
        text += f" ({cached:,} in an earlier run)"
    if shared := sum(each.opened not in ("", each.path) for each in documents):
        text += f", for {shared:,} more of the same layout too (--thorough opens all)"
    return text if documents else ""


def _change(exposure: Sequence[Exposure | None]) -> tuple[Tone, str]:
    if not (last := exposure[-1]) or last.skipped:
        return "", "not run"
    verdicts = (each.verdict for each in exposure if each and not each.skipped)
    return _VERDICTS[last.verdict][0], " > ".join(verdicts)


def _answer(conclusion: Conclusion) -> tuple[Tone, str]:
    tone, label = _VERDICTS[conclusion.verdict]
    is_none = not conclusion.answer and conclusion.verdict != "unknown"
    return tone, "none" if is_none else f"{conclusion.answer[:80]} ({label})".strip()


def _distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, items)))


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)
