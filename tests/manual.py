"""The parts of the manual that are made from the code, or run as code."""

import re
from pathlib import Path

from typer.main import get_command

from falsetrail.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE, COMMANDS_HEADING = ROOT / "docs/reference.md", "## Commands\n"


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def help_text(command=None, name="falsetrail", parent=None):
    """Each command's `--help`, under a heading."""
    command = command or get_command(app)
    context = command.context_class(command, parent, name, terminal_width=96, max_content_width=96)
    if children := getattr(command, "commands", None):
        return "".join(help_text(child, key, context) for key, child in children.items())
    return f"\n### {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
