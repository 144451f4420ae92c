import runpy
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from falsetrail.scan.context import unwrapped
from falsetrail.scan.emails import sight_emails
from falsetrail.scan.hits import sight


def sure(text):
    return [each.value for each in sight(text) if not each.doubt]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("For ssh access, write to jo@quillby.test.", "jo@quillby.test"),
        ("mail jo@quillby.test", "jo@quillby.test"),
        ("Email: jo@example.org", "jo@example.org"),
        ("Write to jo@example.org today", "jo@example.org"),
        ("jo.o’hare@quillby.test", "jo.o'hare@quillby.test"),
        ("jo@quillby.orgPhone", "jo@quillby.org"),
        ("48213907@qq.com", "48213907@qq.com"),
        ("Authors: {jo, bo.lin}@quillby.test", "{jo, bo.lin}@quillby.test"),
        ("Tel./Fax: 030 23125 001", "030 23125 001"),
        ("Telefonnummer: 030 23125001", "030 23125001"),
        ("Cell: 07700 900123", "07700 900123"),
        ("请致电13900001234。", "13900001234"),
        ("Phone: 415-555-0121/22", "415-555-0121"),
        ("Phone: 020 7946 0123. 12 people work here", "020 7946 0123"),
        ("+44 20 7946 0123 2019 Dune prize", "+44 20 7946 0123"),
        ("Dyngatan 4, 009 12 Kvillby", "Dyngatan 4, 009 12 Kvillby"),
        ("Platz des 9. Mai 3, 00912 Quillbach", "Platz des 9. Mai 3, 00912 Quillbach"),
        ("Call 1-888-GET-KILN", "1-888-GET-KILN"),
        ("Office: 7 Marram Road, Quillby", "7 Marram Road, Quillby"),
        ("An der Düne 3a\n00912 Quillbach", "An der Düne 3a, 00912 Quillbach"),
        ("4 Marram Rise, Quillby QB1 2ZZ", "4 Marram Rise, Quillby QB1 2ZZ"),
    ],
)
def test_form_and_context_agree(text, value):
    assert sure(text) == [value]


def test_a_second_number_shares_the_label():
    assert sure("Tel. 020 7946 0123 or 020 7946 0124 after six") == [
        "020 7946 0123",
        "020 7946 0124",
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Run ssh -p 22 jo@gate.quillby.test first", "command"),
        ("scp cv.pdf jo@quillby.test:www/", "identifier"),
        ("$ certbot --email jo@quillby.test", "command"),
        ('git config user.email "jo@quillby.test"', "command"),
        ("https://lists.quillby.test/?from=jo@quillby.test", "web address"),
        ("tag:jo@quillby.test,2021:notes", "identifier"),
        ("Message-ID: <a7.b@mx.quillby.test>", "message"),
        ("Mail for user@example.com is then refused", "example"),
        ("Suppose that the router gets jo@quillby.example", "example"),
        ("Send it to XXX-done@bugs.quillby.org", "example"),
        ("echo help | mail robot@quillby.test", "command"),
        ("$recipient@quillby.test", "variable"),
        ("It loads model@latest.weights from disk", "unusual"),
        ("tset.yblliuq@oj and gro.yblliuq@oj", "jo@quillby.org written backwards"),
        ("Aktenzeichen: 030 23125 001", "no label"),
        ("2021 Marram Street prize", "no town"),
        ("3 Stochastic Walk, Martingales", "no town"),
        (
            "-----BEGIN PGP SIGNED MESSAGE-----\nI am jo@quillby.test\n-----END PGP SIGNATURE-----",
            "signed",
        ),
    ],
)
def test_a_possible_contact_has_its_reason(text, reason):
    (found,) = sight(text)
    assert reason in found.doubt


@pytest.mark.parametrize(
    "text",
    [
        "10.5555/j.cell.2021.04.017",
        "img/phone-2021-0417.png",
        "+48.2082 -3.3738",
        "IEEE Mobile 2021.04.017",
        "Cell 184, 1021-1033",
        "see p. 1021-1033",
        "Dune Review. 7 (2): 101–118. 1994.",
        "Steuernummer: 012/345/67890",
        "USt-IdNr. 012 345 678",
        "systemctl stop agetty@tty2.service",
        "Chapter 4 Critical Way, Part Two",
        "12 204 3391 77 102 4410\n310 220 1044 12 8 1191",
        "Nature 7, 2019 Berlin",
    ],
)
def test_it_is_no_sure_contact(text):
    assert sure(f"Contact and phone\n\nNotes\n{text}\nEnd") == []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("jo.lin@quill\nby.test\nJobs", ["jo.lin@quillby.test"]),
        ("jo.lin@\nquillby.test", ["jo.lin@quillby.test"]),
        ("jo@quillby.ac.\nuk", ["jo@quillby.ac.uk"]),
        ("Email: jo.\nlin@quillby.test", ["jo.lin@quillby.test"]),
        ("+44 20\n7946 0123", ["+44 20 7946 0123"]),
        ("jo@quillby.test\nquillby.org", ["jo@quillby.test"]),
        (
            "A long line of prose that runs on to the end of the\nshelf.\njo@quillby.test",
            ["jo@quillby.test"],
        ),
        ("quillby.org\njo@quillby.test", ["jo@quillby.test"]),
        ("+44 20 7946 0123\n2019 Prize", ["+44 20 7946 0123"]),
    ],
)
def test_lines_are_joined_only_where_a_value_is_broken(text, values):
    assert sure(unwrapped(text)) == values


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Jo Lin\n020 7946 0123\njo@quillby.test", 2),
        ("Tel. +44 20 7946 0123\nSample\nCode\nReed\n012 345 6789\nMoss\n098 765 4321", 1),
        ("Phone\n+44 20 7946 0123\nCounts\n1\n" + "312 118 4471\n012 345 6789\n" * 9, 1),
        ("312 118 4471\n012 345 6789\n" * 9 + "jo@quillby.test", 1),
    ],
)
def test_a_bare_number_is_sure_among_contacts_and_not_among_numbers(text, count):
    assert len(sure(text)) == count


@pytest.mark.parametrize("between", ["\nBo Lin\n", "\n"])
def test_a_column_of_bare_numbers_is_found_on_doubt(between):
    found = sight(f"Name\nPhone\nJo Lin\n020 7946 0123{between}020 7946 0124\nEnd")
    assert [each.value for each in found] == ["020 7946 0123", "020 7946 0124"]


def test_in_a_manual_only_an_offered_address_of_a_reserved_domain_is_sure():
    manual = (
        "It maps user@example.com, foo@example.org and bo@dune.example.\nEmail: jo@dune.example"
    )
    assert sure(manual) == ["jo@dune.example"]


SCRAPS = [
    *"+()@.,-/ \n0{}$",
    "44",
    "202",
    "7946",
    "Tel: ",
    " at ",
    "jo",
    "Road",
    "Weg ",
    "org",
    "号",
]


@given(st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join))
@example("+ 202 7946 7946 7946 7946")
def test_each_sighting_lies_in_the_text(text):
    assert all(0 <= each.span.start < each.span.end <= len(text) for each in sight(text))


@pytest.mark.parametrize(
    "address",
    ["Marramweg 7, 12345 Quillbach", "9 Marram Road, St. Quillby", "4 rue Varro, 63000 Quille"],
)
def test_an_address_ends_with_its_sentence(address):
    assert [each.value for each in sight(f"Write to {address}. Our door is blue.")] == [address]


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("Tel. 020 7946 0123 ext. 45, mornings", "020 7946 0123 ext. 45"),
        (
            "Jo Lin\nMarramin 4, second yard\n(4100) Quilla\nNews",
            "Marramin 4, second yard\n(4100) Quilla",
        ),
        ("Address for letters\nKenanga Raya 4, Kota Quilla\nNews", "Kenanga Raya 4, Kota Quilla"),
        ("We are at 7 Marram Road in Quillby and glad of guests.", "7 Marram Road in Quillby"),
    ],
)
def test_a_contact_goes_whole(text, hidden):
    assert [text[slice(*each.span)] for each in sight(text)] == [hidden]


def test_every_way_of_writing_that_was_tuned_on_is_hidden():
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/ways_of_writing.py"))
    assert [
        way["html"] for way in benchmark["WAYS"]["tuning"] if benchmark["parts_left"](way)
    ] == []


@pytest.mark.parametrize(
    "text",
    [
        "Tides (3rd ed.). Quillby Press. ISBN 0-19-853453-1.\nVarro, Ines (1995)",
        "Defined in RFC 1034, RFC 1035, and RFC 2181.",
        "$home_address\nThis is set while the string is being read.",
    ],
)
def test_a_citation_or_a_manual_has_no_address(text):
    assert [each for each in sight(text) if each.category == "address"] == []


@pytest.mark.parametrize("first", ["12 Dune Road", "12 Dune Road, Quillby", "Dünenweg 3"])
@pytest.mark.parametrize(
    "second",
    ["4097 Marram Boulevard, Suite 402, Quillby, MA 02685", "49, rue des Dunes, 34840 Quillac"],
)
@pytest.mark.parametrize("between", ["\nJo Bell (Trainee) / ", "\n\nJo Bell\nAccounts\n"])
def test_an_address_with_no_postcode_does_not_run_into_the_next_persons(first, between, second):
    text = first + between + second
    found = [text[slice(*each.span)] for each in sight(text)]
    assert found == [first, second]


def test_a_key_of_a_query_is_no_domain():
    assert list(sight_emails("rft.aulast=Farrant&rft.au=Okafor")) == []
    assert [each.value for each in sight_emails("farrant&quillby.au")] == ["farrant@quillby.au"]
