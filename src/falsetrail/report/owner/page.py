"""The report as one self-contained web page."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from falsetrail.details import Details, contacts_of, locate_all
from falsetrail.errors import FalsetrailError
from falsetrail.owner.results import AuditResult, VerifyResult
from falsetrail.report.owner import wording
from falsetrail.site.files import REPORT_MARK, is_report
from falsetrail.site.output import write_atomically

#: Of a longer text, the report shows the start and the passages around each value.
_WHOLE_TEXT = 4000
_AROUND = 120
_MOST_PASSAGES = 20


def check_report_path(path: Path, published: Path | None) -> None:
    """Before the work starts: a report holds the true details, and must replace no other file."""
    if published is not None and path.resolve().is_relative_to(published.resolve()):
        raise FalsetrailError(
            f"{path}: a report holds the true details; keep it out of {published}"
        )
    if path.exists() and not is_report(path):
        raise FalsetrailError(f"{path}: exists, and is not a falsetrail report. Name another file")


def write_report(path: Path, result: AuditResult | VerifyResult) -> None:
    environment = Environment(
        loader=PackageLoader("falsetrail.report.owner"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "marked": _marked,
        "base64": lambda data: base64.b64encode(data).decode(),
    }
    is_audit = isinstance(result, AuditResult)
    verdict, headline = (
        wording.audit_verdict(result)
        if isinstance(result, AuditResult)
        else wording.verify_verdict(result)
    )
    page = environment.get_template("report.html").render(
        mark=Markup(REPORT_MARK),
        result=result,
        is_audit=is_audit,
        verdict=verdict,
        headline=headline,
        wording=wording,
    )
    write_atomically(path, page.encode("utf-8", "replace"))


def _marked(text: str, details: Details, decoys: Details) -> Markup:
    """The text, escaped, with true contacts and decoys highlighted."""
    contacts = contacts_of(details)
    kinds = (("exposed", contacts), ("decoy", decoys))
    spans = sorted((m.span, kind) for kind, values in kinds for m in locate_all(text, values))
    around = _AROUND if len(text) > _WHOLE_TEXT else len(text)

    def plain(start: int, end: int) -> Markup:
        gap = text[start:end]
        return escape(gap if len(gap) <= 2 * around else f"{gap[:around]}\n[…]\n{gap[-around:]}")

    parts, position = list[Markup](), 0
    for span, kind in spans[:_MOST_PASSAGES]:
        if span.start >= position:
            value = Markup('<mark class="{}">{}</mark>').format(kind, text[span.start : span.end])
            parts += (plain(position, span.start), value)
            position = span.end
    return Markup("").join([*parts, plain(position, len(text))])
