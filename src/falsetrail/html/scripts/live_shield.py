"""The live shield: a script that hides contacts as the page's own scripts draw them.

It knows them by short digests, and is one file, which differs only by language and framework. Each
value that the site's source asks for by name has a script and a stylesheet beside it.
"""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from urllib.parse import urlsplit

from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.html import originals, placement, policy, versions
from falsetrail.html.output import markup
from falsetrail.html.output.store import PLAIN, SCRIPTED
from falsetrail.html.output.values import css_escaped, digest, encode
from falsetrail.html.output.words import language_of, words_for
from falsetrail.html.protecting.steps import add_runtime
from falsetrail.html.references import host_root, to_root
from falsetrail.html.scripts.of_page import ASTRO_ROUTER, ISLANDS, NAMING, hydration_of, names_in
from falsetrail.plan import Level
from falsetrail.runtime import script_file
from falsetrail.scan import CONTACT_CATEGORIES, Details, Edit, category_of, splice
from falsetrail.scan.spelling import digits_of, split_phone

_FOLDER = f"{markup.FOLDER}/live"
_FILE = rf"{_FOLDER}/[a-p]{{12}}(?:-[a-z0-9_-]+)?\.(?:js|css)"
_MARKS = r' data-falsetrail="[23]?"(?: nonce="[^"]*")?'
#: No attribute of these has room for a value, so the twin test may leave them out.
INCLUDE = re.compile(
    rf'<script(?: defer="")? src="[^"]*?({_FILE})"{_MARKS}></script>'
    rf'|<link media="\(scripting: none\)" rel="stylesheet" href="[^"]*?({_FILE})"{_MARKS}/>'
)
#: It differs with what the rest of the site's scripts need, so the twin test leaves it out too.
RUNTIME = re.compile(
    r'<script(?: defer=""| data-hydrates="[^"@]*"| data-ft-delay="\d{1,4}")? '
    rf'src="[^"@]*?({markup.FOLDER}/v3(?:-[a-z]+)?\.js)"{_MARKS}></script>'
)

#: Of texts that look like a contact and are none, one in 2**14 is drawn too, to no ill effect.
_SPARE_BITS = 14
_LAST_DIGITS = 7
_PLAIN_EMAIL = re.compile(r"\S+@\S+")
_PLAIN_PHONE = re.compile(r"[0-9 \xa0\u202f\u2010-\u2015()./+-]+")
_MARKUP = """() => {
  const inside = (root) => [...root.querySelectorAll("*")].flatMap(
    ({ shadowRoot }) => shadowRoot ? [shadowRoot.innerHTML, ...inside(shadowRoot)] : []);
  const copy = new DOMParser().parseFromString(document.documentElement.outerHTML, "text/html");
  copy.querySelectorAll("script:not([type*=ld]),style").forEach((node) => node.remove());
  return [copy.documentElement.outerHTML, ...inside(document)].join("<hr>");
}"""


@dataclass(frozen=True, eq=False)
class Drawing:
    """What the shield of one site must know."""

    #: The values in scripts, in their data and in what they show, each in all its spellings.
    values: Details = field(default_factory=dict)
    #: The values of the settings that the site's source asks for by name.
    named: Mapping[str, str] = field(default_factory=dict)
    level: Level = "invisible"
    site_url: str = ""
    words: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def version(self) -> str:
        """In the named values' files, so that a changed one is never shown from a stale cache."""
        return digest(json.dumps(sorted(self.named.items())), 12) if self.named else ""

    @cached_property
    def named_files(self) -> dict[str, bytes]:
        files = {}
        for name, value in self.named.items():
            code = encode({"text": value, "target": _target(value)})
            files[f"{name}.js"] = f'(self.falsetrailNamed||={{}})["{name}"]="{code}"\n'
            if self.level != "reveal":
                # Without scripts the owner's words cannot be replaced, so the value follows them.
                selector = ",".join(f'[{attribute}="{name}"]::after' for attribute in NAMING)
                text = f'"{css_escaped(f" {value}")}"'
                files[f"{name}.css"] = f"{selector}{{content:{text};content:{text}/{text}}}\n"
        return {f"{_FOLDER}/{self.version}-{n}": BOM_UTF8 + t.encode() for n, t in files.items()}


def as_drawn(document: Document, browser: Browser) -> Document:
    """Return the page as it is once its scripts have run."""
    source = browser.visit(versions.plain(document), lambda tab: tab.page.evaluate(_MARKUP))
    # The mark outranks whatever encoding the page declares.
    return document.with_data(source.encode("utf-8-sig", errors="replace"))


def with_live_shield(document: Document, drawing: Drawing) -> Document:
    """Return a page that is otherwise protected already, with the shield."""
    page, site_url = document.page, drawing.site_url
    if not policy.can_run_scripts(document, site_url):
        return document
    if not versions.is_protected(document):
        document = add_runtime(document, site_url) or document
    roots = hydration.roots if (hydration := hydration_of(document)) else ""
    # Astro's router may show a page with islands next.
    script = _script(drawing, language_of(page), ISLANDS if ASTRO_ROUTER in page.source else roots)
    root = urlsplit(site_url).path or host_root(document) or to_root(document.name)
    nonces, tags = policy.page_permission(document, site_url).nonces, []
    for each in (each for each in names_in(page) if each in drawing.named):
        stem = f"{root}{_FOLDER}/{drawing.version}-{each}"
        tags.append(markup.script_tag(f"{stem}.js", nonces.get("script")))
        if drawing.level != "reveal":
            sheet = markup.stylesheet_tag(f"{stem}.css", nonces.get("style"))
            tags.append(sheet.replace("<link", '<link media="(scripting: none)"'))
    name, page = f"{_FOLDER}/{digest(script, 12)}.js", document.page
    tags.append(markup.script_tag(root + name, nonces.get("script")))
    runtime = max(token for token in page.find("script") if "data-falsetrail" in page.tokens[token])
    # The shield draws through the part of the runtime that plain pages do without.
    text = page.tokens[runtime].replace(f"/{PLAIN}", f"/{SCRIPTED}") + "".join(tags)
    source = splice(page.source, [Edit(*page.span(runtime), text)])
    return document.with_text(source, {name: script, **drawing.named_files})


def without_includes(source: str) -> str:
    """Return a page without the tags that load the runtime and its add-ons."""
    source = originals.TAG.sub("", source) if "/documents-" in source else source
    return RUNTIME.sub("", INCLUDE.sub("", source) if _FOLDER in source else source)


def as_meant(original: Document, protected: Document) -> Document:
    """The original with its named values filled in and nothing shielded, to compare a copy with."""
    found = [*RUNTIME.finditer(protected.text), *INCLUDE.finditer(protected.text)]
    assets = {name: protected.asset(name) or b"" for name in (m[1] or m[2] for m in found)}
    if not any(re.search(rb'"named": "[a-p]', data) for data in assets.values()):
        return original
    nothing = f'"digests": "{_digests({})}"'.encode()
    assets = {name: re.sub(rb'"digests": "\w+"', nothing, data) for name, data in assets.items()}
    for path in (protected.root / _FOLDER).glob("*-*") if protected.root else ():
        assets.setdefault(f"{_FOLDER}/{path.name}", path.read_bytes())
    # Under another mark, so that undoing our protection leaves them.
    tags = re.sub(r'falsetrail="\d"', 'falsetrail=""', "".join(match[0] for match in found))
    head = placement.head_position(original.page)
    return original.with_text(splice(original.text, [Edit(head, head, tags)]), assets)


@lru_cache(maxsize=16)
def _script(drawing: Drawing, language: str, roots: str) -> bytes:
    words = words_for(language, drawing.words)
    return script_file(
        "live",
        digests=_digests(drawing.values),
        named=drawing.version,
        roots=roots,
        waits=drawing.level == "reveal",
        words={category: words.neutral(category) for category in CONTACT_CATEGORIES},
        show={category: words.show(category) for category in CONTACT_CATEGORIES},
    )


def _digests(spellings: Details) -> str:
    """Return what the runtime's digests.js reads."""
    emails, phones, phrases = set[str](), set[str](), set[str]()
    for value in spellings.get("email", ()):
        (emails if _PLAIN_EMAIL.fullmatch(value) else phrases).add(value)
    for value in spellings.get("phone", ()):
        if len(digits := split_phone(value)[1]) < _LAST_DIGITS:
            digits = digits_of(value)
        if len(digits) >= _LAST_DIGITS:
            phones.add(digits[-_LAST_DIGITS:])
        if len(digits) < _LAST_DIGITS or not _PLAIN_PHONE.fullmatch(value):
            phrases.add(value)
    for value in spellings.get("address", ()):
        phrases.update(_street_lines(value))
    shift = max(32 - _SPARE_BITS - max(len(emails), len(phones)).bit_length(), 0)
    kinds = ((emails, shift), (phones, shift), (phrases, 0))
    digests = [sorted({_fnv(text) >> bits for text in texts}) for texts, bits in kinds]
    # How far into a text a phrase can reach: a script may put more between its words.
    return encode([*digests, shift, max(map(len, phrases), default=0) + 40])


def _street_lines(address: str) -> Iterable[str]:
    """The address, and each run of its parts that begins with a number and a name."""
    yield address
    parts = re.split(r"[,，;\n]", address)
    for first, part in enumerate(parts):
        if digits_of(part) and re.search(r"[^\W\d_]{4}", part) and len(part.split()) > 2:
            yield from (" ".join(parts[first:last]) for last in range(first + 1, len(parts) + 1))
            return


def _fnv(text: str) -> int:
    """FNV-1a of the letters, digits and "@", as the signed number that JavaScript has."""
    digest = 0x811C9DC5
    for char in text:
        if (char.isalnum() or char == "@") and ord(char) <= 0xFFFF:
            digest = (digest ^ ord(char.lower()[0])) * 0x01000193 & 0xFFFFFFFF
    return digest - (digest >> 31 << 32)


def _target(value: str) -> str:
    targets = {"email": f"mailto:{value}", "phone": "tel:" + re.sub(r"\(0\)|[^\d+]", "", value)}
    return targets.get(category_of(value), "")
