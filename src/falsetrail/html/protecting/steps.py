"""Protect one page. Every byte outside the edits stays as it was."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document, once_per_document
from falsetrail.errors import FalsetrailError
from falsetrail.html import placement, policy, versions
from falsetrail.html.output import markup
from falsetrail.html.output.store import PLAIN, SCRIPTED, Files, Store
from falsetrail.html.output.values import ValueSet
from falsetrail.html.output.words import language_of, words_for
from falsetrail.html.page import unescape
from falsetrail.html.protecting.changes import Changes, take_contacts
from falsetrail.html.protecting.holders import Writer, held_values
from falsetrail.html.protecting.passages import PassageMarkup, choose_passages, hidden_in, may_hide
from falsetrail.html.protecting.stylesheets import keep_styles
from falsetrail.html.references import (
    base_of,
    has_other_base,
    host_root,
    local_stylesheets,
    text_of_asset,
    to_root,
)
from falsetrail.html.scripts import of_page
from falsetrail.html.scripts.of_page import Hydration, hydration_of
from falsetrail.html.segments import SPOKEN, AttributeSpot, hits_of
from falsetrail.plan import Defended, Plan, Rules, left_by
from falsetrail.scan import (
    CONTACT_CATEGORIES,
    Category,
    Details,
    Edit,
    Regions,
    parse_category,
    splice,
)
from falsetrail.scan.decoys import full_prompt, invent_decoys
from falsetrail.scan.edits import remove_values
from falsetrail.scan.hits import Hit, sight
from falsetrail.scan.known import narrowed, same_value
from falsetrail.scan.segments import Place

HIDDEN_TEXT_NOTICE = (
    "The hidden prompt gives scrapers false contacts. Search engines may penalise it, and text "
    "browsers and helpful assistants get it too."
)
REVEAL_NOTICE = (
    "At --level reveal people see a button first. Until they press it, the value is not in "
    "print, find or reader view."
)
_PLAIN_TITLE = re.compile(r"(?i)<title\b[^<>]*>([^<]*)")
_MARKED = re.compile(r"""data-falsetrail\s*=\s*["']?hide""")


def choose(
    document: Document, plan: Plan, obstacle: str = "", *, is_served: bool = False
) -> Changes:
    """Decide what is held, what is cleared and what is left, in a page without our markup.

    With an `obstacle`, which keeps the page from loading our files, nothing is held.
    """
    hits = hits_of(document, plan.rules, plan.hide)
    if obstacle:
        hits = _left_in(obstacle, hits, lambda hit: hit.action == "hold")
    if not plan.may_edit_scripts:
        hits = _left_in("an inline script", hits, lambda hit: hit.action == "escape")
    with_passages = not obstacle and may_hide(document, plan.rules)
    hidden, left = hidden_in(document, plan.rules) if with_passages else ([], {})
    changes = Changes(document, hits, plan.may_edit_scripts, plain_text=dict(left))
    # At `reveal` a contact keeps its button, also inside a passage.
    around = hidden if plan.level == "invisible" else ()
    take_contacts(changes, Regions(piece.span for piece in around))
    if plan.may_edit_scripts:
        changes.escapes.update(of_page.payload_escapes(document.page, plan.hide))
    if with_passages:
        choose_passages(changes, hidden, in_chunks=is_served)
        PassageMarkup(changes, plan).clear()
    return changes


def passage_changes(document: Document, rules: Rules) -> Changes:
    """Return what protecting the page does to its passages alone."""
    if not may_hide(document, rules):
        return Changes(document, [])
    return _chosen_once(versions.plain(document), Plan({}, {}, "", "invisible", 0, rules=rules))


_chosen_once = once_per_document(choose)


def protect_page(document: Document, plan: Plan, store: Store | None = None) -> Defended:
    """Return the protected page. An earlier protection is replaced."""
    document = _unprotected(document)
    page, allowed = document.page, policy.page_permission(document, plan.site_url)
    # A server has judged the policy itself, and does without scripts where that forbids them.
    obstacle = policy.obstacle(document, allowed._replace(remedies=[]) if store else allowed)
    changes = choose(document, plan, obstacle.place if obstacle else "", is_served=bool(store))
    if store:
        _leave_too_long(changes, store)
    left = left_by(document, changes.hits)
    if obstacle:
        left = tuple(
            replace(e, remedy=obstacle.remedy) if e.place == obstacle.place else e for e in left
        )
    is_fragment = placement.is_fragment(page)
    decoys = _stated(changes, plan) if plan.prompt and not obstacle and not is_fragment else {}
    edits = [*changes.edits]
    notices, warnings, key = list[str](), tuple[Finding, ...](), ""
    if changes.texts or changes.passages or changes.attributes or decoys:
        hydration = hydration_of(document)
        # A server cannot run the page, and a framework is given its markup in any case.
        if not (store or hydration or is_fragment) and of_page.has_scripts(document):
            key = of_page.script_key(changes)
        # A relative URL is right wherever the site is served, so a guess is used only where needed.
        is_needed = is_fragment or _is_error_page(document) or has_other_base(document, "")
        site_url = plan.site_url * (plan.is_site_url_given or is_needed)
        store = store or replace(
            _files(document, site_url, allowed, is_fragment), site=_site_name(document, plan)
        )
        held = _hold(changes, plan, store, hydration, is_fragment)
        edits = [*held, *edits]
        if decoys:
            at, alone = placement.note_position(page, local_stylesheets(document).values())
            edits.append(Edit(at, at, markup.note(full_prompt, decoys, own_paragraph=alone)))
        notices = [HIDDEN_TEXT_NOTICE] * bool(decoys) + [REVEAL_NOTICE] * (plan.level == "reveal")
        warnings = tuple(_warnings(document, plan))
    # A page of ASCII alone may be served in any encoding, so we add nothing else to one.
    written = map(_in_ascii, edits) if document.data.isascii() else edits
    return Defended(
        document.with_text(splice(page.source, [*written, *changes.escapes]), changes.assets),
        decoys,
        left,
        tuple(notices),
        findings=warnings,
        _script_key=key,
    )


def with_runtime(document: Document, site_url: str, store: Store | None = None) -> Document | None:
    """Add the runtime to a page that may show another's contacts, as instant navigation does."""
    document = versions.plain(document)
    page = document.page
    if not page.find("script") or placement.is_fragment(page):
        return None
    # A server, which brings its own store, cannot read the site's script files.
    has_unread = store and any(page.attribute(token, "src") for token in page.find("script"))
    if not has_unread and not of_page.loads_html(document):
        return None
    return add_runtime(document, site_url, store)


def add_runtime(document: Document, site_url: str, store: Store | None = None) -> Document | None:
    """Return the page with the runtime and no values. None where its policy would block that."""
    allowed = policy.page_permission(document, site_url)
    if policy.obstacle(document, allowed):
        return None
    stored = (store or _files(document, site_url, allowed, is_fragment=False)).runtime(SCRIPTED)
    head = placement.head_position(document.page)
    source = splice(document.page.source, [Edit(head, head, stored.scripts)])
    return document.with_text(source, stored.files)


def _hold(
    changes: Changes, plan: Plan, store: Store, hydration: Hydration | None, is_fragment: bool
) -> list[Edit]:
    """Put the values in the store, and our markup in their places."""
    document, page = changes.document, changes.document.page
    words, edits = words_for(language_of(page), plan.words), list[Edit]()
    # First, since it may hold more: the hash of a stylesheet that it copies.
    if changes.attributes:
        edits += keep_styles(changes)
    values = ValueSet(held_values(changes), recorded(plan))
    title = _title(document, plan) if changes.title is None else changes.title
    stored = store.put(values, title, words)
    # The larger runtime speaks attributes, draws them and raised text, and applies link rules.
    is_told = any(
        name in SPOKEN or (neutral is None and not markup.scheme_of(value.strip()))
        for (name, value, _), neutral, _ in changes.held
    )
    is_plain = not (hydration or of_page.has_scripts(document) or is_fragment or is_told)
    is_plain &= not (changes.drawn or changes.passages)
    runtime = store.runtime(PLAIN if is_plain and plan.level != "reveal" else SCRIPTED)
    roots = markup.written({"data-hydrates": hydration.roots if hydration else None})
    # The values first: the runtime then finds them, and does not ask for them again.
    scripts = stored.scripts + runtime.scripts.replace("<script", f"<script{roots}")
    stored = stored._replace(scripts=scripts)
    if not is_fragment:
        head = placement.head_position(page)
        edits.append(Edit(head, head, stored.styles + scripts))
    changes.assets |= {**stored.files, **runtime.files}
    return [*edits, *Writer(changes, stored, words, plan.level, is_fragment).edits()]


def _in_ascii(edit: Edit) -> Edit:
    return edit._replace(text=edit.text.encode("ascii", "xmlcharrefreplace").decode())


def _unprotected(document: Document) -> Document:
    plain = versions.plain(document)
    if plain is not document and versions.holders_in(plain.page):
        raise FalsetrailError(
            f"{document.name}: is already protected, and its values in the folder "
            f"{markup.FOLDER} are missing. Protect the original"
        )
    return plain


def _left_in(place: str, hits: list[Hit], is_left: Callable[[Hit], bool]) -> list[Hit]:
    return [hit.placed(Place("needed", place)) if is_left(hit) else hit for hit in hits]


def _leave_too_long(changes: Changes, store: Store) -> None:
    """Only that tag: a visitor who has a page echo a long link must not lift all its protection."""
    long = {
        token
        for token, held in changes.attributes.items()
        if not store.has_room_for([each.attribute.value for each in held])
    }
    if long:
        changes.attributes = {t: held for t, held in changes.attributes.items() if t not in long}
        changes.hits = _left_in(
            "a link or an attribute that is too long for a URL",
            changes.hits,
            lambda hit: isinstance(hit.spot, AttributeSpot) and hit.spot.token in long,
        )


def _stated(changes: Changes, plan: Plan) -> Details:
    """The prompt contradicts a kind of contact only if the page protects one."""
    if changes.twin:
        # With all text hidden, the prompt would tell which kinds of contact are in it.
        return {} if plan.rules._hiding.everything else plan.decoys
    held = {hit.category for hit in changes.hits if hit.action == "hold"}
    return {c: v for c, v in plan.decoys.items() if c in held or c not in CONTACT_CATEGORIES}


def _files(
    document: Document, site_url: str, allowed: policy.Permission, is_fragment: bool
) -> Files:
    # A path, not the whole URL, so that a preview on another host loads its own files.
    root = urlsplit(site_url).path or host_root(document)
    is_whole = has_other_base(document, site_url) and urlsplit(site_url).netloc
    return Files(
        "" if is_fragment else document.name,
        root or to_root(document.name),
        site_url if is_whole else root or to_root(base_of(document)),
        allowed.nonces,
    )


def _title(document: Document, plan: Plan) -> str:
    title = "".join(map(document.page.raw_text, document.page.find("title")[:1]))
    return " ".join(unescape(remove_values(title, plan.hide, lambda _: "")).split())


def _site_name(document: Document, plan: Plan) -> str:
    """Return the site's host, or else those parts of its home page's title that hide nothing."""
    name = plan.words.get("title") or urlsplit(plan.site_url).hostname or ""
    if name or plan.rules._hiding:
        return name
    home = document.data if document.name == "index.html" else document.asset("index.html")
    title = _PLAIN_TITLE.search(source := text_of_asset(home or b""))
    # The page's own marks may hide those words.
    if not title or _MARKED.search(source):
        return ""
    parts = re.split(r"\s[|·•–—-]\s", " ".join(unescape(title[1]).split()))
    return " · ".join(part for part in parts if not sight(part) and not re.search(r"[\d@[]", part))


def _is_error_page(document: Document) -> bool:
    return posixpath.basename(document.name) == "404.html"


def _warnings(document: Document, plan: Plan) -> Iterator[Finding]:
    if _is_error_page(document) and not plan.site_url and not host_root(document):
        yield catalogue.ERROR_PAGE.found(document.name)
    if has_other_base(document, "") and not urlsplit(plan.site_url).netloc:
        yield catalogue.OTHER_BASE.found(document.name)
    yield from policy.header_warnings(document, plan.site_url)
    if of_page.has_service_worker(document):
        yield catalogue.SERVICE_WORKER.found()


def page_decoys(
    document: Document,
    details: Details,
    categories: Collection[Category],
    seed: int,
    traps: Mapping[Category, str],
) -> Details:
    """Return decoys made from the seed and the page's language, less any that are true."""
    decoys = invent_decoys({}, categories, seed, traps, language_of(document.page))
    return {
        category: values
        for category, values in decoys.items()
        if not any(same_value(category, true, values[0]) for true in details.get(category, ()))
    }


def recorded(plan: Plan) -> dict[str, Any]:
    return {
        "level": plan.level,
        "seed": plan.seed,
        "stated": list(plan.decoys) if plan.prompt else [],
        "traps": {c: plan.decoys[c][0] for c in plan.trapped if c in plan.decoys and plan.prompt},
        "site_url": plan.site_url,
        "words": dict(plan.words),
        **({} if plan.is_site_url_given else {"is_site_url_given": False}),
    } | ({"hide": True} if plan.rules._hiding.categories else {})


def replayed(
    options: Mapping[str, Any], document: Document, details: Details, rules: Rules
) -> Plan:
    """A page from which values were only cleared records nothing, and no option bears on it."""
    seed = options.get("seed", 0)
    traps = {parse_category(name): trap for name, trap in options.get("traps", {}).items()}
    stated = list(map(parse_category, options.get("stated", ())))
    decoys = page_decoys(document, details, stated, seed, traps)
    return Plan(
        narrowed(details, CONTACT_CATEGORIES),
        decoys,
        full_prompt(decoys) if decoys else "",
        options.get("level", "invisible"),
        seed,
        tuple(traps),
        options.get("site_url", ""),
        options.get("words", {}),
        rules=rules,
        is_site_url_given=options.get("is_site_url_given", True),
    )
