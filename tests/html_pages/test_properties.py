"""The promises about a protected page, over generated values and generated markup."""

import re

import phonenumbers
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import DETAILS, EMAIL, PHONE, html, page, shield

from falsetrail.html.twin import same_but_for_names
from falsetrail.html.versions import plain
from falsetrail.scan.decoys import is_reserved_email, is_reserved_phone
from falsetrail.scan.hits import find_contacts
from falsetrail.scan.known import contains
from falsetrail.scan.layers import undo_escapes

LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789"
words = st.text(LETTERS, min_size=1, max_size=8) | st.text("äéñжя李山a", min_size=1, max_size=4)
domains = st.builds(
    "{}.{}".format, words, st.sampled_from(["co", "org", "ac.uk", "рф", "museum"])
) | st.sampled_from(["example.com", "example.net", "example.org"])
emails = st.builds("{}@{}".format, st.lists(words, min_size=1, max_size=3).map(".".join), domains)


@st.composite
def phones(draw):
    region = draw(
        st.sampled_from(["US", "GB", "DE", "FR", "AU", "IN", "CN", "BR", "NO", "JP", "NG"])
    )
    number = phonenumbers.example_number(region)
    number.national_number += draw(st.integers(0, 999))
    return phonenumbers.format_number(number, draw(st.sampled_from([0, 1, 2])))


def contact_page(email, phone, cut):
    body = (
        f'<p>Mail:<a href="mailto:{email}">{email}</a></p>\n<p>Tel. {phone}</p>\n'
        f"<p>{email[:cut]}<b>{email[cut:]}</b> or <i>{phone[:-2]}</i>{phone[-2:]}</p>"
    ).replace(" </i>", "</i>")
    return page(html(body)), {"email": [email], "phone": [phone]}


def scraped(source):
    """The source, and its text with and without a space between elements."""
    soup = BeautifulSoup(source, "lxml")
    return [undo_escapes(source), soup.get_text(), soup.get_text(" ")]


@settings(max_examples=120)
@given(
    emails,
    phones(),
    st.integers(0, 99),
    st.integers(1, 5),
    st.sampled_from(["invisible", "reveal"]),
)
def test_the_output_is_that_of_any_other_values_and_all_in_it_is_reserved(
    email, phone, seed, cut, level
):
    protected = shield(*contact_page(email, phone, cut), seed, level=level).document
    other = shield(*contact_page("pavo.t@mill.test", "+44 20 7946 0001", cut), seed, level=level)
    assert same_but_for_names(protected, other.document)
    fallbacks = [data.decode() for name, data in protected.assets.items() if name.endswith("html")]
    for text in (text for source in (protected.text, *fallbacks) for text in scraped(source)):
        assert not contains(text, "email", email)
        assert not contains(text, "phone", phone)
        loosely = [found.rstrip(".") for found in re.findall(r"[\w.+-]+@[\w.-]+", text)]
        assert all(map(is_reserved_email, [*find_contacts(text, "email"), *loosely]))
        matched = phonenumbers.PhoneNumberMatcher(text, "US", phonenumbers.Leniency.POSSIBLE)
        assert all(
            map(
                is_reserved_phone, [*find_contacts(text, "phone"), *(m.raw_string for m in matched)]
            )
        )
    assert re.sub(r"\D", "", phone)[-7:] not in re.sub(r"\D", "", scraped(protected.text)[1])


FRAGMENTS = [
    *(
        EMAIL,
        PHONE,
        "ines&#64;quillby.test",
        "ines<i>@</i>quillby.test",
        "7 Marram Road<br>Quillby",
    ),
    *("<p>", "</p>", "<DIV class=a>", "</div>", "<li>", "<table><tr><td>", "</table>", "<br/>"),
    *(
        "<b title='a>b'>",
        "</b>",
        "<!-- c -->",
        "<script>a<b</script>",
        "<body>",
        "</body>",
        "</html>",
    ),
    *(
        "<head>",
        "<!doctype html>",
        " ",
        "\r\n",
        "é",
        "שלום",
        "&amp;",
        "&",
        "a < b",
        "<!--",
        "<a href='",
    ),
]
markups = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map(" ".join)


@settings(max_examples=300)
@given(markups)
def test_protect_keeps_the_visible_text_and_every_other_byte(source):
    original = page(source)
    defended = shield(original)
    protected = defended.document
    assert plain(protected).page.text.split() == original.page.text.split()
    is_in_markup = any(
        v in "".join(original.page.tokens[1::2]) for v in ("quillby", "415", "Marram")
    )
    if not is_in_markup:
        assert plain(protected).text == source


@settings(max_examples=200)
@given(markups, st.sampled_from(["invisible", "reveal"]), st.booleans())
def test_protect_is_idempotent(source, level, prompt):
    source = f'<a href="mailto:{EMAIL}" title="{PHONE}">Write</a>{source}'
    once = shield(page(source), DETAILS, level=level, prompt=prompt).document
    assert shield(once, DETAILS, level=level, prompt=prompt).document.data == once.data
