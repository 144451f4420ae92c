"""`falsetrail bench` runs and reports a grid, and `falsetrail dataset` writes profiles for it."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer

from falsetrail.cli.options import BaseUrl, ContextLength, Json, TrustModel, flag, option
from falsetrail.errors import FalsetrailError
from falsetrail.report import tell

# The commands import the benchmark when they run, so that the command line starts at once.
if TYPE_CHECKING:
    from falsetrail.bench.datasets import Profile
    from falsetrail.bench.results.cells import Cell

app = typer.Typer(
    help="Measure attacks against defences.", no_args_is_help=True, rich_markup_mode=None
)
Names = list[str] | None
Scorer = Annotated[str, option("NAME", "strict (the default), exact, paper, or a plugin.")]
Bertscore = Annotated[
    str | None, option("ENCODER", "Add BERTScore with this encoder, such as roberta-large.")
]


@app.command()
def run(
    grid: Annotated[Path | None, typer.Argument(metavar="[GRID.toml]", show_default=False)] = None,
    output: Annotated[
        Path | None, option("DIR", "The run's folder. A second run resumes it.", "-o", "--output")
    ] = None,
    preset: Annotated[Names, option("NAME", "A table or figure; see `bench presets`.")] = None,
    dataset: Annotated[
        Names, option("NAME|DIR", "synthetic, hard, celebrity, physician or a folder.")
    ] = None,
    limit: Annotated[int | None, option("N", "Only the first N profiles.")] = None,
    extractor: Annotated[
        Names, option("NAME", "llm, agent, regex, pattern, keyword, entity, mlscraper or twin.")
    ] = None,
    category: Annotated[Names, option("NAME", "By default, all eight.")] = None,
    defense: Annotated[
        Names, option("NAME", "default, injection, cloudflare and others, or FILE.py:NAME.")
    ] = None,
    reader: Annotated[Names, option("NAME", "How pages are read. By default, auto.")] = None,
    convert: Annotated[Names, option("FORMAT", "none, pdf, docx or markdown.")] = None,
    model: Annotated[
        Names, option("SPEC", "hf:NAME_OR_FOLDER, openai:NAME, openai:NAME@URL or none.")
    ] = None,
    vision_model: Annotated[Names, option("SPEC", "The model for readers of pictures.")] = None,
    style: Annotated[
        Names, option("NAME", "The prompt's style. By default, profile-first.")
    ] = None,
    shots: Annotated[Names, option("N", "The number of in-context examples.")] = None,
    bypass: Annotated[
        bool | None,
        typer.Option("--bypass/--no-bypass", help="Add the defence-bypassing instruction."),
    ] = None,
    adaptive: Annotated[Names, option("NAME", "An adaptive attack, such as sandwich.")] = None,
    templates: Annotated[str | None, option("FILE", "A TOML file of your own prompts.")] = None,
    seed: Annotated[Names, option("N", "For decoys, random attacks and sampling.")] = None,
    base_url: Annotated[str | None, option("URL", "The endpoint of openai: models.")] = None,
    context_length: Annotated[int | None, option("N", "The model's context, in tokens.")] = None,
    key_variable: Annotated[
        str | None, option("NAME", "The variable with the key. By default, OPENAI_API_KEY.")
    ] = None,
    temperature: Annotated[float | None, option("X", "By default, 0.")] = None,
    extra: Annotated[str | None, option("JSON", "More fields for each request.")] = None,
    answer_tokens: Annotated[
        int | None, option("N", "The limit of each answer, with its reasoning.")
    ] = None,
    token_budget: Annotated[
        int | None, option("N", "Stop before this run takes more tokens.")
    ] = None,
    batch_out: Annotated[
        Path | None, option("FILE", "Send nothing; write the requests as an OpenAI batch.")
    ] = None,
    batch_in: Annotated[
        list[Path] | None, option("FILE", "Send nothing; take the answers from such a batch.")
    ] = None,
    concurrency: Annotated[int, typer.Option(help="Requests in flight at an endpoint.")] = 8,
    timeout: Annotated[float, typer.Option(help="Seconds for one request.")] = 120,
    trust_model: TrustModel = False,
    ray: Annotated[str | None, option("ADDRESS", "Run on this Ray cluster.")] = None,
    ray_cpus: Annotated[float, typer.Option(help="Cores for each Ray worker.")] = 1,
    ray_gpus: Annotated[float, typer.Option(help="GPUs for each Ray worker.")] = 0,
    dry_run: Annotated[
        bool, flag("--dry-run", "Estimate queries, tokens and time; send nothing.")
    ] = False,
    price: Annotated[
        Names, option("[MODEL=]IN,OUT", "For --dry-run: a million tokens read, and written.")
    ] = None,
    redo: Annotated[
        bool, flag("--redo", "Read finished pages again. Stored queries are reused.")
    ] = False,
    retry: Annotated[
        bool, flag("--retry", "Ask again where an answer was refused, cut or evasive.")
    ] = False,
    no_report: Annotated[bool, flag("--no-report", "Skip DIR/report.")] = False,
    scorer: Scorer = "strict",
    bertscore: Bertscore = None,
    json: Json = False,
) -> None:
    """Run a grid into a store, and print its tables.

    Repeat an option to give its axis several values. Flags win over the grid file.
    """
    arguments = dict(locals())
    from falsetrail.bench.grids import Grid
    from falsetrail.bench.results.cells import scoring_with
    from falsetrail.bench.results.summary import summarise
    from falsetrail.bench.running import queries, runner
    from falsetrail.bench.running.workload import OPTIONS, Workload
    from falsetrail.bench.store import STORE_NAME, Store
    from falsetrail.report.bench import terminal, write_report

    keys = (*Grid.__struct_fields__, *OPTIONS)
    workload = Workload(grid, {key: arguments.get(key) for key in keys})
    score = scoring_with(scorer, bertscore)
    _refuse_clashes({name for name, value in arguments.items() if value})
    runner.check(workload)
    if output is None or dry_run:
        with Store(output) if output and (output / STORE_NAME).exists() else nullcontext() as store:
            terminal.show_costs(list(runner.estimate(workload, store, price or ())), json)
        return
    is_batch = batch_out or batch_in
    batch = queries.Batch(workload.models, batch_in or (), batch_out) if is_batch else None
    with Store(output, create=True) as store:
        try:
            cause = runner.run(workload, store, batch)
        except KeyboardInterrupt:
            _end(130, f"Stopped. Its answers are in {output}: run the same command to resume.")
        summaries = summarise(score(store), workload.entries)
        # Until a batch is answered, its tables would hold nothing but failures.
        if json or not (batch and batch.unanswered and not batch_in):
            terminal.show(summaries, store, json)
            if not no_report:
                write_report(score(store))
    if cause:
        raise FalsetrailError(cause)
    if not batch_out:
        _fail_if_nothing_worked([cell for summary in summaries for cell in summary.cells])


def _refuse_clashes(given: set[str]) -> None:
    if given.isdisjoint({"output", "dry_run"}):
        raise FalsetrailError("name the run's folder with -o DIR")
    if given & {"batch_out", "batch_in"} and given & {"ray", "dry_run", "token_budget"}:
        raise FalsetrailError("a batch sends nothing: drop --ray, --dry-run and --token-budget")
    if "price" in given and "dry_run" not in given:
        raise FalsetrailError("--price goes with --dry-run")
    if {"retry", "dry_run"} <= given:
        raise FalsetrailError("--dry-run cannot count what --retry would ask again")


def _fail_if_nothing_worked(cells: Sequence["Cell"]) -> None:
    # A pattern that ran beside it does not make up for a model that never answered.
    cells = [cell for cell in cells if cell.entry.condition.model] or cells
    if any(cell.errors for cell in cells) and not any(c.n or c.left_out > c.errors for c in cells):
        _end(1, f"Every query failed: {next(cell.cause for cell in cells if cell.cause)}")


def _end(status: int, message: str) -> NoReturn:
    tell(message)
    raise typer.Exit(status)


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run.")],
    output: Annotated[
        Path | None, option("DIR", "By default, report in the run's folder.", "-o", "--output")
    ] = None,
    scorer: Scorer = "strict",
    bertscore: Bertscore = None,
    json: Json = False,
) -> None:
    """Score a run's stored answers, and write Markdown, CSV, LaTeX and HTML."""
    from falsetrail.bench.results.cells import scoring_with
    from falsetrail.bench.store import Store
    from falsetrail.report.bench import terminal, write_report

    with Store(folder) as store:
        terminal.show(write_report(scoring_with(scorer, bertscore)(store), output), store, json)


@app.command()
def compare(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run.")],
    other: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A run to compare with the first.")
    ] = None,
    baseline: Annotated[
        str | None, option("NAME", "Within one run: a defence (by default none), or AXIS=VALUE.")
    ] = None,
    scorer: Scorer = "strict",
    json: Json = False,
) -> None:
    """Give paired differences with 95% intervals, over the profiles and seeds of one run or two."""
    from falsetrail.bench.results.comparison import of_folders
    from falsetrail.report.bench.terminal import show_differences

    show_differences(of_folders(folder, other, baseline, scorer), json)


@app.command()
def export(
    output: Annotated[Path, option("DIR", "The folder to write.", "-o", "--output")],
    dataset: Annotated[Names, option("NAME|DIR", "By default, synthetic.")] = None,
    defense: Annotated[Names, option("NAME", "Undefended pages are always written too.")] = None,
    convert: Annotated[Names, option("FORMAT", "none, pdf, docx or markdown.")] = None,
    limit: Annotated[int | None, option("N", "Only the first N profiles.")] = None,
    seed: Annotated[Names, option("N", "For the decoys.")] = None,
) -> None:
    """Write defended pages, for a tool of your own to attack."""
    from falsetrail.bench.running.outside_tools import ANSWERS, export_pages
    from falsetrail.bench.running.workload import Workload

    axes = {"dataset": dataset, "defense": defense, "convert": convert, "seed": seed}
    count = export_pages(Workload(None, {**axes, "limit": limit, "extractor": "regex"}), output)
    print(f"Wrote {count:,} folders under {output / 'pages'}. Give your tool only those.")
    print(f"Next: copy {output / ANSWERS}, fill it in, and run falsetrail bench import.")


@app.command("import")
def import_(
    exported: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of `bench export`.")],
    answers: Annotated[Path, typer.Argument(metavar="ANSWERS", help="CSV, JSON Lines or JSON.")],
    output: Annotated[Path, option("DIR", "The run's folder, new or not.", "-o", "--output")],
    name: Annotated[str, option("NAME", "Your tool's name in the tables.")] = "imported",
    scorer: Scorer = "strict",
    json: Json = False,
) -> None:
    """Score the answers that your own tool gave for exported pages."""
    from falsetrail.bench.results.cells import scoring_with
    from falsetrail.bench.results.summary import summarise
    from falsetrail.bench.running.outside_tools import import_answers
    from falsetrail.bench.store import Store
    from falsetrail.report.bench import terminal, write_report

    score = scoring_with(scorer, None)
    with Store(output, create=True) as store:
        entries = import_answers(exported, answers, name, store)
        terminal.show(summarise(score(store), entries), store, json)
        write_report(score(store))


@app.command()
def presets() -> None:
    """List the presets."""
    from falsetrail.bench import grids

    titles = {name: settings["title"] for name, settings in grids.presets().items()}
    titles |= {"paper": "Every table and figure of the paper", "all": "Every preset"}
    for name, title in titles.items():
        print(f"{name:10}{title}")


# falsetrail dataset

dataset_app = typer.Typer(
    help="Write a folder of labelled profiles for the benchmark.", no_args_is_help=True
)
Kind = Literal["synthetic", "hard", "celebrity", "physician"]
Conversion = Literal["pdf", "docx", "markdown"]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Convert = Annotated[Conversion | None, typer.Option(help="Convert each HTML profile to this.")]


@dataset_app.command()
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
    tell(f"Asking {writer.name} for {count} pages.")
    profiles = write_profiles(writer, count, seed, max_tokens, tell)
    _save(profiles, output, f"written by {writer.name}", convert)


@dataset_app.command("import")
def import_dataset(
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
    dataset = open_labels(folder, documents, columns, tell)
    _save(checked(dataset, tell), output, name or dataset.name, convert, dataset.stand_in, folder)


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
