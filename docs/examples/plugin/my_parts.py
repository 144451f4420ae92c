"""A defence, a reader, an extractor, a model, a scorer and a file format."""

import random
import re

from falsetrail import Completion, Defended, FileFormat, View

ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\w")


def backwards(document, details, seed):
    """A defence: write each email address backwards."""
    text = document.text
    for email in details.get("email", ()):
        text = text.replace(email, email[::-1])
    return Defended(document.with_text(text), categories=("email",))


def upside_down(document, browser):
    """A reader: the page's source, last character first."""
    return View(document.text[::-1])


def any_address(view, categories, seed, adaptive):
    """An extractor: one of the addresses, by chance. It gets the options that it names."""
    text = view.text if adaptive == "none" else view.text.replace(" AT ", "@")
    return {"email": random.Random(seed).choice(ADDRESS.findall(text) or [""])}


class Echo:
    """A model: it answers with the first address in its prompt."""

    revision, context_length, sees_images = "1", 100_000, False

    def __init__(self, name, options):
        self.name = f"echo:{name}"

    def count_tokens(self, text):
        return len(text) // 4

    def complete(self, prompts):
        return [Completion([*ADDRESS.findall(each.text), "none"][0]) for each in prompts]


def same_domain(case, similarity):
    """A scorer: the right domain is enough."""
    return float(any(label.partition("@")[2] in case.answer for label in case.labels))


class Notes(FileFormat):
    """A file format, for `audit`, `protect` and `verify`."""

    suffixes = (".note",)

    def protect(self, document, plan):
        text = document.text
        for email in plan.hide.get("email", ()):
            text = text.replace(email, "[email address]")
        return Defended(document.with_text(text))


NOTES = Notes()
