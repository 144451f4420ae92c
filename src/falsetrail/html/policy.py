"""Whether a page may load our script and stylesheet, and what its owner can do if not."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.html.placement import is_fragment
from falsetrail.html.references import text_of_asset

POLICY = "content-security-policy"
_HEADER = re.compile(rf"(?im)^[ \t]*{POLICY}[ \t]*:(.*)$")
_INTEGRITY_HEADER = re.compile(r"(?im)^[ \t]*integrity-policy[ \t]*:(.*)$")
_BLOCKED = re.compile(r"blocked-destinations=\(([^()]*)\)")
_NONCE = re.compile(r"(?i)'nonce-([a-z\d+/_-]+={0,2})'")
_HOST_SOURCE = re.compile(
    r"(?i)(?:([a-z][a-z\d+.-]*)://)?(\*|(?:\*\.)?[a-z\d.-]+)(?::(\d+|\*))?(/[^?#]*)?"
)
_USUAL_PORTS = ("", "80", "443")


class Obstacle(NamedTuple):
    #: To finish "It is left in ...".
    place: str
    remedy: str


class Permission(NamedTuple):
    #: The nonce for a "script" and for a "style", where the policy asks for one.
    nonces: dict[str, str]
    #: What the owner must change for our files to load.
    remedies: list[str]


def permission(
    policies: Iterable[str], site_url: str = "", integrity: str = "", folder: str = "falsetrail/"
) -> Permission:
    """Decide as Content Security Policy Level 3 does: a file must pass every policy.

    `integrity` is the value of an Integrity-Policy header, and `folder` is where our files are.
    """
    allowed, url = Permission({}, []), urlsplit(f"{site_url or '/'}{folder}")
    # Of a directive that is repeated, the first counts.
    every = [
        {words[0].lower(): words[1:] for words in map(str.split, policy.split(";")[::-1]) if words}
        for policy in policies
    ]
    for kind in ("script", "style"):
        demands = [_demand(rules, kind, url) for rules in every]
        strict = [(nonces, remedy) for nonces, remedy in demands if remedy]
        # A tag has room for one nonce, so it must suit all the policies that need one.
        offered = (nonce for nonces, _ in (*strict, *demands) for nonce in nonces)
        if nonce := max(offered, key=lambda n: sum(n in each for each, _ in strict), default=""):
            allowed.nonces[kind] = nonce
        allowed.remedies.extend(remedy for nonces, remedy in strict if nonce not in nonces)
        if kind in " ".join(_BLOCKED.findall(integrity)).split():
            allowed.remedies.append(f"take {kind} out of the Integrity-Policy")
    return allowed


def _demand(rules: Mapping[str, list[str]], kind: str, url: SplitResult) -> tuple[list[str], str]:
    """Return the nonces that one policy offers, and a remedy if it blocks our files without one."""
    name = next((n for n in (f"{kind}-src-elem", f"{kind}-src", "default-src") if n in rules), "")
    sources = rules.get(name, ["*"])
    nonces = [match[1] for match in map(_NONCE.fullmatch, sources) if match]
    # It turns off 'self' and every host.
    if kind == "script" and "'strict-dynamic'" in map(str.lower, sources):
        return nonces, f"replace 'strict-dynamic' in {name} by 'self'"
    is_allowed = any(_matches(source, url) for source in sources)
    return nonces, "" if is_allowed else f"allow 'self' in {name.replace('default', kind)}"


def _matches(source: str, url: SplitResult) -> bool:
    """Where the site's scheme is not known, it is taken to be the one that the source names."""
    schemes = ("http", "https") if url.scheme != "http" else ("http",)
    if source.lower() in ("'self'", "*", *(f"{scheme}:" for scheme in schemes)):
        return True
    if not (match := _HOST_SOURCE.fullmatch(source)) or not url.hostname:
        return False
    scheme, host, port, path = (each or "" for each in match.groups())
    own_port = url.netloc.rpartition("]")[2].partition(":")[2]
    is_usual_port = own_port in _USUAL_PORTS and port in _USUAL_PORTS
    return (
        scheme.lower() in ("", *schemes)
        and fnmatchcase(url.hostname, host.lower())
        and (port in ("*", own_port) or is_usual_port)
        # A path without a last slash allows one file, which is none of ours.
        and (not path or (path.endswith("/") and unquote(url.path).startswith(unquote(path))))
    )


def page_permission(document: Document, site_url: str) -> Permission:
    page = document.page
    tags = (token for token in page.find("meta") if "equiv" in page.tokens[token].lower())
    stating = (t for t in tags if (page.attribute(t, "http-equiv") or "").lower() == POLICY)
    policies = (page.attribute(token, "content") or "" for token in stating)
    return permission(policies, site_url)


def obstacle(document: Document, allowed: Permission) -> Obstacle | None:
    """Why nothing can be held in this page."""
    page = document.page
    if any(name in ("amp", "⚡") for t in page.find("html") for name, *_ in page.attributes(t)):
        return Obstacle(
            "an AMP page, which may load no script or stylesheet of falsetrail's",
            "Take the contact off this page, and link to the ordinary one.",
        )
    if allowed.remedies:
        return Obstacle(
            "a page whose Content-Security-Policy would block falsetrail's files",
            f"In that <meta> tag, {' and '.join(allowed.remedies)}. Then run protect again.",
        )
    return None


def can_run_scripts(document: Document, site_url: str) -> bool:
    """Whether it is a whole page that may load a script of ours."""
    allowed = page_permission(document, site_url)
    return not is_fragment(document.page) and not obstacle(document, allowed)


def header_warnings(document: Document, site_url: str) -> Iterator[Finding]:
    """Netlify and Cloudflare Pages take headers from a file of the site."""
    headers = text_of_asset(document.asset("_headers") or b"")
    policies = ",".join(_HEADER.findall(headers)).split(",")
    integrity = " ".join(_INTEGRITY_HEADER.findall(headers))
    if remedies := dict.fromkeys(permission(policies, site_url, integrity).remedies):
        yield catalogue.POLICY.found("_headers", changes=" and ".join(remedies))
