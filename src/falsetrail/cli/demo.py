"""`falsetrail demo`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from falsetrail.cli import options


def demo(
    output: Annotated[
        Path,
        options.option("DIR", "Where its files go. By default, falsetrail-demo.", "-o", "--output"),
    ] = Path("falsetrail-demo"),
    model: options.ModelSpec = None,
    base_url: options.BaseUrl = None,
    context_length: options.ContextLength = None,
    trust_model: options.TrustModel = False,
    as_json: options.Json = False,
) -> None:
    """Audit, protect and verify a bundled fictional homepage."""
    from falsetrail.cli import support
    from falsetrail.owner.demo import run_demo
    from falsetrail.report.owner import json_output, page, terminal
    from falsetrail.site.output import staged_folder

    chosen = support.choose_model(model, base_url, context_length, trust_model)
    with staged_folder(output) as stage, support.progress() as progress:
        audited, protected = run_demo(
            stage, chosen, lambda message: progress(message.replace(str(stage), str(output)))
        )
        page.write_report(stage / "report.html", protected, "the demo's homepage")
    protected = replace(protected, output=str(output / "protected"))
    if as_json:
        audit_json, protect_json = (
            json_output.audit_json(audited),
            json_output.protect_json(protected),
        )
        support.print_json({"format": 1, "audit": audit_json, "protect": protect_json})
    else:
        screen = terminal.Screen()
        screen.line("1. What scrapers take from a fictional homepage", "bold reverse")
        screen.audit(audited)
        screen.line()
        screen.line("2. The protected copy, verified", "bold reverse")
        screen.verdict(protected)
        screen.line()
        screen.line(
            f"Open {output / 'report.html'} to see both pages. Then put your site's folder here:"
        )
        screen.line(shlex.join(["falsetrail", "audit", str(output / "original")]), lead="  ")
    support.finish((), finding=not protected.passed)
