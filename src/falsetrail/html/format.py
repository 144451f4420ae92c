"""HTML as a format."""

import re
from collections.abc import Iterable

from falsetrail.document import Document
from falsetrail.formats import FileFormat, check_is_text, data_urls
from falsetrail.html import versions
from falsetrail.html.places import check_marks
from falsetrail.html.protecting.steps import protect_page
from falsetrail.html.segments import page_segments
from falsetrail.limits import MAX_MARKUP_BYTES
from falsetrail.plan import Defended, Plan
from falsetrail.scan import Details
from falsetrail.scan.segments import Segment

_PAGE_START = re.compile(
    rb"(?is)(?:\xef\xbb\xbf|\s|<!--(?:(?!-->).)*-->|<\?xml[^>]*>)*"
    rb"<(?:!doctype html|html|head|body)\b"
)


class Html(FileFormat):
    """Web pages. Comparing and picturing them takes a browser, so `verification` does that."""

    suffixes = (".html", ".htm", ".xhtml", ".shtml")
    max_bytes = MAX_MARKUP_BYTES
    #: The text of the file, and the text of the running page.
    main_readers = ("text", "inner-text")

    def recognises(self, start: bytes) -> bool:
        return bool(_PAGE_START.match(start))

    def check(self, document: Document) -> None:
        check_is_text(document)
        # Building the page enforces the limit on tags.
        check_marks(document)

    def segments(self, document: Document) -> Iterable[Segment]:
        return page_segments(versions.plain(document))

    def attachments(self, document: Document) -> Iterable[tuple[str, bytes]]:
        return data_urls(document.text)

    def decoys(self, document: Document) -> Details:
        return versions.decoys_in(document)

    def protect(self, document: Document, plan: Plan) -> Defended:
        return protect_page(document, plan)


HTML = Html()
