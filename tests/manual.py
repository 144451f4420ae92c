"""The parts of the manual that are made from the code, or run as code."""

import html
import re
from collections import defaultdict
from pathlib import Path

from typer.main import get_command

from falsetrail import catalogue
from falsetrail.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE, COMMANDS_HEADING = ROOT / "docs/reference.md", "## Commands\n"
FINDINGS = ROOT / "docs/findings.md"
_FINDINGS_INTRODUCTION = """# Findings

Every message about a site, with its remedy in italics. `--json` and
[`[[accept]]`](owners.md#settings) go by its name. `scripts/docs.py` writes this page from
[the catalogue](../src/falsetrail/catalogue.py).
"""
_WEIGHTS = {
    "failure": "Failures: do not deploy",
    "unknown": "Checks that came to no result",
    "warning": "Warnings: worth a look",
    "limit": "Limits: a scraper gets a contact, by design",
    "note": "Notes, which change no verdict",
}
_EXAMPLE_WORDS = {
    "label": "email address",
    "category": "email",
    "check": "NAME",
    "remedy": "It depends on [the place](#where-a-contact-is-left).",
    "notice": "What an option costs, or what was left out.",
}


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def findings_text():
    """The page that lists the catalogue."""
    every = [*vars(catalogue).values(), *catalogue.SYMPTOMS.values()]
    kinds = dict.fromkeys(each for each in every if isinstance(each, catalogue.Kind))
    parts = [_FINDINGS_INTRODUCTION]
    for weight, heading in _WEIGHTS.items():
        own = sorted(each for each in kinds if each.weight == weight)
        said = [(f"`{each.name}`: {each.text}", each.remedy) for each in own]
        parts.append(f"## {heading}\n\n{_by_remedy(said, ' ')}")
    places = _by_remedy(catalogue.REMEDY_BY_PLACE.items(), "; ")
    return "\n".join([*parts, f"## Where a contact is left\n\n{places}"])


def _by_remedy(pairs, between):
    """A list in which each remedy stands once, after all that it is for."""
    shared = defaultdict(list)
    for text, remedy in pairs:
        shared[remedy or text].append((text, remedy))
    items = (
        between.join(text for text, _ in same) + f" *{same[0][1]}*" * bool(same[0][1])
        for same in shared.values()
    )
    filled = (each.format_map(defaultdict(lambda: "…", _EXAMPLE_WORDS)) for each in items)
    return "".join(f"- {html.escape(each, quote=False)}\n" for each in filled)


def help_text(command=None, name="falsetrail", parent=None, told=None):
    """Each command's usage and options. An option is explained only where it first stands."""
    command, told = command or get_command(app), set() if told is None else told
    context = command.context_class(command, parent, name)
    if children := getattr(command, "commands", None):
        return "".join(help_text(child, key, context, told) for key, child in children.items())
    options = [each for each in command.params if each.param_type_name == "option"]
    records = [each.get_help_record(context) for each in options]
    lines = [f"{flags}: {text}\n" for flags, text in records if (flags, text) not in told]
    lines = [re.sub(r" +\[default: ([^];]*).*?]", r" (\1)", each) for each in lines]
    again = [f"`{flags.split()[0].strip(',')}`" for flags, text in records if (flags, text) in told]
    told.update(records)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
    about = " ".join(command.help.split()) + f" As above: {', '.join(again)}." * bool(again)
    return f"\n### `{usage}`\n\n{about}\n" + f"\n```text\n{''.join(lines)}```\n" * bool(lines)
