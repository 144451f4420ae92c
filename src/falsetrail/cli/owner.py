"""The owner's commands: `audit`, `protect`, `verify` and `demo`."""

import json
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import falsetrail
from falsetrail.cli import options
from falsetrail.cli.options import Shared, flag, option, with_shared
from falsetrail.errors import FalsetrailError

_DEMO = Path("falsetrail-demo")


@with_shared
def audit(
    shared: Shared,
    targets: Annotated[list[str], typer.Argument(metavar="PATH|URL...", show_default=False)],
    fail_on_leak: Annotated[bool, flag("--fail-on-leak", "Exit 1 if a contact leaks.")] = False,
) -> None:
    """Show which details scrapers and an LLM take from your files."""
    from falsetrail.cli import support

    with support.working(shared, targets) as arguments:
        result = falsetrail.audit(targets, **arguments)
    steps = support.after_audit(result, targets, shared)
    # A gate must not open because its readers could not run.
    fatal = ["reader"] * (fail_on_leak and not result.leaks)
    fails = fail_on_leak and (result.leaks or result.leaks_elsewhere)
    support.conclude(shared, result, targets, steps, fails, fatal)


@with_shared
def protect(
    shared: Shared,
    path: Annotated[Path, typer.Argument(metavar="PATH", show_default=False)],
    output: Annotated[Path | None, option("DIR", "The folder to write.", "-o", "--output")] = None,
    in_place: Annotated[bool, flag("--in-place", "Replace PATH, a build's output.")] = False,
    fields: options.Fields = None,
    level: options.LevelName = None,
    documents: options.Documents = None,
    prompt: options.Prompt = None,
    no_verify: Annotated[bool, flag("--no-verify", "Do not verify the copy.")] = False,
    site_url: options.SiteUrl = None,
    thorough: options.Thorough = False,
) -> None:
    """Write a protected copy of a file or folder, and verify it."""
    from falsetrail.cli import support
    from falsetrail.verification.run import cores

    own = _given(fields=fields, level=level, documents=documents, prompt=prompt, site_url=site_url)
    own |= {"in_place": in_place, "verify": not no_verify, "thorough": thorough}
    with support.working(replace(shared, model=shared.model or "none"), [], output or path) as rest:
        if shared.report and no_verify:
            raise FalsetrailError("--report shows the verification, which --no-verify turns off")
        result = falsetrail.protect(path, output, processes=cores(), **own, **rest)
    lead = f"{path} was left unprotected: " * in_place
    step = support.deploy(result.output) if result.passed else support.again(lead)
    support.conclude(shared, result, [path], [step], not result.passed)


@with_shared
def verify(
    shared: Shared,
    original: Annotated[Path, typer.Argument(metavar="ORIGINAL", show_default=False)],
    protected: Annotated[Path, typer.Argument(metavar="PROTECTED", show_default=False)],
    fields: options.Fields = None,
    level: options.LevelName = None,
    site_url: options.SiteUrl = None,
    thorough: options.Thorough = False,
) -> None:
    """Check that a copy is the same for people, and not for scrapers.

    Options that are not given are those that made the copy.
    """
    from falsetrail.cli import support

    own = _given(fields=fields, level=level, site_url=site_url)
    with support.working(shared, [original, protected], protected) as rest:
        result = falsetrail.verify(original, protected, thorough=thorough, **own, **rest)
    step = support.after_verify(result, original, protected, shared, own)
    support.conclude(shared, result, [original, protected], [step], not result.passed)


def _given(**arguments: object) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def demo(
    output: Annotated[
        Path, option("DIR", "By default, falsetrail-demo.", "-o", "--output")
    ] = _DEMO,
    model: options.ModelSpec = None,
    base_url: options.BaseUrl = None,
    context_length: options.ContextLength = None,
    trust_model: options.TrustModel = False,
    as_json: options.Json = False,
) -> None:
    """Audit, protect and verify a bundled fictional homepage."""
    from falsetrail.cli import support
    from falsetrail.report.owner import json_output, page, terminal
    from falsetrail.settings import FILE_NAME
    from falsetrail.site.output import staged_folder

    shared = Shared(model=model, base_url=base_url, context_length=context_length)
    shared = replace(shared, trust_model=trust_model)
    with support.working(shared, []) as given, staged_folder(output) as stage:
        (original := stage / "original").mkdir()
        for file in Path(__file__).with_name("demo_site").iterdir():
            (original / file.name).write_bytes(file.read_bytes())
        home, tell = original / "index.html", given["progress"]
        # So that the settings of the current folder, which are about someone else, do not apply.
        (original / FILE_NAME).write_text("format = 1\n", encoding="utf-8")
        given["progress"] = lambda message: tell(message.replace(str(stage), str(output)))
        audited = falsetrail.audit(home, **given)
        given |= {"prompt": True, "evidence": True}
        protected = falsetrail.protect(home, stage / "protected", **given)
        page.write_report(stage / "report.html", protected, "the demo's homepage", Path(FILE_NAME))
    audited = replace(audited, documents=tuple(replace(d, path=d.name) for d in audited.documents))
    protected = replace(protected, output=str(output / "protected"))
    if as_json:
        both = {"audit": json_output.as_json(audited), "protect": json_output.as_json(protected)}
        print(json.dumps({"format": json_output.FORMAT, **both}, indent=1))
    else:
        screen = terminal.Screen()
        screen.line("1. What scrapers take from a fictional homepage", "bold reverse")
        screen.verdict(audited)
        screen.line()
        screen.line("2. The protected copy, verified", "bold reverse")
        screen.verdict(protected)
        screen.line()
        report = output / "report.html"
        screen.line(f"Open {report} to see both pages. Then put your site's folder here:")
        screen.line(shlex.join(["falsetrail", "audit", str(output / "original")]), lead="  ")
    raise typer.Exit(int(not protected.passed))
