"""Whether a page may load our script and stylesheet, and what its owner can do if not."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from falsetrail import catalogue
from falsetrail.document import Document
from falsetrail.finding import Finding
from falsetrail.formats.html.references import text_of_asset

_ANYWHERE = {"'self'", "*", "https:", "http:"}
_HEADER = re.compile(r"^\s*content-security-policy\s*:(.*)$", re.IGNORECASE | re.MULTILINE)


class Obstacle(NamedTuple):
    #: To finish "It is left in ...".
    place: str
    remedy: str


_AMP = Obstacle(
    "an AMP page, which may load no script or stylesheet of falsetrail's",
    "Take the contact off this page, and link to the ordinary one.",
)


class Permission(NamedTuple):
    #: The nonce for a "script" and for a "style", where the policy asks for one.
    nonces: dict[str, str]
    #: What the owner must change for our files to load.
    remedies: list[str]


def permission(policies: Iterable[str], site_url: str = "") -> Permission:
    allowed, host = Permission({}, []), urlsplit(site_url).hostname
    for policy in policies:
        # Of a directive that is repeated, the first counts.
        rules = {w[0].lower(): w[1:] for w in map(str.split, policy.split(";")[::-1]) if w}
        for kind in ("script", "style"):
            rule = next(
                (r for r in (f"{kind}-src-elem", f"{kind}-src", "default-src") if r in rules), ""
            )
            sources = rules.get(rule, ["*"])
            lowered = {source.lower() for source in sources}
            hosts = {source.rpartition("//")[2].rstrip("/") for source in lowered}
            if nonce := next((each[7:-1] for each in sources if each.startswith("'nonce-")), ""):
                allowed.nonces[kind] = nonce
            elif kind == "script" and "'strict-dynamic'" in lowered:
                allowed.remedies.append(f"replace 'strict-dynamic' in {rule} by 'self'")
            elif not lowered & _ANYWHERE and host not in hosts:
                allowed.remedies.append(f"allow 'self' in {rule.replace('default', kind)}")
    return allowed


def page_permission(document: Document, site_url: str) -> Permission:
    page = document.page
    policies = (
        page.attribute(token, "content") or ""
        for token in page.find("meta")
        if "equiv" in page.tokens[token].lower()
        and (page.attribute(token, "http-equiv") or "").lower() == "content-security-policy"
    )
    return permission(policies, site_url)


def obstacle(document: Document, allowed: Permission) -> Obstacle | None:
    """Why nothing can be held in this page."""
    page = document.page
    if any(name in ("amp", "⚡") for t in page.find("html") for name, *_ in page.attributes(t)):
        return _AMP
    if allowed.remedies:
        return Obstacle(
            "a page whose Content-Security-Policy would block falsetrail's files",
            f"In that <meta> tag, {' and '.join(allowed.remedies)}. Then run protect again.",
        )
    return None


def header_warnings(document: Document, site_url: str) -> Iterator[Finding]:
    """Netlify and Cloudflare Pages take headers from a file of the site."""
    policies = _HEADER.findall(text_of_asset(document.asset("_headers") or b""))
    if remedies := dict.fromkeys(permission(policies, site_url).remedies):
        yield catalogue.POLICY.found("_headers", changes=" and ".join(remedies))
