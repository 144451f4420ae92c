"""Small PDF and Word files of a fictional person, for the tests of those formats."""

import io
import os
import shutil
import subprocess
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import ExifTags, Image

from falsetrail import plugins
from falsetrail.documents.pdf import pages as pdf_pages
from falsetrail.formats import format_of, load_document
from falsetrail.plan import Plan
from falsetrail.scan.decoys import full_prompt, invent_decoys
from falsetrail.scan.known import contains

EMAIL, PHONE, ADDRESS = "mira.voss@quillon.example", "+44 20 7946 0321", "27 Tanners Row, Ludwick"
DETAILS = {"email": [EMAIL], "phone": [PHONE], "address": [ADDRESS]}
DECOYS = invent_decoys(DETAILS, list(DETAILS), 0)
PDF_EXTRACTORS = ("pypdf", "pdfminer", "pdfium")
WORD_EXTRACTORS = ("python-docx", "mammoth", "docx-xml")
LINES = f"BT /F 11 Tf 14 TL 30 160 Td (Mira Voss) Tj (Mail: {EMAIL} or call {PHONE}.) ' ET"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:r="{RELATIONSHIPS}" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape" '
    'xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture"'
)

needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is missing")


def plan(details=DETAILS, prompt=False):
    decoys = invent_decoys(details, list(details), 0)
    return Plan(details, decoys, full_prompt(decoys) if prompt else "", "invisible", 0)


def by_itself(document, details=DETAILS, prompt=False):
    return format_of(document).protect(document, plan(details, prompt))


def drawn(data, scale=2):
    """The first page of a PDF."""
    return pdf_pages.each_sheet(data, lambda sheet: sheet.render(scale), [0])[0]


def unpacked(document):
    """A PDF with all its streams decoded, as `qpdf --qdf` writes it; a Word file's parts."""
    if document.format != "pdf":
        return b"\n".join(n.encode() + data for n, data in unzipped(document.data).items())
    with pikepdf.open(io.BytesIO(document.data)) as pdf:
        assert pdf.check_pdf_syntax() == []
        level = pikepdf.StreamDecodeLevel.generalized
        pdf.save(file := io.BytesIO(), qdf=True, compress_streams=False, stream_decode_level=level)
    return file.getvalue()


def poppler(data, *command):
    """What one of poppler's programs prints, which must find nothing wrong with the file."""
    if not shutil.which("pdftotext"):
        pytest.skip("poppler is missing")
    done = subprocess.run(command or ["pdftotext", "-", "-"], input=data, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def read(reader, document):
    return plugins.load("reader", reader).read(document, None).text


def found(text, details=DETAILS):
    return {key for key, values in details.items() if any(contains(text, key, v) for v in values)}


def pdf_bytes(*pages, edit=None, **options):
    """A PDF with a page for each content stream, and Helvetica as /F."""
    pdf = pikepdf.new()
    font = pdf.make_indirect(
        Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    )
    for content in pages or [LINES]:
        page = pdf.add_blank_page(page_size=(400, 200))
        page.Resources = Dictionary(Font=Dictionary(F=font))
        page.Contents = pdf.make_stream(content.encode("latin-1"))
    if edit:
        edit(pdf)
    file = io.BytesIO()
    pdf.save(file, **options)
    return file.getvalue()


def pdf_file(*pages, **options):
    return load_document("cv.pdf", pdf_bytes(*pages, **options))


def edited_pdf(document, edit):
    file = io.BytesIO()
    with pikepdf.open(io.BytesIO(document.data)) as pdf:
        edit(pdf)
        pdf.save(file)
    return document.with_data(file.getvalue())


def scanned_pdf(text_layer=""):
    """A picture of the usual page. A scanner may lay the text that it recognised over it."""
    picture = drawn(pdf_bytes(), 4).convert("L")

    def edit(pdf):
        image = pdf.make_stream(
            picture.tobytes(), Subtype=Name.Image, ColorSpace=Name.DeviceGray, BitsPerComponent=8
        )
        image.Width, image.Height = picture.size
        pdf.pages[0].Resources.XObject = Dictionary(Scan=image)

    return pdf_file(f"q 400 0 0 200 0 0 cm /Scan Do Q 3 Tr {text_layer}", edit=edit)


def from_tex(body, preamble="", engine="pdflatex"):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is missing")
    source = rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    with TemporaryDirectory() as folder:
        Path(folder, "cv.tex").write_text(source, encoding="utf-8")
        command = [engine, "-interaction=batchmode", "cv.tex"]
        fixed = {**os.environ, "SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"}
        subprocess.run(command, cwd=folder, env=fixed, capture_output=True, check=True)
        return load_document("cv.pdf", Path(folder, "cv.pdf").read_bytes())


def photo(kind="JPEG", artist="", position=True, **options):
    """A small picture that is turned by its EXIF, and may say where it was taken."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, artist
    if position:
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (51.0, 28.0, 40.12), 3: "W", 4: (0.0, 0.0, 5.31)}
    picture = Image.linear_gradient("L").resize((24, 16)).convert("RGB")
    picture.save(file := io.BytesIO(), kind, exif=exif.tobytes(), **options)
    return file.getvalue()


def add_link(pdf, target):
    link = Dictionary(
        Subtype=Name.Link, Rect=[60, 140, 200, 158], A=Dictionary(S=Name.URI, URI=target)
    )
    pdf.pages[0].Annots = Array([*pdf.pages[0].get("/Annots", []), pdf.make_indirect(link)])


def form(pdf, content, **entries):
    return pdf.make_stream(content.encode(), Subtype=Name.Form, BBox=[0, 0, 400, 200], **entries)


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*children):
    return f"<w:p>{''.join(each if each[0] == '<' else run(each) for each in children)}</w:p>"


def field(instruction, result):
    """Its instruction is split across two runs, as Word often leaves it."""
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    code = '<w:r><w:instrText xml:space="preserve">{}</w:instrText></w:r>'.format
    halves = code(instruction[:24]) + code(instruction[24:])
    return mark("begin") + halves + mark("separate") + run(result) + mark("end")


def word_bytes(body, links=None, edit=None, parts=None):
    """A Word file with this body. `links` gives each relationship id its type and target."""
    document = docx.Document()
    for identifier, (kind, target) in (links or {}).items():
        document.part.rels.add_relationship(f"{RELATIONSHIPS}/{kind}", target, identifier, True)
    section = document.element.body.sectPr
    for child in list(docx.oxml.parse_xml(f"<w:body {NAMESPACES}>{body}</w:body>")):
        section.addprevious(child)
    if edit:
        edit(document)
    file = io.BytesIO()
    document.save(file)
    return zipped({**unzipped(file.getvalue()), **(parts or {})})


def word_file(body, **options):
    return load_document("cv.docx", word_bytes(body, **options))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def full_word_file():
    """With a value in each kind of place that a Word file has."""
    box = f"<w:txbxContent>{paragraph(f'Box: {PHONE}')}</w:txbxContent>"
    text_box = (
        '<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:inline>'
        '<wp:extent cx="2500000" cy="400000"/>'
        f'<wp:docPr id="1" name="{EMAIL}" descr="Call {PHONE}"/>'
        '<a:graphic><a:graphicData uri="http://schemas.microsoft.com/office/word/2010/'
        'wordprocessingShape"><wps:wsp><wps:cNvSpPr txBox="1"/><wps:spPr><a:xfrm><a:off x="0" '
        'y="0"/><a:ext cx="2500000" cy="400000"/></a:xfrm><a:prstGeom prst="rect"/></wps:spPr>'
        f"<wps:txbx>{box}</wps:txbx><wps:bodyPr/></wps:wsp></a:graphicData></a:graphic></wp:inline>"
        '</w:drawing></mc:Choice><mc:Fallback><w:pict><v:shape style="width:200pt;height:30pt">'
        f"<v:textbox>{box}</v:textbox></v:shape></w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    blue = '<w:color w:val="0563C1"/><w:u w:val="single"/>'
    control = '<w:sdtPr><w:dataBinding w:xpath="/a/mail" w:storeItemID="{0}"/><w:text/></w:sdtPr>'
    body = [
        paragraph("Mira Voss"),
        paragraph("Split: mira.v", run("oss@quil", "<w:b/>"), "lon.example, any day"),
        paragraph(f'<w:hyperlink r:id="mail">{run(EMAIL, blue)}</w:hyperlink>'),
        paragraph(f'<w:hyperlink r:id="site">{run("Homepage", blue)}</w:hyperlink>'),
        paragraph(field(f' HYPERLINK "mailto:{EMAIL}" ', "Write to me")),
        paragraph(f"<w:sdt>{control}<w:sdtContent>{run(EMAIL)}</w:sdtContent></w:sdt>"),
        paragraph(text_box),
        paragraph(
            f'<w:del w:id="9" w:author="M"><w:r><w:delText>{PHONE}</w:delText></w:r></w:del>'
        ),
    ]

    def edit(document):
        cell = document.add_table(1, 2).cell(0, 1)
        cell.text = "27 Tanners Row"
        cell.add_paragraph("Ludwick")
        document.add_paragraph()
        document.sections[0].header.paragraphs[0].text = f"Header\t{EMAIL}"
        document.sections[0].footer.paragraphs[0].text = f"Footer {PHONE}"
        document.core_properties.author = f"Mira Voss {EMAIL}"
        document.add_comment(document.paragraphs[0].runs, f"Old number: {PHONE}", author=EMAIL)

    links = {
        "mail": ("hyperlink", f"mailto:{EMAIL.replace('@', '%40')}?subject=Hello"),
        "site": ("hyperlink", "https://quillon.example/"),
    }
    bound = {"customXml/item1.xml": f"<a><mail>{EMAIL}</mail></a>"}
    return word_file("".join(body), links=links, edit=edit, parts=bound)
