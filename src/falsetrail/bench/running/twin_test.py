"""The `twin` extractor: the most that any attacker could get from a reader, with no model run.

The profile is defended and read twice, once with another value in the true one's place. If the
reader receives the same both times, nothing that it received can tell the value.
"""

from dataclasses import replace

from falsetrail.bench.datasets import Profile, is_web_page
from falsetrail.bench.grids.condition import NONE, Condition
from falsetrail.bench.running.profile_steps import NotApplicableError, ProfileSteps
from falsetrail.bench.store.records import Record
from falsetrail.details import CONTACT_CATEGORIES, Category, contains
from falsetrail.formats.html.twin import twin_of
from falsetrail.formats.html.v2.markup import without_names


class TwinTest:
    def __init__(self, steps: ProfileSteps) -> None:
        self._steps = steps
        self._twins: dict[Category, ProfileSteps] = {}

    def fill(self, blank: Record, condition: Condition, category: Category) -> Record:
        """The label is the answer wherever the reader received it, or any trace of it."""
        if blank.label is None or category not in CONTACT_CATEGORIES:
            raise NotApplicableError("the twin test is for contacts that a profile has")
        if condition.convert != NONE or not all(map(is_web_page, self._steps.profile.pages)):
            raise NotApplicableError("the twin test is for web pages")
        exposed = replace(blank, text=blank.label, decoys=())
        view = self._steps.view(condition, None)
        if any(contains(view.text, category, v) for v in self._steps.profile.details[category]):
            return replace(exposed, detail="the value itself")
        if category not in self._twins:
            self._twins[category] = self._steps.of(_twin(self._steps.profile, category))
        other = self._twins[category].view(condition, None)
        if (without_names(view.text), view.images) != (without_names(other.text), other.images):
            return replace(exposed, detail="a trace: another value reads differently")
        if not view.complete:
            return replace(blank, status="truncated", detail="the reader read only a part")
        return replace(exposed, text="", detail="no trace")


def _twin(profile: Profile, category: Category) -> Profile:
    twins = [twin_of(page, {category: profile.details[category]}) for page in profile.pages]
    first, *others = pages = [page for page, _ in twins]
    if [page.data for page in pages] == [page.data for page in profile.pages]:
        raise NotApplicableError(f"the {category} was not found in the page, so it has no twin")
    label, *more = dict.fromkeys(value for _, values in twins for value in values[category])
    return replace(
        profile,
        document=first,
        other_pages=tuple(others),
        labels={**profile.labels, category: label},
        alternatives={**profile.alternatives, category: tuple(more)},
    )
