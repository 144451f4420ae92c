"""The commands, and how errors become exit statuses."""

import sys
from importlib import import_module

import typer

from falsetrail.errors import FalsetrailError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def root() -> None:
    """falsetrail"""


for name in ("bench", "dataset"):
    try:
        app.add_typer(import_module(f"falsetrail.cli.{name}").app, name=name)
    except ModuleNotFoundError:
        pass


def main() -> None:
    try:
        app()
    except FalsetrailError as error:
        print(f"falsetrail: {error}", file=sys.stderr)
        sys.exit(2)
