import pytest
from pages import DETAILS, EMAIL, html, page

from falsetrail import plugins
from falsetrail.details import CATEGORIES, contains
from falsetrail.editing.prompt import CONTEXT_IGNORING
from falsetrail.editing.result import NotApplicable
from falsetrail.formats.html.readers.static import SOURCE, TAG_FILTER, TEXT_AND_IMAGES
from falsetrail.reading.ocr import recognise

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
    assert recognise(view.images[1], is_one_line=True).strip() == EMAIL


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
