"""`falsetrail serve`."""

import os
import secrets
from datetime import timedelta
from typing import Annotated

import typer

from falsetrail.cli import options
from falsetrail.cli.options import flag, option
from falsetrail.errors import require

SECRET = "FALSETRAIL_SECRET"
_Patterns = list[str] | None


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
        support.tell(
            f"{SECRET} is not set, so one is made up for this run. After a restart, cached pages "
            "would show no contacts: set it before you go live."
        )
    proxy.run(gateway, host, port, support.tell)
