"""`falsetrail audit`."""

from typing import Annotated

import typer

from falsetrail.cli import options


def audit(
    targets: Annotated[list[str], typer.Argument(metavar="PATH|URL...", show_default=False)],
    fail_on_leak: Annotated[
        bool, typer.Option("--fail-on-leak", help="Exit 1 if scrapers get a contact detail.")
    ] = False,
    hide: options.Hide = None,
    report: options.Report = None,
    detail: options.Detail = None,
    also: options.Also = None,
    config: options.Config = None,
    model: options.ModelSpec = None,
    base_url: options.BaseUrl = None,
    context_length: options.ContextLength = None,
    trust_model: options.TrustModel = False,
    remote_assets: options.RemoteAssets = False,
    verbose: options.Verbose = False,
    hide_values: options.HideValues = False,
    as_json: options.Json = False,
) -> None:
    """Show what scrapers and an LLM take from your files."""
    import falsetrail
    from falsetrail.cli import next_steps, support
    from falsetrail.report.owner import json_output, page, wording

    with support.screen(verbose=verbose, hide_values=hide_values, as_json=as_json) as screen:
        if report:
            page.check_report_path(report, None)
        support.check_inputs(targets)
        details, added = support.parse_details(detail), support.parse_details(also)
        chosen = support.choose_model(model, base_url, context_length, trust_model)
        with support.progress(silent=hide_values) as progress:
            result = falsetrail.audit(
                targets,
                details=details,
                also=added,
                hide=hide,
                config=config,
                model=chosen,
                remote_assets=remote_assets,
                evidence=report is not None,
                progress=progress,
            )
        given = {"--detail": detail, "--also": also, "--config": config, "--hide": hide}
        steps, unfixed = next_steps.after_audit(
            result, targets, given, details=details, also=added, config=config, hide=hide
        )
        if not steps and (result.leaks or result.leaks_elsewhere):
            steps = [next_steps.again()]
    if as_json:
        support.print_json(json_output.audit_json(result, steps, unfixed))
    else:
        screen.audit(result, unfixed)
        screen.next(steps)
    if report:
        page.write_report(report, result, ", ".join(targets), steps, unfixed)
        support.tell(f"Report: {report}")
    errors = list(result.errors)
    if fail_on_leak and not result.leaks:
        # A gate must not open because its readers could not run.
        errors += wording.unknown_reasons(e for d in result.documents for e in d.scraped("unknown"))
    support.finish(
        map(screen.safe, errors), finding=fail_on_leak and (result.leaks or result.leaks_elsewhere)
    )
