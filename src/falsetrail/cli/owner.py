"""The owner's commands: `audit`, `protect`, `verify`, `serve` and `demo`."""

import json
import os
import secrets
import shlex
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

import falsetrail
from falsetrail.cli import options
from falsetrail.cli.options import Shared, flag, option, with_shared
from falsetrail.errors import FalsetrailError, require
from falsetrail.report import tell

_DEMO = Path("falsetrail-demo")
SECRET = "FALSETRAIL_SECRET"
_Patterns = list[str] | None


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


def _pattern(text: str) -> object:
    return option("PATTERN", f"{text} Repeatable.")


def serve(
    upstream: Annotated[str, option("URL", "The site's own server.")],
    host: Annotated[
        str, option("ADDRESS", "Where to listen. By default, 127.0.0.1.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="NUMBER", min=0, max=65535, help="0 takes a free one.")
    ] = 8000,
    site_url: options.SiteUrl = None,
    fields: options.Fields = None,
    level: options.LevelName = None,
    prompt: options.Prompt = None,
    detail: options.Detail = None,
    also: options.Also = None,
    config: options.Config = None,
    exclude: Annotated[_Patterns, _pattern("A path to leave alone.")] = None,
    admin_path: Annotated[_Patterns, _pattern("In place of the usual admin paths.")] = None,
    editor_cookie: Annotated[_Patterns, _pattern("A cookie that marks an editor.")] = None,
    lifetime: Annotated[
        float, typer.Option(metavar="DAYS", min=0.001, max=3650, help="Until a token expires.")
    ] = 7,
    on_error: Annotated[
        str, option("mask|refuse|pass", "For a public reply that cannot be protected.")
    ] = "mask",
    longest_url: Annotated[
        int, typer.Option(metavar="CHARACTERS", help="What every server on the way accepts.")
    ] = 4000,
    documents: options.Documents = None,
    no_feeds: Annotated[bool, flag("--no-feeds", "Leave feeds and plain text alone.")] = False,
    json_path: Annotated[_Patterns, _pattern("A path whose JSON loses the values.")] = None,
) -> None:
    """Protect a live site, as a proxy before its server.

    The secret is read from FALSETRAIL_SECRET: the newest first, if there are several.
    """
    for module in ("uvicorn", "httpx2", "websockets"):
        require(module, "serve")
    from falsetrail.cli import support
    from falsetrail.serve import proxy
    from falsetrail.serve.setup import ADMIN_PATHS

    gateway = proxy.Gateway(
        upstream,
        secret=os.environ.get(SECRET, secrets.token_urlsafe()).replace(",", " ").split(),
        details=support.parse_details(detail),
        also=support.parse_details(also),
        config=config,
        fields=fields or "contact",
        level=level or "invisible",
        prompt=prompt,
        site_url=site_url,
        exclude=exclude or (),
        admin_paths=admin_path or ADMIN_PATHS,
        editor_cookies=editor_cookie or (),
        lifetime=timedelta(days=lifetime),
        on_error=on_error,
        longest_url=longest_url,
        documents=documents,
        feeds=not no_feeds,
        json=json_path or (),
    )
    if SECRET not in os.environ:
        tell(
            f"{SECRET} is not set, so one is made up for this run. After a restart, cached pages "
            "would show no contacts: set it before you go live."
        )
    proxy.run(gateway, host, port, tell)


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
