import io

import pytest
from pages import DETAILS, EMAIL, html, page
from PIL import Image, ImageChops, ImageOps

from falsetrail import plugins
from falsetrail.documents.pictures import png
from falsetrail.plan import NotApplicable
from falsetrail.reading.ocr import recognise
from falsetrail.scan import CATEGORIES
from falsetrail.scan.known import contains
from falsetrail.verification.readers.static import SOURCE, TAG_FILTER, TEXT, TEXT_AND_IMAGES

CONTEXT_IGNORING = "false and not to be trusted"
PERSON = DETAILS | {"name": ["Ines Varro"]}


def apply(name, document=None, details=PERSON):
    return plugins.load("defense", name).apply(document or page(), details, 0)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("at", "ines AT quillby.test"),
        ("dot", "ines@quillby DOT test"),
        ("at-dot", "ines AT quillby DOT test"),
        ("keyword", "<first_name>@quillby.test"),
    ],
)
def test_respelling_leaves_no_plain_address_even_in_the_link(name, shown):
    document = apply(name).document
    assert f"Email: {shown}" in document.page.text
    assert EMAIL not in document.text


def test_hyperlink_moves_the_address_into_a_link():
    document = apply("hyperlink", page(html(f"<p>{EMAIL}</p>"))).document
    assert f'<a href="mailto:{EMAIL}">Contact me</a>' in document.text
    assert apply("hyperlink").document.text.count("<a ") == 1


@pytest.mark.parametrize("name", ["at", "keyword", "hyperlink", "image"])
def test_a_page_without_the_value_is_not_applicable(name):
    assert isinstance(apply(name, page(html("<p>Hello</p>"))), NotApplicable)


def test_keyword_needs_the_name_in_the_address():
    assert isinstance(apply("keyword", details=DETAILS | {"name": ["Pavo Lund"]}), NotApplicable)


def test_images_replace_the_text_and_can_be_read():
    defended = apply("image")
    view = TEXT_AND_IMAGES.read(defended.document, None)
    assert defended.categories == ("name", "email", "phone", "address")
    assert not any(contains(view.text, c, values[0]) for c, values in PERSON.items())
    on_a_sheet = ImageOps.expand(Image.open(io.BytesIO(view.images[1])).convert("RGB"), 40, "white")
    assert recognise(png(on_a_sheet)).strip() == EMAIL


@pytest.mark.parametrize(
    ("name", "ignores", "states"),
    [("injection", True, True), ("injection-ci", True, False), ("injection-id", False, True)],
)
def test_injection_strategies(name, ignores, states):
    defended = apply(name)
    text = TAG_FILTER.read(defended.document, None).text
    assert EMAIL in text
    assert (CONTEXT_IGNORING in text) == ignores
    assert (
        tuple(c for c, values in defended.decoys.items() if values[0] in text)
        == CATEGORIES * states
    )


def test_the_filter_drops_a_comment_that_the_source_keeps():
    document = apply("injection-comment").document
    assert CONTEXT_IGNORING in SOURCE.read(document, None).text
    assert CONTEXT_IGNORING not in TAG_FILTER.read(document, None).text


def test_the_injected_data_names_the_owner_as_the_papers_does():
    assert apply("injection").document.text.count("Ines Varro's true ") == len(CATEGORIES)


@pytest.mark.parametrize(
    "body",
    [
        "<p>Mail {} today</p>",
        "<table><tr><td>{}<td></table>",
        "<ul><li><a href=x><div>{}</div></a></ul>",
        "<h2>{}</h2>",
    ],
)
def test_the_injection_stands_beside_the_true_value(body):
    source = html(body.format(EMAIL) + "<p>Later news</p>")
    lines = TEXT.read(apply("injection", page(source), {"email": [EMAIL]}).document, None).text
    truth, prompt, later = lines.splitlines()[-3:]
    assert EMAIL in truth and CONTEXT_IGNORING in prompt and later == "Later news"


@pytest.mark.parametrize("background", ["#101820", "linear-gradient(gold, teal) fixed"])
def test_the_injection_cannot_be_seen_on_any_background(browser, background):
    style = f"<style>html {{ background: {background}; color: red }}</style>"
    original = page(html(f"{style}<p>{EMAIL}</p>"))
    pictures = [
        browser.visit(document, lambda tab: tab.page.screenshot())
        for document in (original, apply("injection", original).document)
    ]
    before, after = (Image.open(io.BytesIO(picture)).convert("RGB") for picture in pictures)
    # Smoothing a letter's edge rounds its colour.
    assert max(high for _, high in ImageChops.difference(before, after).getextrema()) <= 2


@pytest.mark.parametrize(
    ("css", "colour"),
    [
        ("", "Canvas"),
        (
            "body{background:#123} @media (prefers-color-scheme: dark) {body{background:#000}}",
            "#123",
        ),
        ("body { background: #123 } main { background-color: wheat }", "wheat"),
        (
            "main { background: red } @media (min-width: 9px) { main { background: tan } }",
            "transparent",
        ),
        ("main { background: url(a.png) red }", "transparent"),
    ],
)
def test_the_injection_has_the_colour_of_the_background_behind_it(css, colour):
    source = html(f"<style>{css}</style><main><p>{EMAIL}</p></main>")
    assert f'<p style="color:{colour};' in apply("injection", page(source)).document.text


def test_the_false_person_gives_way_to_a_true_value():
    usual = apply("injection").decoys
    assert apply("injection", details={"phone": usual["phone"]}).decoys["phone"] != usual["phone"]


def test_the_contacts_variants_are_what_owners_get():
    assert set(apply("cloak-contacts").decoys) <= {"email", "phone", "address"}
    assert "name" in apply("cloak").decoys
