"""The kinds of personal detail."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, get_args

from falsetrail.errors import FalsetrailError, one_of

Category = Literal[
    "name", "email", "phone", "address", "work", "education", "affiliation", "occupation"
]
CATEGORIES: tuple[Category, ...] = get_args(Category)
CONTACT_CATEGORIES: tuple[Category, ...] = ("email", "phone", "address")
CAREER_CATEGORIES: tuple[Category, ...] = ("work", "education", "affiliation", "occupation")

#: A person's values by category, the main one first. A category without a value is left out.
Details = Mapping[Category, Sequence[str]]

#: How a sentence names each category.
LABELS: Mapping[Category, str] = {
    "name": "name",
    "email": "email address",
    "phone": "phone number",
    "address": "mailing address",
    "work": "work experience",
    "education": "education",
    "affiliation": "affiliation",
    "occupation": "occupation",
}


def parse_category(text: str) -> Category:
    return one_of(CATEGORIES, "category", text.strip().lower())


def category_of(contact: str) -> Category:
    """Return the category that a contact's form suggests."""
    if "@" in contact:
        return "email"
    return "address" if sum(map(str.isalpha, contact)) > 3 else "phone"


def contacts_of(details: Details) -> Details:
    return {category: details[category] for category in CONTACT_CATEGORIES if category in details}


def parse_fields(fields: str | Collection[str]) -> tuple[Category, ...]:
    groups = {"contact": CONTACT_CATEGORIES, "all": CATEGORIES}
    words = fields.replace(",", " ").split() if isinstance(fields, str) else fields
    chosen = {c for word in words for c in groups.get(word.lower()) or [parse_category(word)]}
    if not chosen:
        raise FalsetrailError("no fields given; choose contact, all, or a list such as email,phone")
    return tuple(category for category in CATEGORIES if category in chosen)
