import pytest
from cv_files import DETAILS, EMAIL, PHONE, from_tex, pdf_file, scanned_pdf
from pikepdf import Dictionary, Name

from falsetrail.formats import scan_of
from falsetrail.scan import CONTACT_CATEGORIES, values_of
from falsetrail.site.contacts import survey

START = "BT /F 11 Tf 14 TL 20 160 Td (Mira Voss) Tj T*"
RAISED = "/F 7 Tf 4 Ts ({}) Tj /F 11 Tf 0 Ts".format


def spaced(text, gap=-300):
    return "[" + f" {gap} ".join(f"({char})" for char in text) + "] TJ"


def tight(text):
    return "[" + " -100 ".join(f"({word})" for word in text.split()) + "] TJ"


def sure(document):
    return survey(document, CONTACT_CATEGORIES).sure


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (spaced(f"Mail {EMAIL}"), {"email": [EMAIL]}),
        (spaced(f"Tel {PHONE}"), {"phone": [PHONE]}),
        (f"({EMAIL}) Tj {RAISED(2)}", {"email": [EMAIL]}),
        (f"({EMAIL}) Tj {RAISED('a')} (, Ludwick) Tj", {"email": [EMAIL]}),
        (f"{RAISED(1)} ({EMAIL}) Tj", {"email": [EMAIL]}),
        (f"(Phone: {PHONE}) Tj {RAISED(3)}", {"phone": [PHONE]}),
        ("(mira2@quillon.example) Tj", {"email": ["mira2@quillon.example"]}),
        (spaced("12345678901", -900), {}),
        ("(cli\\033ord@\\034elds.example) Tj", {"email": ["clifford@fields.example"]}),
        (tight(f"Write to {EMAIL} or call {PHONE} now"), {"email": [EMAIL], "phone": [PHONE]}),
    ],
    ids=[
        "spaced",
        "spaced number",
        "digit",
        "letter",
        "before",
        "number",
        "no mark",
        "a row",
        "ligatures",
        "tight",
    ],
)
def test_a_line_is_read_as_people_read_it(shown, expected):
    document = pdf_file(f"{START} {shown} ET")
    assert sure(document) == expected
    assert values_of(scan_of(document).hits(expected)) == expected


def test_an_underscore_that_is_a_rule_is_read_and_an_underline_is_not():
    shown = f"{START} [(mira) -360 (voss@quillon.example)] TJ ET 0.4 w"
    assert sure(pdf_file(f"{shown} 41.9 146.2 m 45.2 146.2 l S")) == {
        "email": ["mira_voss@quillon.example"]
    }
    assert sure(pdf_file(f"{shown} 20 145 m 150 145 l S")) == {"email": ["voss@quillon.example"]}


def test_an_icons_letter_is_no_part_of_the_value():
    def edit(file):
        icons = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.ZapfDingbats)
        file.pages[0].Resources.Font.I = icons

    rows = (f"/I 11 Tf (k) Tj /F 11 Tf ({each}) Tj T*" for each in (EMAIL, "312-555-0164"))
    document = pdf_file(f"{START} {' '.join(rows)} ET", edit=edit)
    assert sure(document) == {"email": [EMAIL], "phone": ["312-555-0164"]}


def test_pdftex_underscores_and_footnotes():
    document = from_tex(r"Write to mira\_voss\_2@quillon.example\footnote{Until May.} today.")
    assert sure(document) == {"email": ["mira_voss_2@quillon.example"]}


def test_a_value_that_only_another_extractor_gets_is_held():
    """pdfium sorts a line by position. pypdf reads in the order of drawing."""
    shown = "BT /F 11 Tf 200 100 Td (mira.voss) Tj -150 0 Td (@quillon.example) Tj ET"
    document = pdf_file(shown)
    assert EMAIL not in scan_of(document).segments[0].text
    assert values_of(scan_of(document).hits(DETAILS)) == {"email": [EMAIL]}


def test_a_value_that_only_ocr_gets_is_held():
    document = scanned_pdf(f"{START} ET")
    assert values_of(scan_of(document).hits(DETAILS)) == {"email": [EMAIL], "phone": [PHONE]}


def test_a_licence_or_a_publisher_is_only_possible():
    lines = [
        f"Driving licence: B. Mail: {EMAIL}",
        "Abstracting is permitted. Request permissions from",
        "office@press.example.",
        "Licensed under the GNU General Public License. Write to",
        "51 Quince Street, Boston, MA 02110",
        "Corresponding author: odile@wexcombe.example",
        "reprints@press.example",
    ]
    shown = " ".join(f"({line}) '" for line in lines)
    found = survey(pdf_file(f"{START} {shown} ET"), CONTACT_CATEGORIES)
    assert found.sure == {"email": [EMAIL, "odile@wexcombe.example"]}
    assert {each.value[:9] for each in found.doubtful.values()} == {
        "office@pr",
        "reprints@",
        "51 Quince",
    }
