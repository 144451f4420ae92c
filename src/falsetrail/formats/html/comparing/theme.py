"""Whether a page was compared in its real theme."""

from collections.abc import Iterator

from falsetrail.document import Document
from falsetrail.formats.html.references import (
    base_of,
    is_remote,
    local_assets,
    resolve,
    stylesheet_urls,
)


def unchecked_theme(page: Document, remote_assets: bool) -> Iterator[str]:
    urls = stylesheet_urls(page)
    if not remote_assets and any(map(is_remote, urls)):
        yield (
            "A remote stylesheet was blocked, so the real theme went unchecked. "
            "--remote-assets lets it load."
        )
    found = local_assets(page, urls)
    names = (resolve(url, base_of(page)) for url in urls)
    # A site built for a sub-path names its files with that path in front.
    absent = [n for n in names if n and n not in found and not page.asset(n.partition("/")[2])]
    if absent:
        yield f"The stylesheet {absent[0]} is not in the folder, so the real theme went unchecked."
