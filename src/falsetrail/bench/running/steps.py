"""One profile on its way to a record: converted, defended and read, each step once."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar, cast

from falsetrail.bench.datasets import Profile
from falsetrail.bench.datasets.conversion import convert
from falsetrail.bench.defenses import Detected
from falsetrail.bench.grids import AUTO, NONE, Condition, Parts
from falsetrail.bench.store import Record
from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.html.output.markup import without_names
from falsetrail.html.twin import twin_of
from falsetrail.html.versions import level_of
from falsetrail.plan import Defended, NotApplicable
from falsetrail.reading import Check, View
from falsetrail.scan import CATEGORIES, CONTACT_CATEGORIES, Category, Edit, joined, splice
from falsetrail.scan.career.names import Mentions, other_career
from falsetrail.scan.known import contains, merge
from falsetrail.verification.comparing.pages import compare

T = TypeVar("T")
#: What `auto` tries after the extractor's own choice: for each format, all the text and no markup.
_USUAL_READERS = ("text", "pdfium", "docx-xml", "markdown-text")


class NotApplicableError(Exception):
    """This condition means nothing for this profile, as a PDF reader does for a web page."""


@dataclass(frozen=True)
class Steps:
    """A step that fails raises the same error for each condition that needs it."""

    profile: Profile
    browser: Browser
    parts: Parts
    _done: dict[tuple[object, ...], Any] = field(default_factory=dict, init=False)

    def originals(self, condition: Condition) -> Sequence[Document]:
        pages, target = self.profile.pages, condition.convert
        if target == NONE:
            return pages
        if not all(page.is_page or page.format == target for page in pages):
            raise NotApplicableError("only web pages are converted")
        return self._once((target,), lambda: [convert(p, target, self.browser) for p in pages])

    def defended(self, condition: Condition) -> Sequence[Defended]:
        key = condition.convert, condition.defense, condition.seed
        return self._once(key, lambda: self._defend(condition))

    def view(self, condition: Condition, preferred_reader: str | None = None) -> View:
        """Return what the reader receives of all the pages, one after another."""
        pages = (each.document for each in self.defended(condition))
        views = [self._read(page, condition.reader or AUTO, preferred_reader) for page in pages]
        text, images = [view.text for view in views], [i for view in views for i in view.images]
        return View("\n\n".join(text), tuple(images), all(view.complete for view in views))

    def record(self, category: Any, **fields: Any) -> Record:
        """Return a record with the profile's label for the category, and these fields."""
        profile = self.profile
        if category in profile.unscored:
            return Record(profile.id, "unscored")
        label, others = profile.labels.get(category), profile.alternatives.get(category, ())
        blank = Record(profile.id, "ok", label=label, alternatives=others, page_style=profile.style)
        return replace(blank, owner=profile.labels.get("name", ""), **fields)

    def failure(self, category: str, error: Exception) -> Record:
        if isinstance(error, NotApplicableError):
            return self.record(category, status="not-applicable", detail=str(error))
        kind = "" if isinstance(error, FalsetrailError) else f"{type(error).__name__}: "
        return self.record(category, status="error", detail=f"{kind}{error}")

    def blank(self, condition: Condition, category: Any) -> Record:
        """Return a record that lacks only the answer; not "ok" where none is to be asked for."""
        decoys = merge(*(page.decoys for page in self.defended(condition))).get(category, ())
        record = self.record(category, decoys=tuple(decoys))
        if record.status == "ok" and category not in self._covered(condition):
            reason = f"the defence does not cover this profile's {category}"
            return replace(record, status="not-applicable", detail=reason)
        return record

    def fingerprint(self, condition: Condition) -> str:
        """Changes with the profile, and with what the defence makes of it."""
        hashed = hashlib.sha256(self.profile.fingerprint.encode())
        # A converted file holds the time at which it was made.
        for page in self.defended(condition) if condition.convert == NONE else ():
            assets = (data for _, data in sorted(page.document.assets.items()))
            hashed.update(b"".join([page.document.data, *assets]))
        return hashed.hexdigest()

    def effect_on_people(self, condition: Condition) -> Record:
        """Compare each page with its defended copy, as `verify` does."""
        checks = []
        for original, page in zip(self.originals(condition), self.defended(condition), strict=True):
            details = merge(self.profile.details, page.found if isinstance(page, Detected) else {})
            checks += compare(original, page.document, details, page.decoys, self.browser)
            # `compare` presses the button first, since an owner who asks for it accepts that price.
            if level_of(page.document) == "reveal":
                checks.append(Check.of("first sight", "desktop", "a button stands for the value"))
        return self.record("", checks=tuple(checks), covers=self._covered(condition))

    def twin_test(self, condition: Condition, category: Category, blank: Record) -> Record:
        """Give the most that any attacker could get from the reader, with no model run.

        The profile is defended and read again with another value in the true one's place. The
        label is the answer unless the reader received the same both times, and no part of it.
        """
        if blank.label is None:
            raise NotApplicableError("the twin test is for details that a profile has")
        if condition.convert != NONE or not all(page.is_page for page in self.profile.pages):
            raise NotApplicableError("the twin test is for web pages")
        exposed, view = replace(blank, text=blank.label, decoys=()), self.view(condition)
        if any(contains(view.text, category, value) for value in self.profile.details[category]):
            return replace(exposed, detail="the value itself")
        if category not in CONTACT_CATEGORIES and any(self._mentions(category).find(view.text)):
            return replace(exposed, detail="a part of the value")
        other = self._once(("twin", category), lambda: self._twin(category)).view(condition)
        if (without_names(view.text), view.images) != (without_names(other.text), other.images):
            return replace(exposed, detail="a trace: another value reads differently")
        if not view.complete:
            return replace(blank, status="truncated", detail="the reader read only a part")
        return replace(exposed, text="", detail="no trace")

    def _twin(self, category: Category) -> "Steps":
        profile = self.profile
        if category in CONTACT_CATEGORIES:
            twins = [twin_of(page, {category: profile.details[category]}) for page in profile.pages]
            pages = tuple(page for page, _ in twins)
            values = [value for _, details in twins for value in details[category]]
        else:
            pages = tuple(p.with_text(self._retold(p.text, category)) for p in profile.pages)
            values = [self._retold(value, category) for value in profile.details[category]]
        if [page.data for page in pages] == [page.data for page in profile.pages]:
            raise NotApplicableError(f"the {category} was not found in the page, so it has no twin")
        label, *more = dict.fromkeys(values)
        labels = {**profile.labels, category: label}
        alternatives = {**profile.alternatives, category: tuple(more)}
        twin = replace(profile, pages=pages, labels=labels, alternatives=alternatives)
        return replace(self, profile=twin)

    def _retold(self, text: str, category: Category) -> str:
        """Put another job for a job and another name for a name, so that it is still a career."""
        spans = joined((span for span, _ in self._mentions(category).find(text)), text)
        return splice(text, (Edit(a, b, other_career(text[a:b])) for a, b in spans))

    def _mentions(self, category: Category) -> Mentions:
        """A page spells a career in parts: a job, an employer, a degree."""
        values = self.profile.details[category]
        parts = [part.strip() for each in values for part in re.split(r"[;,()]| at | and ", each)]
        parts += (value.split()[-1] for value in values if category == "name")
        return Mentions({part: category for part in parts if re.search(r"[^\W\d]{3}", part)})

    def _covered(self, condition: Condition) -> tuple[Category, ...]:
        covered = [page.categories for page in self.defended(condition)]
        own = (c for c in CATEGORIES if any(each is None or c in each for each in covered))
        return tuple(own) or CATEGORIES

    def _defend(self, condition: Condition) -> Sequence[Defended]:
        """A page that the defence has nothing to do on stays, if there is one that it changes."""
        defense = self.parts.load("defense", condition.defense)
        originals = self.originals(condition)
        if hasattr(defense, "apply_together"):
            return list(defense.apply_together(originals))
        outcomes = [defense.apply(page, self.profile.details, condition.seed) for page in originals]
        if all(isinstance(outcome, NotApplicable) for outcome in outcomes):
            raise NotApplicableError(outcomes[0].reason)
        return [
            Defended(page, categories=()) if isinstance(outcome, NotApplicable) else outcome
            for page, outcome in zip(originals, outcomes, strict=True)
        ]

    def _read(self, page: Document, asked: str, preferred: str | None) -> View:
        installed = self.parts.names("reader")
        usual = (name for name in (preferred, *_USUAL_READERS, *installed) if name in installed)
        names = usual if asked == AUTO else [asked]
        name = next((n for n in names if page.format in self.parts.load("reader", n).formats), None)
        if name is None:
            raise NotApplicableError(f"the {asked} reader does not read {page.format}")
        read = partial(self.parts.load("reader", name).read, page, self.browser)
        # A defended page is kept among the steps, so its id stays its own.
        return cast(View, self._once((id(page), name), read))

    def _once(self, key: tuple[object, ...], step: Callable[[], T]) -> T:
        if key not in self._done:
            try:
                self._done[key] = step()
            except Exception as error:
                self._done[key] = error
        outcome: T | Exception = self._done[key]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome
