import io

import docx
import pypdfium2
import pytest

from falsetrail.bench.datasets import open_dataset
from falsetrail.bench.datasets.conversion import convert
from falsetrail.errors import FalsetrailError
from falsetrail.formats import load_document
from falsetrail.scan.known import contains

PAGE = b"""<title>Tab</title><style>p {}</style><h1>Ada <b>Fell</b></h1><!-- note -->
<p>One\x01 <a href="mailto:a@fell.example">mail</a><br>two<ul><li>item</ul>
<table><tr><th>Key<td>value<table><tr><td>inner</table><tr><td>short</table>
<table></table><script>run()</script>end"""


def text_of(document):
    if document.format == "pdf":
        pages = pypdfium2.PdfDocument(document.data)
        return "\n".join(page.get_textpage().get_text_bounded() for page in pages)
    if document.format == "docx":
        paragraphs = docx.Document(io.BytesIO(document.data)).element.xpath("//w:p")
        return "\n".join(paragraph.text for paragraph in paragraphs)
    return document.text


@pytest.mark.parametrize(("format", "count"), [("pdf", 3), ("docx", 20), ("markdown", 20)])
def test_a_converted_profile_keeps_its_labels(browser, format, count):
    for profile in open_dataset("synthetic", count):
        converted = convert(profile.document, format, browser)
        # Opening it again proves that the name and the bytes agree.
        text = text_of(load_document(converted.name, converted.data))
        for category, label in profile.labels.items():
            # A printed page wraps a long address.
            read = "".join(text.split()) if category == "email" else text
            assert contains(read, category, label), (profile.id, category)


def test_word_keeps_structure_and_links():
    converted = convert(load_document("cv.html", PAGE), "docx", None)
    word = docx.Document(io.BytesIO(converted.data))
    assert [(paragraph.style.name, paragraph.text) for paragraph in word.paragraphs] == [
        ("Heading 1", "Ada Fell"),
        ("Normal", "One mail\ntwo"),
        ("List Bullet", "item"),
        ("Normal", "end"),
    ]
    assert word.paragraphs[1].hyperlinks[0].address == "mailto:a@fell.example"
    (table,) = word.tables
    assert [cell.text.strip() for row in table.rows for cell in row.cells] == [
        "Key",
        "value",
        "short",
        "",
    ]
    assert table.cell(0, 1).tables[0].cell(0, 0).text == "inner"


def test_word_takes_the_deepest_page_that_opens():
    page = b"<table><tr><td>" * 80 + b"deep"
    assert "deep" in text_of(convert(load_document("cv.html", page), "docx", None))


def test_only_html_converts():
    notes = load_document("cv.md", b"# Ada")
    assert convert(notes, "markdown", None) is notes
    with pytest.raises(FalsetrailError, match=r"cv\.md: cannot convert markdown to pdf"):
        convert(notes, "pdf", None)


def test_an_address_in_a_narrow_column_stays_on_one_line_of_the_pdf(browser):
    from pages import html, page

    from falsetrail.documents.pdf.pages import pdf_text

    email = "maximiliane.varro-quill@harbour-office.example"
    narrow = page(html(f'<p style="width:9em;overflow-wrap:anywhere">Write to {email}</p>'))
    assert email in pdf_text(convert(narrow, "pdf", browser).data)
