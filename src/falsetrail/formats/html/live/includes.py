"""The tags that load the live shield and named values, and the names of their files."""

import re

from falsetrail.formats.html.v2.markup import FOLDER as OUR_FOLDER

FOLDER = f"{OUR_FOLDER}/live"
DIGEST_LENGTH = 12

_FILE = rf"{FOLDER}/[a-p]{{{DIGEST_LENGTH}}}(?:-[a-z0-9_-]++)?\.(?:js|css)"
_OUR_FILE = re.compile(rf"(?:^|/){_FILE}$")
_MARKS = r' data-falsetrail="2"(?: nonce="[^"]*+")?'
#: No attribute of these has room for a value, so the twin test may leave them out.
INCLUDE = re.compile(
    rf'<script(?: defer="")? src="[^"]*?({_FILE})"{_MARKS}></script>'
    rf'|<link media="\(scripting: none\)" rel="stylesheet" href="[^"]*?({_FILE})"{_MARKS}/>'
)


def is_our_file(name: str) -> bool:
    return bool(_OUR_FILE.search(name))


def without_includes(source: str) -> str:
    return INCLUDE.sub("", source) if FOLDER in source else source
