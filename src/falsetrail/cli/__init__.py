"""The command line. Each command imports its work only when it runs, so `--help` is instant."""

import io
import sys
import warnings
from typing import Annotated

import typer

from falsetrail.cli import bench, owner
from falsetrail.errors import FalsetrailError, install_hint
from falsetrail.report import tell

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    # Plain help and tracebacks: Rich takes longer to import than all the rest.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (owner.demo, owner.audit, owner.protect, owner.verify, owner.serve):
    app.command()(command)
app.add_typer(bench.app, name="bench")
app.add_typer(bench.dataset_app, name="dataset")


def _print_version(wanted: bool) -> None:
    if wanted:
        from falsetrail.version import current_version

        print(f"falsetrail {current_version()}")
        raise typer.Exit


@app.callback()
def falsetrail(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Keep LLM scrapers from the details on your pages, and measure how well that works."""


def main() -> None:
    """Run a command. An error becomes one message and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        # A legacy console or pipe cannot encode every name.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if not sys.warnoptions:
        warnings.simplefilter("ignore")  # Our dependencies' warnings are nothing a user can act on.
    try:
        app()
    except (FalsetrailError, OSError) as error:
        tell(f"falsetrail: {error}")
        sys.exit(2)
    except ModuleNotFoundError as error:  # As in the install with no browser.
        tell(f"falsetrail: {error.name} is not installed. {install_hint()}")
        sys.exit(2)
