"""Page format 1: the markup that we write, and how to read it back.

    <ft-v><ft-i>jo<ft-x hidden>scrap</ft-x>hn</ft-i></ft-v>     a cloaked value
    <ft-r data-ft-text=CODE>...<button>...</button></ft-r>      a value behind a button
    <a href=PAGE data-ft-link=CODE data-ft-kind=SCHEME>         a link, and its page without scripts
    <p hidden inert data-ft-note><ft-note hidden>...            the prompt

Custom element names, because a theme's rule for `span` would show a hidden one. The inner <ft-i>
keeps an aria snapshot from putting the visible pieces together. Each value is also wrapped in a
<data>, which reader view knows for a part of a sentence, and which themes leave alone.
"""

import html
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import pairwise

from falsetrail.details import Category, Details, merge, parse_category
from falsetrail.editing.prompt import stated_decoys
from falsetrail.editing.weaving import Insertion
from falsetrail.errors import FalsetrailError
from falsetrail.markup.page import Piece, unescape

FORMAT = 1
FOLDER = "falsetrail"
SCRIPT, STYLESHEET = f"{FOLDER}/v{FORMAT}.js", f"{FOLDER}/v{FORMAT}.css"
_OUR_FILE = re.compile(rf"(?:^|/){FOLDER}/(?:v\d+\.(?:js|css)|to-[a-p]+\.html)$")

# Minifiers drop quotes, so reading back does not insist on them.
_CODE = r"""["']?([a-p]*+)["']?"""
_INSERTION = re.compile(r"<ft-x\b[^<>]*+>[^<]*+</ft-x>")
_LEAD = re.compile(r"""<ft-x\b[^<>]*?data-ft=["']?(email|phone|address)[^<>]*+>([^<]*+)<""")
_REVEAL = re.compile(rf"<ft-r data-ft-text={_CODE}>(?:[^<]++|<(?!/?ft-r\b))*+</ft-r>")
_PHRASE = re.compile(r"<data [^<>]*?data-ft-value[^<>]*+>([^<]*+)</data>")
_WRAPPER = re.compile(r"</?ft-[vi]>")
_NOTE = re.compile(r"<ft-note\b[^<>]*+>([^<]*+)</ft-note>")
_WHOLE_NOTE = re.compile(
    r"<p [^<>]*?data-ft-note[^<>]*+><ft-note\b[^<>]*+>[^<]*+</ft-note>(?:</p>)?"
    r"|<ft-note\b[^<>]*+>[^<]*+</ft-note>"
)
_LINK = re.compile(
    rf"""href=["']?[^\s"'<>=]*+["']? data-ft-link={_CODE}(?: data-ft-kind=["']?\w*+["']?)?"""
)
_INCLUDE = re.compile(r"<(?:link|script) [^<>]*?data-falsetrail=[^<>]*+>(?:</script>)?")
_VERSION = re.compile(r"""<script [^<>]*?data-falsetrail=["']?(\d{1,9})""")


def is_our_file(name: str) -> bool:
    return bool(_OUR_FILE.search(name))


@cache
def shared_assets() -> dict[str, bytes]:
    folder = files("falsetrail.formats.html.v1") / "assets"
    # Without the mark they are read in the page's encoding, which may be UTF-16.
    return {
        name: BOM_UTF8 + (folder / name.partition("/")[2]).read_bytes()
        for name in (SCRIPT, STYLESHEET)
    }


def letters(data: bytes) -> str:
    """Without digits, so that nothing in it can be taken for a phone number."""
    return "".join(chr(97 + (byte >> 4)) + chr(97 + (byte & 15)) for byte in data)


def _mask(data: bytes) -> bytes:
    return bytes(byte ^ ((index * 29 + 83) & 255) for index, byte in enumerate(data))


def encode(text: str) -> str:
    """Obscured from those who do not know this format; it is no secret from those who do."""
    return letters(_mask(text.encode()))


def decode(code: str) -> str:
    pairs = zip(code[::2], code[1::2], strict=False)
    data = bytes((ord(high) - 97) << 4 | ord(low) - 97 for high, low in pairs)
    return _mask(data).decode(errors="replace")


def _hidden(text: str, category: Category | None = None) -> str:
    label = f' data-ft="{category}"' if category else ""
    return f"<ft-x hidden{label}>{html.escape(text, quote=False)}</ft-x>"


def cloaked(
    source: str, piece: Piece, category: Category, insertions: Iterable[Insertion], shadow: slice
) -> str:
    """The piece's own source, entities and all, with the insertions between its characters.

    `shadow` is the part that the script moves out of scrapers' reach.
    """
    cells = [source[start:end] for start, end in pairwise(piece.positions)]
    lead = ""
    for offset, text in insertions:
        if offset:
            cells[offset - 1] += _hidden(text)
        else:
            lead = _hidden(text, category)
    if inner := "".join(cells[shadow]):
        cells[shadow] = [f"<ft-v><ft-i>{inner}</ft-i></ft-v>"]
    return _phrase(lead + "".join(cells))


def _phrase(content: str) -> str:
    return f'<data value="" data-ft-value>{content}</data>'


def behind_button(text: str, category: Category, decoy: str, in_control: bool) -> str:
    """With no `decoy`, a later part of a value: it appears when the first one's button is used."""
    content = ""
    if decoy:
        tag, attributes = ("ft-b", "") if in_control else ("button", ' type="button"')
        label = f'<{tag}{attributes} lang="en">Show {category}</{tag}>'
        content = _hidden(f" {decoy}; ", category) + label
    return _phrase(f'<ft-r data-ft-text="{encode(text)}">{content}</ft-r>')


def rerouted_link(target: str, fallback_url: str, scheme: str) -> str:
    kind = f' data-ft-kind="{scheme}"' if scheme else ""
    return f'href="{fallback_url}" data-ft-link="{encode(target)}"{kind}'


def note(prompt: str, *, own_paragraph: bool) -> str:
    """The paper's filter keeps paragraphs, so the prompt is one, or sits in one."""
    text = html.escape(f" {prompt} ", quote=False)
    if own_paragraph:
        return f"<p hidden inert data-ft-note><ft-note hidden>{text}</ft-note></p>"
    return f"<ft-note hidden inert data-ft-note>{text}</ft-note>"


def includes(to_root: str, level: str) -> str:
    return (
        f'<link rel="stylesheet" href="{to_root}{STYLESHEET}" data-falsetrail="{FORMAT}">'
        f'<script defer src="{to_root}{SCRIPT}" data-falsetrail="{FORMAT}" data-ft-level="{level}">'
        "</script>"
    )


def check_version(source: str, name: str) -> None:
    if (
        "data-falsetrail" in source
        and (match := _VERSION.search(source))
        and int(match[1]) > FORMAT
    ):
        raise FalsetrailError(f"{name}: protected in page format {match[1]}; upgrade falsetrail")


def is_reveal(source: str) -> bool:
    return bool(re.search(r"""data-ft-level=["']?reveal""", source))


def unprotect(source: str) -> str:
    """The page without our markup. What was cleared from its metadata does not come back."""
    if "data-falsetrail" not in source:
        return source
    source = _REVEAL.sub(lambda match: html.escape(decode(match[1]), quote=False), source)
    source = _LINK.sub(lambda match: f'href="{html.escape(decode(match[1]))}"', source)
    for pattern in (_INSERTION, _WRAPPER, _WHOLE_NOTE, _INCLUDE):
        source = pattern.sub("", source)
    return _PHRASE.sub(r"\1", source)


def decoys_in_prompt(source: str) -> Details:
    return stated_decoys(unescape(" ".join(_NOTE.findall(source))))


def decoys_in(source: str) -> Details:
    """The false values that a protected page states."""
    if "<ft-" not in source:
        return {}
    leads = (
        {parse_category(kind): [unescape(text).strip("; ")]} for kind, text in _LEAD.findall(source)
    )
    return merge(decoys_in_prompt(source), *leads)
