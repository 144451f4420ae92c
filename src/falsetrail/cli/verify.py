"""`falsetrail verify`."""

from pathlib import Path
from typing import Annotated

import typer

from falsetrail.cli import options


def verify(
    original: Annotated[Path, typer.Argument(metavar="ORIGINAL", show_default=False)],
    protected: Annotated[Path, typer.Argument(metavar="PROTECTED", show_default=False)],
    report: options.Report = None,
    fields: options.Fields = "contact",
    level: options.LevelName = "invisible",
    detail: options.Detail = None,
    config: options.Config = None,
    model: options.ModelSpec = None,
    base_url: options.BaseUrl = None,
    context_length: options.ContextLength = None,
    trust_model: options.TrustModel = False,
    remote_assets: options.RemoteAssets = False,
    as_json: options.Json = False,
) -> None:
    """Check that a copy is the same for people, and not for scrapers."""
    import falsetrail
    from falsetrail.cli import support
    from falsetrail.owner.arguments import parse_level
    from falsetrail.report.owner import json_output, page, terminal

    if report:
        page.check_report_path(report, protected)
    support.check_inputs([original, protected])
    details = support.parse_details(detail)
    chosen = support.choose_model(model, base_url, context_length, trust_model)
    with support.progress() as progress:
        result = falsetrail.verify(
            original,
            protected,
            details=details,
            config=config,
            fields=fields,
            level=parse_level(level),
            model=chosen,
            remote_assets=remote_assets,
            evidence=report is not None,
            progress=progress,
        )
    if as_json:
        support.print_json(json_output.verify_json(result))
    else:
        terminal.Screen().verify(result)
    if report:
        page.write_report(report, result)
        support.tell(f"Report: {report}")
    support.finish(result.errors, finding=not result.passed)
