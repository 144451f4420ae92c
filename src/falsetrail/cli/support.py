"""What the owner's commands do before their work, and after it: the output and the next step."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

import typer
from msgspec import to_builtins
from rich.console import Console
from rich.text import Text

from falsetrail import catalogue
from falsetrail.bench.models import DEFAULT_MODEL, Model, load_model
from falsetrail.cli.options import Shared
from falsetrail.errors import FalsetrailError, UnavailableError, install_hint
from falsetrail.formats import all_formats, format_named_by, open_document
from falsetrail.report import printable, tell
from falsetrail.report.owner import page
from falsetrail.report.owner.json_output import as_json
from falsetrail.report.owner.story import Result, Step
from falsetrail.report.owner.terminal import Screen
from falsetrail.settings import Settings, settings_path
from falsetrail.site.deployed_page import is_url
from falsetrail.site.output import check_target, options_of
from falsetrail.verification.results import AuditResult, VerifyResult

#: The failures that a fresh copy would not have.
_CURED_BY_PROTECTING = ("unprotected", "unchanged", "twin test", "missing", "stale", "passage")
_FOR_A_URL = (
    Step("if the site is built from files, run falsetrail protect on them, and deploy that."),
    Step(
        "if a server such as WordPress or Django makes its pages, put falsetrail serve before it, "
        "or wrap it in falsetrail.wsgi or falsetrail.asgi: see docs/serving.md. If it is there "
        "already, its log says why a contact passed; JSON needs --json-path."
    ),
)


def parse_details(pairs: Sequence[str] | None) -> dict[str, list[str]]:
    details: dict[str, list[str]] = {}
    for pair in pairs or ():
        category, equals, value = pair.partition("=")
        if not equals:
            raise FalsetrailError(f"{pair}: write it as CATEGORY=VALUE")
        details.setdefault(category.strip().lower(), []).append(value)
    Settings().overridden(details=details)  # Refuses a bad one before a model is loaded.
    return details


def _model(shared: Shared) -> Model | None:
    """Load --model. Without it, load the local default, or say why that cannot run."""
    spec, base_url = shared.model, shared.base_url
    if base_url and not (spec or "").startswith("openai:"):
        raise FalsetrailError("--base-url goes with --model openai:NAME")
    if spec == "none":
        return None
    if spec is None and not (find_spec("torch") and find_spec("transformers")):
        tell(f"No language model is asked: the local extra is missing. {install_hint('local')}")
        return None
    options: Any = {"context_length": shared.context_length, "trust_model": shared.trust_model}
    try:
        return load_model(spec or DEFAULT_MODEL, base_url=base_url, **options)
    except UnavailableError as error:
        if spec:
            raise
        tell(f"No language model is asked: {error}")
        return None


@contextmanager
def _progress(silent: bool) -> Iterator[Callable[[str], None]]:
    """Give a function that shows progress: a spinner on a terminal, or lines in a log."""
    console = Console(stderr=True)
    if silent or not console.is_terminal:
        yield (lambda _: None) if silent else tell
        return
    with console.status("Starting") as status:
        yield lambda message: status.update(Text(printable(message)))


@contextmanager
def working(
    shared: Shared, inputs: Sequence[str | Path], published: Path | None = None
) -> Iterator[dict[str, Any]]:
    """Check the shared options and the inputs, and yield the options as keyword arguments."""
    try:
        if shared.report:
            page.clear_report(shared.report, published)
        if shared.hide_values and shared.as_json:
            raise FalsetrailError("--json holds the true values, which --hide-values keeps out")
        # A bad file is refused before a model is loaded for it.
        for target in (Path(each) for each in inputs if not is_url(str(each))):
            if not target.is_dir():
                open_document(target)
        given: Any = {"details": parse_details(shared.detail), "also": parse_details(shared.also)}
        given |= {"model": _model(shared), "evidence": bool(shared.report)}
        same = {name: getattr(shared, name) for name in ("config", "hide", "remote_assets")}
        with _progress(shared.hide_values) as told:
            yield given | same | {"progress": told}
    except FalsetrailError as error:
        raise FalsetrailError(Screen(hide_values=shared.hide_values).safe(str(error))) from error


def conclude(
    shared: Shared,
    result: Result,
    inputs: Sequence[str | Path],
    steps: Sequence[Step],
    fails: bool,
    fatal: Sequence[str] = (),
) -> NoReturn:
    """Print the result, write the report, and exit. Findings named `fatal` give status 2."""
    settings = settings_path(shared.config, None if is_url(str(inputs[0])) else Path(inputs[0]))
    screen = Screen(verbose=shared.verbose, hide_values=shared.hide_values, settings=settings)
    if shared.report:
        page.write_report(shared.report, result, ", ".join(map(str, inputs)), settings, steps)
    if shared.as_json:
        print(json.dumps(as_json(result) | {"next": list(map(str, steps))}, indent=1))
    else:
        screen.verdict(result, steps)
    if shared.report:
        tell(f"Report: {shared.report}")
    errors = [each.detail for each in result.all_findings if each.name in ("unreadable", *fatal)]
    for error in errors:
        tell(f"falsetrail: {screen.safe(error)}")
    raise typer.Exit(2 if errors else int(fails))


def again(lead: str = "") -> Step:
    """Return the step for a result that the owner must act on first."""
    if "--hide-values" in sys.argv:
        # The command may give values that have no form to be masked by.
        return Step(f"{lead}do as it says above, then run this command again.")
    return Step(f"{lead}do as it says above, then run", shlex.join(["falsetrail", *sys.argv[1:]]))


def deploy(copy: str | Path) -> Step:
    return Step(f"deploy {copy}. Is one of your contacts not listed? Add it with --also.")


def after_audit(result: AuditResult, targets: Sequence[str], shared: Shared) -> list[Step]:
    steps, taken = list[Step](), list[Path]()
    has_passages = any(each.is_failure and each.name == "passage" for each in result.findings)
    for target in targets if result.leaks or has_passages else ():
        kind = all_formats().get(format_named_by(target) or "")
        if is_url(target):
            steps += _FOR_A_URL
        elif kind and kind.refusal:
            steps.append(Step("build the site, and run falsetrail protect on the built folder."))
        elif target in result.curable:
            taken.append(_free_folder(Path(target), [], taken))
            steps.append(_protect("", Path(target), taken[-1], Path(target), shared, {}))
    return list(dict.fromkeys(steps)) or [again()] * (result.leaks or result.leaks_elsewhere)


def after_verify(
    result: VerifyResult, original: Path, copy: Path, shared: Shared, given: Mapping[str, object]
) -> Step:
    if result.passed:
        return deploy(copy)
    found = result.all_findings
    is_cured = any(each.is_failure and each.name in _CURED_BY_PROTECTING for each in found)
    text = "" if is_cured else "do as it says above, then run"
    if any(each.name == catalogue.FEWER_GIVEN.name for each in found):
        return Step(f"{text or 'run'} the protect command that made this copy, with its values.")
    folder = _free_folder(original, [copy if copy.is_dir() else copy.parent])
    return _protect(text, original, folder, copy, shared, given)


def _protect(
    text: str, source: Path, output: Path, copy: Path, shared: Shared, given: Mapping[str, object]
) -> Step:
    """Return a step that protects with the options that made `copy`, and those given now."""
    now = {name: getattr(shared, name) for name in ("hide", "detail", "also", "config")}
    options = to_builtins(options_of(copy)) | {k: v for k, v in now.items() if v} | dict(given)
    paths = [f"./{each}" if str(each).startswith("-") else str(each) for each in (source, output)]
    words = ["falsetrail", "protect", paths[0], "-o", paths[1]]
    for name, values in options.items():
        flag = f"--{'no-' * (values is False)}{name.replace('_', '-')}"
        for value in values if isinstance(values, list) else [values] * (name != "given"):
            words += [flag] if isinstance(value, bool) else [flag, str(value)]
    return Step(text, shlex.join(words))


def _free_folder(source: Path, wanted: Sequence[Path], taken: Sequence[Path] = ()) -> Path:
    """Return the first of `wanted` that `protect` would agree to write, or else a new folder."""
    here, site = Path.cwd().resolve(), source.resolve()
    up = len(here.relative_to(site.parent).parts) if here.is_relative_to(site) else 0
    new = (Path(*[".."] * up, f"protected{f'-{n}' if n > 1 else ''}") for n in range(1, 100))
    for name in (each for each in (*wanted, *new) if each not in taken):
        with suppress(FalsetrailError):
            check_target(name, [source])
            return name
    return Path("protected")
