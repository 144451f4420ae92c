"""The tags that load the live shield and named values, and the names of their files."""

import re

from falsetrail.formats.html.v2.markup import FOLDER as OUR_FOLDER
from falsetrail.formats.html.v2.markup import RUNTIME

FOLDER = f"{OUR_FOLDER}/live"
DIGEST_LENGTH = 12

_FILE = rf"{FOLDER}/[a-p]{{{DIGEST_LENGTH}}}(?:-[a-z0-9_-]+)?\.(?:js|css)"
_OUR_FILE = re.compile(rf"(?:^|/){_FILE}$")
_MARKS = r' data-falsetrail="2?"(?: nonce="[^"]*")?'
#: No attribute of these has room for a value, so the twin test may leave them out.
INCLUDE = re.compile(
    rf'<script(?: defer="")? src="[^"]*?({_FILE})"{_MARKS}></script>'
    rf'|<link media="\(scripting: none\)" rel="stylesheet" href="[^"]*?({_FILE})"{_MARKS}/>'
)
# The runtime follows at once only in a page that got it with the shield.
_ALL = re.compile(
    rf"(?:{INCLUDE.pattern})"
    rf'(?:<script defer="" src="[^"]*?{OUR_FOLDER}/{RUNTIME}"{_MARKS}></script>)?'
)


def is_our_file(name: str) -> bool:
    return bool(_OUR_FILE.search(name))


def without_includes(source: str) -> str:
    return _ALL.sub("", source) if FOLDER in source else source
