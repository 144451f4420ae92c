import io
import shutil

import pikepdf
import pytest
from cv_files import (
    ADDRESS,
    DETAILS,
    EMAIL,
    LINES,
    PDF_EXTRACTORS,
    PHONE,
    WORD_EXTRACTORS,
    add_link,
    by_itself,
    drawn,
    edited_pdf,
    found,
    from_tex,
    full_word_file,
    needs_office,
    paragraph,
    pdf_file,
    poppler,
    read,
    run,
    scanned_pdf,
    unpacked,
    unzipped,
    word_file,
    zipped,
)
from pikepdf import Dictionary, Name

from falsetrail.documents import compare_public, guard_of, has_unread_pictures, public_copy
from falsetrail.documents.cutting import Cutter, Offer
from falsetrail.documents.pdf import pages
from falsetrail.documents.pictures import png
from falsetrail.documents.word import office
from falsetrail.formats import format_of, load_document, scan_of
from falsetrail.html.output.words import words_for
from falsetrail.scan import CONTACT_CATEGORIES, values_of

URL = "https://quillon.example/about/"
OFFER, CUTTER = Offer(URL), Cutter(DETAILS, CONTACT_CATEGORIES)
#: As long as EMAIL, so that both leave one gap in a typewriter's face.
TWIN = "zygmunt.bach-7@dwyfor.co.uk"[-len(EMAIL) :]
REST = "Mira Voss studies the quiet work of moles, and writes on the life in old soil."


def copy_of(original, cutter=CUTTER, offer=OFFER):
    data, cause = public_copy(original, cutter, offer)
    assert cause == ""
    copy = load_document(original.name, data)
    assert faults(original, copy, cutter) == []
    return copy


def faults(original, copy, cutter=CUTTER):
    return [c.reason for c in compare_public(original, copy, cutter) if c.outcome == "failed"]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Write to x1bo@dwy_for.examplenow, or not", "Write to [email address], or not"),
        ("Mail: bo @ dwyfor.example.", "Mail: [email address]."),
        ("bo.lind@\ndwyfor.example", "[email address]"),
        (
            "k312-555-0164 and u14 Elm Street, Novato, CA 94945",
            "k[phone number] and u[mailing address]",
        ),
        ("邮箱bo@dwyfor.example或电话", "邮箱[email address]或电话"),
        ("Engineer @ Quillon, 2019-2021, desk@quillon.example", None),
    ],
)
def test_on_any_doubt_a_word_goes_unless_it_is_public(text, left):
    cutter = Cutter({}, CONTACT_CATEGORIES, lambda _, value: value.startswith("desk@"))
    assert cutter.cleared(text, OFFER) == (left or text)


def test_a_pdf_has_words_in_each_values_place_and_a_link_on_them():
    def edit(pdf):
        add_link(pdf, f"mailto:{EMAIL}")
        pdf.docinfo.Author, pdf.docinfo.Subject = "Mira Voss", f"Call her on {PHONE}"
        pdf.Root.StructTreeRoot = Dictionary(K=[Dictionary(ActualText=EMAIL)])
        pdf.attachments["source.zip"] = zipped({"cv.tex": EMAIL})

    copy = copy_of(pdf_file(edit=edit))
    for reader in (*PDF_EXTRACTORS, "pdf-ocr"):
        text = "".join(read(reader, copy).split())
        assert "Mail:[emailaddress]orcall[phonenumber]" in text, reader
    assert read("pdf-annotations", copy).startswith(f"{URL}\n")
    assert f"The whole document is on this page: {URL}" in read("pdf-drop-hidden", copy)
    assert "author: Mira Voss\nsubject: Call her on [phone number]" in read("pdf-metadata", copy)
    assert list(format_of(copy).attachments(copy)) == []


def test_the_words_are_in_the_pages_language_where_a_standard_font_has_its_letters(without_ocr):
    for words, shown in (
        ("Anschrift für Post", "[Anschrift für Post]"),
        ("住所", "[email address]"),
    ):
        copy = copy_of(pdf_file(), offer=Offer(URL, words_for("de", {"email": words}).table))
        assert shown in read("pdfium", copy)


def test_an_earlier_revision_and_an_earlier_prompt_are_gone(without_ocr):
    first = by_itself(pdf_file("BT /F 11 Tf (Mira) Tj ET"), prompt=True).document.data
    size, start = first.count(b" 0 obj") + 1, int(first.split()[-2])
    update = f"{size} 0 obj ({ADDRESS}) endobj\n".encode()
    table = f"xref\n{size} 1\n{len(first):010} 00000 n \n"
    trailer = f"trailer <</Size {size + 1} /Root {size - 2} 0 R /Prev {start}>>\nstartxref\n"
    end = f"{table}{trailer}{len(first) + len(update)}\n%%EOF\n".encode()
    copy = copy_of(load_document("cv.pdf", first + update + end))
    assert b"Tanners" not in unpacked(copy)
    assert format_of(copy).decoys(copy) == {}


def by_typst(email, _):
    source = f"""#set document(date: none)
        #set text(font: "DejaVu Sans Mono")
        #link("mailto:{email}") {REST}"""
    return load_document("cv.pdf", pytest.importorskip("typst").compile(source.encode()))


def by_chromium(email, browser):
    page = f'<title>CV</title><p style="font: 16px/1.2 monospace">{email} {REST}'
    return load_document("cv.pdf", browser.print_to_pdf(load_document("cv.html", page.encode())))


def by_libreoffice(email, _):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is missing")
    face = '<w:rFonts w:ascii="DejaVu Sans Mono" w:hAnsi="DejaVu Sans Mono"/>'
    printed = office.as_pdf(word_file(paragraph(run(email, face)) + paragraph(run(REST, face))))
    return load_document("cv.pdf", printed.data)


def by_pdftex(email, _):
    return from_tex(rf"\texttt{{{email} {REST}}}")


@pytest.mark.parametrize("make", [by_typst, by_chromium, by_libreoffice, by_pdftex])
def test_another_address_of_the_same_width_gives_the_same_pdf(make, browser, without_ocr):
    """These programs' fonts keep only the glyphs in use, often in the order of use."""
    one, other = (copy_of(make(each, browser), Cutter({"email": [each]})) for each in (EMAIL, TWIN))
    assert one.data == other.data
    assert REST in " ".join(read("pypdf", one).split())


def test_an_underscore_that_is_a_rule_goes_with_its_address(without_ocr):
    copy = copy_of(from_tex(r"mira\_voss\_of\_ludwick\_town@quillon.example"))
    # Only black is free of blue, which our words are.
    assert drawn(copy.data).getchannel("B").crop((0, 0, 1190, 600)).getextrema()[0] > 150


def test_the_line_stands_above_a_page_that_has_no_margin(without_ocr):
    copy = copy_of(pdf_file(LINES.replace("30 160", "30 188")))
    assert drawn(copy.data, 1).size == (400, 220)
    assert poppler(copy.data).decode().split()[7:10] == [URL, "Mira", "Voss"]


def test_a_signed_or_a_locked_file_gets_a_copy_too(without_ocr):
    locked = pdf_file(encryption=pikepdf.Encryption(user="", owner="b"))
    for original in (pdf_file(edit=signed), locked):
        assert "Mail: [email address]" in read("pypdf", copy_of(original))


@pytest.mark.slow
def test_a_thesis_of_a_thousand_pages_keeps_the_others_as_they_are():
    others = [f"BT /F 11 Tf 30 160 Td (Page {number}) Tj ET" for number in range(999)]
    copy = copy_of(pdf_file(*others[:700], LINES, *others[700:]))
    text = poppler(copy.data).decode()
    assert "Page 998" in text and "[email address]" in text and not found(text)
    assert unpacked(copy).count(b"/Subtype /Image") == 2


def signed(pdf):
    signature = Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents="0")
    pdf.Root.AcroForm = Dictionary(Fields=[Dictionary(FT=Name.Sig, V=signature)])


def word_with_a_scan():
    def edit(document):
        document.add_picture(io.BytesIO(png(drawn(pdf_file().data, 3))))

    return word_file(paragraph(EMAIL), edit=edit)


def in_a_font(pdf):
    font = pdf.pages[4].Resources.Font.F
    font.FontDescriptor = Dictionary(FontFile=pdf.make_stream(f"% by {EMAIL}".encode()))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (scanned_pdf, "a value is part of a picture"),
        (lambda: scanned_pdf(LINES), "a value is part of a picture"),
        (word_with_a_scan, "a value is part of a picture"),
        (
            lambda: pdf_file(*["BT /F 9 Tf (a) Tj ET"] * 5, edit=in_a_font),
            "a value is inside a font",
        ),
    ],
)
def test_where_a_value_cannot_be_cut_out_one_page_leads_to_the_original(make, cause):
    original = make()
    data, given = public_copy(original, CUTTER, OFFER)
    assert given.startswith(cause)
    copy = load_document(original.name, data)
    assert data == guard_of(original.name).single_page(original.name, original.name, OFFER)
    text = read("pypdf" if copy.format == "pdf" else "python-docx", copy)
    assert OFFER.sentence in " ".join(text.split())
    assert text.endswith(URL)
    assert faults(original, copy) == []


def test_a_value_that_only_the_drawn_copy_shows_is_seen():
    """The text layer lies: its font maps each letter to "x"."""

    def edit(pdf):
        table = "1 beginbfrange <20> <7e> [" + "<0078> " * 95 + "] endbfrange"
        pdf.pages[0].Resources.Font.F.ToUnicode = pdf.make_stream(
            f"begincmap {table} endcmap".encode()
        )

    assert public_copy(pdf_file(edit=edit), CUTTER, OFFER).cause == "a value is part of a picture"


def test_without_ocr_the_pictures_are_left_out(without_ocr):
    scan, word = scanned_pdf("0 Tr BT /F 9 Tf 30 60 Td (Moles) Tj ET"), word_with_a_scan()
    assert has_unread_pictures(scan) and has_unread_pictures(word)
    assert not has_unread_pictures(pdf_file()) and not has_unread_pictures(copy := copy_of(scan))
    assert drawn(copy.data, 1).crop((0, 22, 400, 120)).getcolors(1)
    assert "Moles" in read("pypdf", copy)
    assert b"PNG" not in unpacked(load_document("cv.docx", public_copy(word, CUTTER, OFFER).data))
    assert "only OCR" in public_copy(scanned_pdf(LINES), CUTTER, OFFER).cause


def test_the_comparison_sees_a_damaged_pdf(without_ocr):
    def covered(pdf):
        pdf.pages[0].contents_add(b"0 g 0 0 50 50 re f")

    def shortened(pdf):
        pdf.pages[0].Contents.write(
            pdf.pages[0].Contents.read_bytes().replace(b"Mira".hex().encode(), b"")
        )

    original = pdf_file()
    copy = copy_of(original)
    assert "looks different" in faults(original, edited_pdf(copy, covered))[0]
    assert "other text" in faults(original, edited_pdf(copy, shortened))[0]


@needs_office
def test_a_word_file_has_words_in_each_values_place_and_a_link_on_them():
    original = full_word_file()
    copy = copy_of(original)
    for reader in (*WORD_EXTRACTORS, "docx-links", "docx-metadata"):
        assert found(read(reader, copy)) == set(), reader
    assert "Split: [email address], any day" in read("python-docx", copy)
    assert f"[[email address]]({URL}), any day" in read("mammoth", copy)
    assert not any(b"7946" in part or b"voss" in part for part in unzipped(copy.data).values())
    assert "Footer [phone number]" in pages.pdf_text(office.as_pdf(copy).data)
    parts = unzipped(copy.data)
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"any day", b"")
    assert faults(original, copy.with_data(zipped(parts))) == [
        "other text can no longer be selected or spoken"
    ]


def test_another_address_in_other_runs_gives_the_same_word_file():
    one = word_file(paragraph(f"Mail {EMAIL} or {PHONE} now"))
    other = word_file(paragraph("Mail bo", "@dwy", f"for.example or {PHONE} now"))
    copies = (
        public_copy(each, Cutter({"email": [email], "phone": [PHONE]}), OFFER).data
        for each, email in ((one, EMAIL), (other, "bo@dwyfor.example"))
    )
    assert unzipped(next(copies)) == unzipped(next(copies))


CARD = f"""BEGIN:VCARD
VERSION:3.0
FN:Mira Voss
item1.EMAIL;type=INTERNET:{EMAIL[:12]}
 {EMAIL[12:]}
item1.X-ABLabel:Work
TEL;VALUE=uri:tel:+44-20-7946-0321
ADR;TYPE=WORK:;;27 Tanners Row;Ludwick;;;
LABEL;ENCODING=QUOTED-PRINTABLE:27 Tan=
ners Row=0D=0ALudwick
NOTE:Ring {PHONE}\\, mornings
ORG:Quillon
END:VCARD
BEGIN:VCARD
VERSION:3.0
FN:Front desk
EMAIL:desk@quillon.example
END:VCARD
""".replace("\n", "\r\n")


def unfolded(document):
    return document.text.replace("\r\n ", "").split("\r\n")


def test_a_vcard_loses_the_fields_and_says_where_they_are():
    original = load_document("mira.vcf", CARD.encode())
    assert set(values_of(scan_of(original).hits(DETAILS))) == set(DETAILS)
    copy = copy_of(original, Cutter(DETAILS))
    note = (
        "NOTE:Ring [phone number]\\, mornings\\n[email address] [phone number] [mailing address] "
        f"{OFFER.sentence} {URL}"
    )
    assert unfolded(copy)[:6] == [
        "BEGIN:VCARD",
        "VERSION:3.0",
        "FN:Mira Voss",
        "ORG:Quillon",
        note,
        "END:VCARD",
    ]
    assert copy.text.endswith(CARD[CARD.rindex("BEGIN") :])
    assert max(map(len, copy.data.split(b"\r\n"))) <= 75
    assert faults(original, original) == ["a value is still in it"]


def test_a_calendar_keeps_its_events():
    lines = [
        *("BEGIN:VCALENDAR", "VERSION:2.0", "BEGIN:VEVENT", "UID:7@quillon.example"),
        *(f'ORGANIZER;CN="Voss: Mira":mailto:{EMAIL}', "LOCATION:27 Tanners Row\\, Ludwick"),
        *("BEGIN:VALARM", "DESCRIPTION:Soon", "END:VALARM", "END:VEVENT", "END:VCALENDAR", ""),
    ]
    copy = copy_of(load_document("hours.ics", "\r\n".join(lines).encode()))
    added = ["LOCATION:[mailing address]", f"DESCRIPTION:[email address] {OFFER.sentence} {URL}"]
    assert unfolded(copy) == [*lines[:4], *added, *lines[6:]]


@pytest.mark.parametrize(
    "note",
    [
        "NOTE;ENCODING=QUOTED-PRINTABLE;CHARSET=ISO-8859-1:Gr=FC=DFe: bo=40dwy=\r\nfor.example",
        "NOTE;ENCODING=b:R3LDvMOfZTogYm9AZHd5\r\n Zm9yLmV4YW1wbGU=",
        "NOTE:Grüße: bo@dwy\r\n for.example",
    ],
)
def test_a_cards_note_is_read_in_any_encoding(note):
    card = f"BEGIN:VCARD\r\nFN:Bo\r\n{note}\r\nPHOTO;ENCODING=b:/9j/4AAQ\r\nEND:VCARD\r\n"
    original = load_document("bo.vcf", card.encode())
    assert "bo@dwyfor.example" in [each.value for each in scan_of(original).sighted]
    (_, _, note, _, _) = unfolded(copy_of(original))
    assert note.startswith("NOTE:Grüße: [email address]\\n")
