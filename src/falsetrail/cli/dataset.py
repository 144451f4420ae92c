"""`falsetrail dataset`: write a folder of labelled profiles."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from falsetrail.cli.options import BaseUrl, ContextLength, TrustModel
from falsetrail.errors import FalsetrailError
from falsetrail.report import printable

if TYPE_CHECKING:
    from falsetrail.bench.datasets import Profile

app = typer.Typer(
    help="Write a folder of labelled profiles for the benchmark.", no_args_is_help=True
)
Kind = Literal["synthetic", "hard", "celebrity", "physician"]
Conversion = Literal["pdf", "docx", "markdown"]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Convert = Annotated[Conversion | None, typer.Option(help="Convert each HTML profile to this.")]


@app.command()
def generate(
    output: Output,
    kind: Annotated[
        Kind,
        typer.Argument(help="Homepages, crowded sites, or stand-ins for the paper's biographies."),
    ] = "synthetic",
    count: Annotated[
        int, typer.Option(min=1, help="Profiles to make, or to ask a model for.")
    ] = 100,
    seed: Annotated[int, typer.Option(help="0 gives the built-in dataset.")] = 0,
    convert: Convert = None,
    model: Annotated[
        str, typer.Option(help="Have hf:NAME_OR_FOLDER or openai:NAME write the pages.")
    ] = "none",
    base_url: BaseUrl = None,
    context_length: ContextLength = None,
    max_tokens: Annotated[
        int, typer.Option(min=1, help="The longest page a model may write.")
    ] = 1500,
    trust_model: TrustModel = False,
) -> None:
    """Invent profiles, from templates or with a model."""
    from falsetrail.bench.datasets import built_in
    from falsetrail.bench.datasets.model_written import write_profiles
    from falsetrail.bench.models import load_model

    if model == "none":
        dataset, name = built_in(kind, count, seed), f"{kind}-seed-{seed}" if seed else kind
        _save(dataset, output, name, convert, dataset.stand_in)
        return
    if kind != "synthetic":
        raise FalsetrailError(f"a model writes only synthetic profiles, not {kind} ones")
    writer = load_model(
        model, base_url=base_url, context_length=context_length, trust_model=trust_model
    )
    _say(f"Asking {writer.name} for {count} pages.")
    profiles = write_profiles(writer, count, seed, max_tokens, _say)
    _save(profiles, output, f"written by {writer.name}", convert)


@app.command("import")
def import_(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE", help="A dataset's folder, or labels as CSV, JSON Lines or JSON."
        ),
    ],
    output: Output,
    name: Annotated[str | None, typer.Option(help="Its name in tables.")] = None,
    convert: Convert = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=COLUMN", help="The column of the document, id or a category."),
    ] = None,
    documents: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, the folder of the labels.")
    ] = None,
) -> None:
    """Check labelled profiles, and copy them into falsetrail's layout."""
    from falsetrail.bench.datasets import checked, open_labels

    columns: dict[str, list[str]] = {}
    for pair in column or ():
        field, equals, heading = pair.partition("=")
        if not equals:
            raise FalsetrailError(f"--column {pair}: write it as FIELD=COLUMN")
        columns.setdefault(field, []).append(heading)
    dataset = open_labels(folder, documents, columns, _say)
    _save(checked(dataset, _say), output, name or dataset.name, convert, dataset.stand_in, folder)


def _save(
    profiles: Iterable["Profile"],
    output: Path,
    name: str,
    format: Conversion | None,
    stand_in: bool = False,
    source: Path | None = None,
) -> None:
    from falsetrail.bench.datasets import conversion, folders
    from falsetrail.browser import Browser

    def converted(profile: "Profile") -> "Profile":
        pages = (conversion.convert(page, format or page.format, browser) for page in profile.pages)
        return replace(profile, pages=tuple(pages))

    with Browser() as browser:
        name = f"{name} as {format}" if format else name
        folders.save_dataset(map(converted, profiles), output, name, stand_in, source)
    saved = folders.open_folder(output)
    count = f"{len(saved)} profile{'s' * (len(saved) != 1)}"
    typer.echo(f"Wrote {count} to {output}: {saved.title}, fingerprint {saved.fingerprint}")


def _say(progress: str) -> None:
    # A reason can quote an endpoint, whose text must not drive the terminal.
    typer.echo(printable(progress), err=True)
