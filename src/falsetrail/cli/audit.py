"""`falsetrail audit`."""

from typing import Annotated

import typer

from falsetrail.cli import options


def audit(
    targets: Annotated[list[str], typer.Argument(metavar="PATH|URL...", show_default=False)],
    fail_on_leak: Annotated[
        bool, typer.Option("--fail-on-leak", help="Exit 1 if scrapers get a contact detail.")
    ] = False,
    report: options.Report = None,
    detail: options.Detail = None,
    config: options.Config = None,
    model: options.ModelSpec = None,
    base_url: options.BaseUrl = None,
    context_length: options.ContextLength = None,
    trust_model: options.TrustModel = False,
    remote_assets: options.RemoteAssets = False,
    as_json: options.Json = False,
) -> None:
    """Show what scrapers and an LLM take from your files."""
    import falsetrail
    from falsetrail.cli import support
    from falsetrail.report.owner import json_output, page, terminal, wording

    if report:
        page.check_report_path(report, None)
    support.check_inputs(targets)
    details = support.parse_details(detail)
    chosen = support.choose_model(model, base_url, context_length, trust_model)
    with support.progress() as progress:
        result = falsetrail.audit(
            targets,
            details=details,
            config=config,
            model=chosen,
            remote_assets=remote_assets,
            evidence=report is not None,
            progress=progress,
        )
    if as_json:
        support.print_json(json_output.audit_json(result))
    else:
        terminal.Screen().audit(result, targets)
    if report:
        page.write_report(report, result)
        support.tell(f"Report: {report}")
    errors = list(result.errors)
    if fail_on_leak and not result.leaks:
        # A gate must not open because its readers could not run.
        errors += wording.unknown_reasons(e for d in result.documents for e in d.scraped("unknown"))
    support.finish(errors, finding=fail_on_leak and result.leaks)
