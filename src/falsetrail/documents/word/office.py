"""Lay a Word file out with LibreOffice, which is given nothing to fetch and nothing to run."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from copy import deepcopy
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL.Image import Image

from falsetrail.document import Document
from falsetrail.documents.contents import Element, local_name
from falsetrail.documents.pdf.pages import check_pdf, each_sheet
from falsetrail.documents.word.package import W, open_package
from falsetrail.documents.word.runs import detach, fields, new_element, unlink, unwrap
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.limits import MAX_RENDER_SECONDS

# The first start also builds LibreOffice's profile.
_TIMEOUT = 3 * MAX_RENDER_SECONDS
# One profile serves one LibreOffice at a time.
_LOCK = threading.Lock()
_PROGRAMS = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
_INSTALL = {
    "darwin": "brew install --cask libreoffice",
    "win32": "winget install TheDocumentFoundation.LibreOffice",
}
# Fields that fetch, and fields that would change between the two pictures of a comparison.
_LIVE_FIELD = re.compile(r"\s*(INCLUDE|IMPORT|LINK|DDE|DATABASE|DATE|TIME)", re.IGNORECASE)
# What can refer to other files, and tracked deletions, which are no part of the final text.
_LEFT_OUT = ("altChunk", "mailMerge", "OLEObject", "svgBlip", "del", "sdtPr", "sdtEndPr")
#: Pixels to the point: 576 dpi, at which a picture of text prints as sharply as text.
WORD_SCALE = 8
# In twentieths of a point: as wide as Word allows, so that no word wraps.
_SHEET = (
    '<w:pgSz w:w="31000" w:h="4000"/><w:pgMar w:top="400" '
    'w:right="400" w:bottom="400" w:left="400" w:header="0" w:footer="0" w:gutter="0"/>'
)
_PLAIN_PARAGRAPH = (
    '<w:pPr><w:pageBreakBefore w:val="0"/><w:numPr><w:numId w:val="0"/></w:numPr>'
    '<w:spacing w:line="240" w:lineRule="auto"/><w:ind w:left="0" w:right="0" w:firstLine="0"/>'
    '<w:jc w:val="left"/></w:pPr>'
)
_PAGE_BREAK = '<w:r><w:br w:type="page"/></w:r>'
_SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
<prop oor:name="DisableActiveContent"><value>true</value></prop>
</item>
</oor:items>
"""


def as_pdf(document: Document) -> Document:
    """Return the file's pages as LibreOffice prints them."""
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if not program:
        command = _INSTALL.get(sys.platform, "sudo apt-get install libreoffice-writer")
        raise UnavailableError(f"LibreOffice is needed to draw a Word file. Run: {command}")
    with _LOCK:
        return _convert(program, document.name, document.data)


def pictures_of(document: Document, runs: list[Element]) -> list[tuple[Image, float] | None]:
    """Return a picture of each run in the file's own styles, and its depth below the baseline."""
    package = open_package(document)
    (body := package.body).clear()
    # LibreOffice drops the page break before a paragraph whose style is not defined.
    defined = (style for root in package.trees.values() for style in root.findall(f"{W}style"))
    styles = {style.get(f"{W}styleId") for style in defined}
    for run in runs:
        paragraph = new_element("p", _PLAIN_PARAGRAPH)
        body.extend([paragraph, new_element("p", _PAGE_BREAK)])
        named = next(run.iterancestors(f"{W}p")).findall(f"{W}pPr/{W}pStyle")
        paragraph[0][:0] = [deepcopy(each) for each in named if each.get(f"{W}val") in styles]
        # Text without a colour of its own turns white on a dark paragraph or cell.
        holders = run.iterancestors(f"{W}p", f"{W}tc")
        shades = (s for h in holders for s in h.findall(f"{W}{local_name(h.tag)}Pr/{W}shd"))
        fills = [shade for shade in shades if shade.get(f"{W}fill", "auto") != "auto"]
        paragraph[0][-3:-3] = deepcopy(fills[:1])
        paragraph.append(deepcopy(run))
    body[-1] = new_element("sectPr", _SHEET)
    sheets = as_pdf(document.with_data(package.save()))
    pictures = each_sheet(sheets.data, lambda sheet: sheet.lone_line(WORD_SCALE))
    if len(pictures) != len(runs):
        raise FalsetrailError(f"{document.name}: LibreOffice did not draw each value by itself")
    return pictures


# Reading a file by OCR, comparing it and reporting on it all need the same pages.
@lru_cache(maxsize=4)
def _convert(program: str, name: str, data: bytes) -> Document:
    with TemporaryDirectory(prefix="falsetrail-") as folder:
        source = Path(folder, "document.docx")
        source.write_bytes(_self_contained(Document(name, "docx", data)))
        profile = f"-env:UserInstallation={Path(_profile().name).as_uri()}"
        options = ["--headless", "--norestore", "--infilter=MS Word 2007 XML"]
        _run([program, profile, *options, "--convert-to", "pdf", "--outdir", folder, source], name)
        if not source.with_suffix(".pdf").is_file():
            raise FalsetrailError(f"{name}: LibreOffice could not open the file")
        printed = Document(name, "pdf", source.with_suffix(".pdf").read_bytes())
    check_pdf(printed)
    return printed


@cache
def _profile() -> TemporaryDirectory[str]:
    """Make a profile that lasts until Python exits. An open LibreOffice locks the user's own."""
    folder = TemporaryDirectory(prefix="falsetrail-office-", ignore_cleanup_errors=True)
    Path(folder.name, "user").mkdir()
    Path(folder.name, "user", "registrymodifications.xcu").write_text(_SETTINGS, encoding="utf-8")
    return folder


def _run(command: list[str | Path], name: str) -> None:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            process.wait(_TIMEOUT)
        except subprocess.TimeoutExpired as error:
            cause = f"LibreOffice did not draw the file within the limit of {_TIMEOUT} seconds"
            raise FalsetrailError(f"{name}: {cause}") from error
        finally:
            # `soffice` is only a launcher, so its children are ended too.
            if process.poll() is None and sys.platform == "win32":
                command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
                subprocess.run(command, capture_output=True)
            elif process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def _self_contained(document: Document) -> bytes:
    """Return the file without its references to other files and to the web."""
    package = open_package(document)
    for links in package.links.values():
        for index, link in enumerate(links):
            # An embedded document has references of its own. Its stored picture is still drawn.
            is_embedded = link.kind in ("aFChunk", "oleObject", "package")
            if link.kind != "hyperlink" and (link.is_external or ":" in link.target or is_embedded):
                links[index] = link._replace(target="absent", is_external=False)
    for root in package.trees.values():
        for field in fields(root):
            if _LIVE_FIELD.match(field.instruction):
                unlink(field)
        for each in list(root.iter("{*}*")):
            if local_name(each.tag) in _LEFT_OUT:
                detach(each)
            elif each.tag in (f"{W}sdt", f"{W}sdtContent"):
                # A control would become a form field, which is drawn otherwise.
                unwrap(each)
            for key in [key for key in each.attrib if local_name(key) in ("src", "href")]:
                del each.attrib[key]
    return package.save()
