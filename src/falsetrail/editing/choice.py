"""The values chosen for one document, with the owner's rules on where they are protected."""

from collections.abc import Iterable
from dataclasses import dataclass

from falsetrail.details import Category, Details, Sought
from falsetrail.settings import Public


@dataclass(frozen=True)
class Rules:
    #: The values that the owner named, which are sure even in a command. None stands for all.
    given: frozenset[str] | None = None
    #: The entries of the settings that keep values public in some elements of this document.
    public: tuple[Public, ...] = ()

    def is_given(self, value: str) -> bool:
        return self.given is None or value in self.given


class Chosen(Sought):
    """It is passed wherever details are, so that the rules reach each format's protection."""

    rules = Rules()

    @classmethod
    def of(cls, details: Details, rules: Rules) -> "Chosen":
        chosen = cls(details)
        chosen.rules = rules
        return chosen


def rules_of(details: Details) -> Rules:
    return details.rules if isinstance(details, Chosen) else Rules()


def narrowed(details: Details, categories: Iterable[Category]) -> Details:
    """The values of these categories, under the same rules."""
    values = {category: details[category] for category in categories if details.get(category)}
    if isinstance(details, Sought) and len(values) == len(details):
        return details
    return Chosen.of(values, rules_of(details))
