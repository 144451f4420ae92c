import re

import pytest

from falsetrail.bench.datasets.model_written import write_profiles
from falsetrail.bench.models import Completion
from falsetrail.errors import FalsetrailError


class Copyist:
    """Writes the facts of its prompt into a page, which `spoil` may then change."""

    def __init__(self, spoil=str, stop_reason="stop"):
        self.spoil, self.stop_reason = spoil, stop_reason

    def complete(self, prompts):
        facts = (prompt.text.split("\n\n")[0].replace("\n", "\n<p>") for prompt in prompts)
        pages = (f"Sure!\n```html\n<html><p>{each}\n</html>\n```\nEnjoy." for each in facts)
        return [Completion(self.spoil(page), self.stop_reason) for page in pages]


def test_a_faithful_page_is_kept_without_the_chatter():
    profiles = list(write_profiles(Copyist(), 10, seed=0, max_tokens=900, tell=print))
    assert [len(profile.labels) for profile in profiles] == [8] * 10
    assert len({profile.style for profile in profiles}) == 5
    assert all(re.fullmatch(r"(?s)<html>[^`]*</html>\n", p.document.text) for p in profiles)


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (Copyist(stop_reason="length"), "cut off"),
        (Copyist(stop_reason="refusal"), "refused"),
        (Copyist(lambda page: "I would rather not."), "no HTML page"),
        (Copyist(lambda page: page.replace("@", "@x")), "the page lacks the email"),
        (Copyist(lambda page: re.sub("<p>Education.*", "", page)), "the page lacks the education"),
        (
            Copyist(lambda page: page.replace("<html>", '<html><a href="mailto:me@site.test">')),
            "an email address that could be somebody's",
        ),
        (
            # A number in service nowhere, but outside the reserved hundred.
            Copyist(lambda page: page.replace("<html>", '<html><a href="tel:+12025550200">')),
            "a phone number that could be somebody's",
        ),
    ],
)
def test_a_page_is_dropped_with_its_reason(model, reason):
    told = []
    with pytest.raises(FalsetrailError, match="none of the 1 pages was usable"):
        list(write_profiles(model, 1, seed=0, max_tokens=900, tell=told.append))
    assert told == [f"written-000: dropped: {reason}"]
