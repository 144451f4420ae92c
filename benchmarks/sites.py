"""Sites of any size, made of the corpus's homepages with one owner's contacts in a footer."""

import re
import shutil
from pathlib import Path

from measuring import CORPUS

DETAILS = {
    "email": "ines@quillby.test",
    "phone": "+1 415 555 0199",
    "address": "7 Marram Road, Quillby, CA 00912",
}
FLAGS = [f"--detail={category}={value}" for category, value in DETAILS.items()]
_FOOTER = (
    '<footer><p><a href="mailto:{email}">{email}</a></p><p>{phone}</p><p>{address}</p>'
    "<p>Page {number}</p></footer>"
)


def write_site(folder: Path, pages: int, length: int = 1, design: str = "*") -> Path:
    """No two pages are the same. `length` repeats each page's body, footer included."""
    sources = sorted(p for p in CORPUS.glob(f"{design}/index.html") if "bio-" not in p.parent.name)
    for number in range(pages):
        source = sources[number % len(sources)]
        theme = folder / source.parent.name
        if number < len(sources):
            not_assets = shutil.ignore_patterns("index.html", "case.json", "LICEN*")
            shutil.copytree(source.parent, theme, ignore=not_assets)
        page = source.read_bytes()
        start, end = re.match(rb"(?is)(?:.*?<body\b[^>]*>)?(.*?)(?:</body>|\Z)", page).span(1)
        body = page[start:end] + _FOOTER.format(number=number, **DETAILS).encode()
        (theme / f"page-{number}.html").write_bytes(page[:start] + body * length + page[end:])
    return folder
