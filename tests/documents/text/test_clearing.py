import html
import json

import pytest
from lxml import etree
from pages import ADDRESS, DETAILS, EMAIL, PHONE

from falsetrail.documents.text import TEXT
from falsetrail.formats import load_document
from falsetrail.plan import Plan


def clear(name, text):
    return TEXT.protect(load_document(name, text.encode()), Plan(DETAILS, {}, "", "invisible", 0))


def test_a_feed_loses_the_value_however_escaped_and_stays_valid():
    post = html.escape(
        '<a href="mailto:ines%40quillby.test">ines<b>&#64;</b>quillby.test</a> &amp; me'
    )
    feed = f"<rss><managingEditor>{EMAIL} (Ines)</managingEditor><item>{post}</item></rss>"
    defended = clear("index.xml", feed)
    root = etree.fromstring(defended.document.data)
    assert [(each.tag, each.text) for each in root] == [
        ("item", '<a href="">[email address]<b></b></a> &amp; me')
    ]
    assert (defended.left, defended.decoys) == ((), {})


def test_a_search_index_keeps_its_structure():
    index = json.dumps({"docs": [{"text": f"Call {PHONE}\nor é {EMAIL}."}, ADDRESS.split(", ")]})
    cleared = json.loads(clear("search.json", index.replace("@", "\\u0040")).document.data)
    assert cleared == {
        "docs": [
            {"text": "Call [phone number]\nor é [email address]."},
            ["", "", ""],
        ]
    }


def test_a_phone_that_json_holds_as_a_number_becomes_null():
    kept = {"views": 4155550198, "ratio": 0.4155550199}
    cleared = clear("data.json", json.dumps(kept | {"desk": [14155550199]})).document.data
    assert json.loads(cleared) == kept | {"desk": [None]}


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("me.vcf", f"BEGIN:VCARD\nEMAIL:{EMAIL}\n", "a vCard"),
        ("app.js", f"\nmail = '{EMAIL}'", "a script bundle"),
        ("data.json", '{\n"id": 4155550199}', "the file's structure"),
    ],
)
def test_what_cannot_be_cleared_safely_is_reported(name, text, place):
    defended = clear(name, text)
    assert defended.document.text == text
    assert [(left.place, left.line) for left in defended.left] == [(place, 2)]


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("top secret")
    doctype = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert (
        clear("a.xml", f"{doctype}<a>&x; {EMAIL}</a>").document.text
        == f"{doctype}<a>&x; [email address]</a>"
    )


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("feed.xml", f"<rss><guid>{EMAIL}</guid></rss>", "a feed's id"),
        ("feed.xml", f"<rss><link>https://q.test/?u={EMAIL}</link></rss>", "a web address"),
        ("cast.xml", f"<rss><itunes:email>{EMAIL}</itunes:email></rss>", "the owner of a podcast"),
        ("card.svg", f"<svg><text>{EMAIL}</text></svg>", "the text of a picture"),
        ("me.json", f'{{"@id": "{EMAIL}"}}', "the file's structure"),
        ("me.json", f'{{"a": "{EMAIL}", "proof": {{"jws": "x"}}}}', "a signed file"),
        (".well-known/host-meta.json", f'["{EMAIL}"]', "a file that other servers"),
        (
            "note.txt",
            f"-----BEGIN PGP SIGNED MESSAGE-----\n{EMAIL}\n-----END PGP SIGNATURE-----",
            "signed text",
        ),
        ("llms.txt", f"rsync -a . {EMAIL}", "a command"),
        ("COPYING.txt", f"Ines <{EMAIL}>", "a licence"),
    ],
)
def test_what_needs_the_value_keeps_it(name, text, place):
    defended = clear(name, text)
    assert defended.document.text == text
    assert [left.place[: len(place)] for left in defended.left] == [place]


@pytest.mark.parametrize(
    ("name", "text", "cleared"),
    [
        ("a.txt", f"Ask m{EMAIL} or {EMAIL}.", f"Ask m{EMAIL} or [email address]."),
        ("a.txt", f"[me](mailto:{EMAIL}?subject=Hi) now", "[me]() now"),
        ("a.csv", f"a,{ADDRESS},0.4155550199", "a,,,,0.4155550199"),
        ("a.csv", f'a;"{ADDRESS}";b', 'a;"";b'),
    ],
)
def test_only_whole_values_go_and_the_rest_still_reads(name, text, cleared):
    defended = clear(name, text)
    assert (defended.document.text, defended.left) == (cleared, ())
