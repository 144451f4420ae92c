"""A PDF that is protected by itself."""

import io
from dataclasses import replace

import pikepdf
import pytest
from cv_files import (
    ADDRESS,
    DECOYS,
    DETAILS,
    EMAIL,
    LINES,
    PDF_EXTRACTORS,
    PHONE,
    add_link,
    by_itself,
    form,
    found,
    full_word_file,
    needs_office,
    pdf_file,
    plan,
    poppler,
    read,
    unpacked,
)
from pikepdf import Array, Dictionary, Name

from falsetrail.documents.pdf import PDF
from falsetrail.documents.pdf import pages as pdf
from falsetrail.documents.word import office
from falsetrail.errors import FalsetrailError
from falsetrail.formats import load_document
from falsetrail.scan.decoys import full_prompt, stated_decoys
from falsetrail.site.contacts import detect


def assert_pictured(original):
    """The values are gone for every reader but the eye, and the rest is still text."""
    assert found(PDF.contents(original).text + read("pypdf", original))
    copy = by_itself(original).document
    for reader in (*PDF_EXTRACTORS, "pdf-annotations", "pdf-metadata"):
        assert found(read(reader, copy)) == set(), reader
    assert b"quillon" not in unpacked(copy).replace(b"https://quillon", b"")
    assert "Mira" in PDF.contents(copy).text
    assert [c.reason for c in PDF.compare(original, copy, DETAILS, {}, None) if c.reason] == []
    return copy


def with_page(**entries):
    def edit(file):
        for key, value in entries.items():
            file.pages[0][f"/{key}"] = value

    return edit


def test_extractors_get_neutral_words_and_nothing_false():
    defended = by_itself(pdf_file())
    texts = [read(reader, defended.document) for reader in PDF_EXTRACTORS]
    for text in (*texts, poppler(defended.document.data).decode()):
        assert " ".join(text.split()) == "Mira Voss Mail: [email address] or call [phone number]."
    assert defended.decoys == {} and "false" not in " ".join(defended.notices)


@pytest.mark.parametrize(
    "edit", [None, with_page(Rotate=90), with_page(CropBox=[20, 100, 380, 190])]
)
def test_a_prompt_reaches_every_extractor_and_changes_no_pixel(edit):
    original = pdf_file(edit=edit)
    protected = by_itself(original, prompt=True).document
    for reader in PDF_EXTRACTORS:
        assert stated_decoys(read(reader, protected)) == DECOYS, reader
    assert stated_decoys(poppler(protected.data).decode()) == DECOYS == PDF.decoys(protected)
    assert [c.reason for c in PDF.compare(original, protected, DETAILS, DECOYS, None)] == [""] * 3
    assert b"/Artifact BMC" in unpacked(protected)


def test_the_prompt_goes_on_the_pages_with_a_value():
    protected = by_itself(pdf_file("", LINES, ""), prompt=True).document
    texts = pdf.each_sheet(protected.data, pdf.Sheet.text_layer)
    assert [bool(stated_decoys(text)) for text in texts] == [0, 1, 0]


def test_an_owners_decoy_stays_text():
    decoys = {"address": ["1 Żółć) Tj (\\ 示例街"]}
    own = replace(plan(), decoys=decoys, prompt=full_prompt(decoys))
    protected = PDF.protect(pdf_file(), own).document
    for reader in PDF_EXTRACTORS:
        assert stated_decoys(read(reader, protected)) == decoys, reader


def test_only_named_properties_stay_and_without_the_values():
    def edit(file):
        with file.open_metadata() as xmp:
            xmp.update({"dc:title": f"CV {EMAIL}", "dc:creator": ["Mira Voss"], "dc:source": PHONE})
        file.docinfo.Home, file.Root.Lang = ADDRESS, "en-GB"

    original = pdf_file(edit=edit)
    assert found(read("pdf-metadata", original)) == set(DETAILS)
    protected = by_itself(original).document
    kept = {"title": "CV [email address]", "author": "Mira Voss", "producer": "falsetrail"}
    assert PDF.contents(protected).properties == kept
    assert b"/Lang (en-GB)" in unpacked(protected)


def test_protecting_is_deterministic_and_stacks_nothing():
    original = pdf_file("", LINES)
    once = by_itself(original, prompt=True).document
    assert by_itself(original, prompt=True).document.data == once.data
    assert read("pdfium", by_itself(once, prompt=True).document).count(DECOYS["email"][0]) == 1
    assert DECOYS["email"][0] not in read("pypdf", by_itself(once).document)
    assert detect(once, ["email"]) == {"email": [EMAIL]}


def test_a_signed_file_is_read_but_not_protected():
    def sign(file):
        signature = Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents="0")
        file.Root.AcroForm = Dictionary(Fields=[Dictionary(FT=Name.Sig, V=signature)])

    signed = pdf_file(edit=sign)
    assert EMAIL in PDF.contents(signed).text
    with pytest.raises(
        FalsetrailError, match=r"cv\.pdf: not protected, since it is signed.*redacted"
    ):
        by_itself(signed)


def in_forms(file):
    inner = form(file, LINES, Matrix=[0.9, 0, 0, 0.9, 5, -20])
    outer = form(file, "/Inner Do", Resources=Dictionary(XObject=Dictionary(Inner=inner)))
    inner.Resources = outer.Resources.Font = Dictionary(Font=file.pages[0].Resources.Font)
    for page in file.pages:
        page.Resources.XObject = Dictionary(Outer=outer)


def in_two_streams(file):
    halves = LINES.partition("Td")
    file.pages[0].Contents = Array(file.make_stream(half.encode()) for half in halves)


START = "BT /F 11 Tf 30 160 Td (Mira) Tj 0 -20 Td"
CRAFTED = {
    "kerned": (f"{START} [(Mail: mi) 20 (ra.v) -15.5 (oss@quillon.e) 9 (xample now)] TJ ET", None),
    "spaced": (
        f'{START} 80 Tz 3 Ts 14 TL 4 1.5 (Call {PHONE} or {EMAIL} now) " ( too) Tj ET',
        None,
    ),
    "letter by letter": (f"{START} {' '.join(f'({c}) Tj' for c in EMAIL)} ET", None),
    "backwards": (f"{START} 46.5 0 Td (@quillon.example) Tj -46.5 0 Td (mira.voss) Tj ET", None),
    "two lines": (f"{START} (27 Tanners) Tj 0 -14 Td (Row, Ludwick) Tj ET", None),
    "stray operand": (f"{START} [({EMAIL}) /Odd null] TJ ET", None),
    "slanted": (f"0.9 -0.3 0.3 0.9 0 0 cm {LINES}", None),
    "light on dark": (f"0.1 0.1 0.3 rg 0 0 400 200 re f 1 0.8 0 rg {LINES}", None),
    "blacked out": (f"{LINES} 55 140 140 16 re f", None),
    "scanned": (f"3 Tr {LINES}", None),
    "rotated page": (LINES, with_page(Rotate=270)),
    "cropped page": (LINES, with_page(CropBox=[20.3, 100.7, 380, 190])),
    "two streams": ("", in_two_streams),
    "replacement text": (f"{START} /Span <</ActualText ({EMAIL})>> BDC ({EMAIL}) Tj EMC ET", None),
}


@pytest.mark.parametrize("case", CRAFTED)
def test_the_value_goes_however_it_is_drawn(case):
    content, edit = CRAFTED[case]
    assert_pictured(pdf_file(content, edit=edit))


def test_it_reaches_a_form_that_two_pages_share():
    assert_pictured(pdf_file("/Outer Do", "1 0 0 1 20 -40 cm /Outer Do", edit=in_forms))


def test_it_takes_out_glyphs_that_only_their_replacement_text_explains():
    shown = f"{START} /Span <</ActualText ({EMAIL})>> BDC (mira.voss ~ quillon) Tj EMC ET"
    assert "quillon" not in read("pypdf", assert_pictured(pdf_file(shown)))


def test_a_long_file_keeps_its_other_pages_links_and_bookmarks():
    def edit(file):
        for url in ("mailto:mira.voss%40quillon.example", "https://maps.example/?q=27+Tanners+Row"):
            add_link(file, url)
        add_link(file, "https://quillon.example/")
        onward = Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], Border=[0, 0, 1], C=[1, 0, 0])
        onward.Dest = [file.pages[4].obj, Name.XYZ, 0, 150, 0]
        file.pages[0].Annots.append(onward)
        with file.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem(f"Contact {EMAIL}", 0))
            outline.root[0].children.append(pikepdf.OutlineItem("Moles", 4))

    other = "BT /F 11 Tf 30 160 Td (Moles) Tj ET"
    copy = assert_pictured(pdf_file(LINES, *[other] * 4, edit=edit))
    assert PDF.contents(copy).links == ("https://quillon.example/",)
    with pikepdf.open(io.BytesIO(copy.data)) as file, file.open_outline() as outline:
        assert file.pages[4].Contents.read_bytes() == other.encode()
        onward, (first,) = file.pages[0].Annots[-1], outline.root
        assert (onward.Dest[0], onward.Dest[3], onward.C) == (file.pages[4].obj, 150, [1, 0, 0])
        assert (first.title, first.children[0].title) == ("Contact [email address]", "Moles")


@pytest.mark.parametrize("name", ["/#CB#CE#CC#E5", "/Caf#E9", "/Caf#C3#A9"])
def test_a_copied_page_keeps_a_font_whose_name_is_in_any_encoding(name):
    def edit(file):
        fonts = pikepdf.Object.parse(f"<<{name} <</Subtype/Type1/BaseFont/Courier>>>>".encode())
        file.pages[4].Resources.Font = fonts

    other = "BT /F 11 Tf 30 160 Td (Moles) Tj ET"
    assert_pictured(pdf_file(LINES, *[other] * 3, other.replace("/F", name), edit=edit))


def test_a_filled_form_field_stays_readable():
    def edit(file):
        fonts = file.pages[0].Resources
        look = form(file, f"/Tx BMC BT /F 11 Tf 30 60 Td ({EMAIL}) Tj ET EMC", Resources=fonts)
        widget = Dictionary(Subtype=Name.Widget, FT=Name.Tx, T="mail", V=EMAIL, F=4)
        widget.Rect, widget.AP = [0, 0, 400, 200], Dictionary(N=look)
        file.pages[0].Annots = [file.make_indirect(widget)]
        file.Root.AcroForm = Dictionary(Fields=file.pages[0].Annots)

    assert read("pdfium", assert_pictured(pdf_file(edit=edit))).count("[email address]") == 2


def test_a_file_from_typst():
    typst = pytest.importorskip("typst")
    source = f"""#set document(title: "CV of {EMAIL}")
        = Mira Voss, #"{PHONE}"
        Office: #link("mailto:{EMAIL}") and #emph[{ADDRESS}]."""
    assert_pictured(load_document("cv.pdf", typst.compile(source.encode())))


def test_a_file_from_a_browser(browser):
    page = f"""<h1>Mira Voss</h1><p style="opacity: .7"><a href="mailto:{EMAIL}">{EMAIL}</a>
        <p style="text-shadow: 1px 1px #ccc">Office: {PHONE}<address>{ADDRESS}</address>"""
    printed = browser.print_to_pdf(load_document("cv.html", page.encode()))
    assert_pictured(load_document("cv.pdf", printed))


@needs_office
def test_a_file_from_libreoffice():
    assert_pictured(office.as_pdf(full_word_file()))


def test_an_address_that_wraps_is_found_and_taken_out():
    document = pdf_file("BT /F 11 Tf 14 TL 30 160 Td (mira.voss@quil) Tj (lon.example) ' ET")
    details = detect(document, ["email"])
    assert details == {"email": [EMAIL]}
    copy = by_itself(document, details).document
    assert read("pdfium", copy).strip() == "[email address]"


def test_other_scripts_and_directions_stay_searchable(browser):
    words = "".join(map(chr, range(0x4E00, 0x4F40)))
    page = f"<meta charset=utf-8><p>{EMAIL}<p>Mira שלום Ωμέγα<p>{words}"
    printed = browser.print_to_pdf(load_document("cv.html", page.encode()))
    before, after = (
        "".join(poppler(data).decode().split())
        for data in (printed, assert_pictured(load_document("cv.pdf", printed)).data)
    )
    assert after == before.replace(EMAIL, "[emailaddress]")
