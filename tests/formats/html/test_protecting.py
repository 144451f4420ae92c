import json
import re

import pytest
from pages import ADDRESS, CONTACTS, DETAILS, EMAIL, PHONE, html, page, shield

from falsetrail.details import contains, locate_all
from falsetrail.errors import FalsetrailError
from falsetrail.formats.html.v1.markup import unprotect
from falsetrail.owner.exposure.readers import holds, read, readers_for

STATIC = [name for name, reader in readers_for("html").items() if reader.tier == "static"]


def leaks(document, details=DETAILS):
    views = read(document, None, STATIC)
    return [(n, c) for n, view in views.items() for c in details if holds(view.text, c, details[c])]


@pytest.mark.parametrize(
    "body",
    [
        CONTACTS,
        "<p>ines [at] quillby [dot] test</p>",
        "<p>&#105;nes&#64;quillby&period;test</p>",
        "<p>ines<span>@</span><b>quillby</b>.<!-- x -->test</p>",
        "<P>+1&nbsp;415&#8209;555&#8209;0199<P>next",
        "<p>7 Marram Road<br>Quillby</p>",
        f"<a href=mailto:{EMAIL}>Write</a>",
        '<a href="mailto:ines%40quillby.test">Write</a>',
        '<a href="https://wa.me/14155550199">Chat</a>',
        f'<img src="a.png" alt="{EMAIL}" title=\'Call {PHONE}\' data-mail="{EMAIL}">',
        f'<meta itemprop="email" content="{EMAIL}"><link rel="me" href="mailto:{EMAIL}">',
        f"<!-- old: <a href='mailto:{EMAIL}'>{PHONE}</a> -->",
        f"<svg><title>{EMAIL}</title></svg><noscript>{EMAIL}</noscript>",
    ],
)
def test_no_static_reader_gets_a_value(body):
    original = page(html(body))
    defended = shield(original)
    assert leaks(original)
    assert (leaks(defended.document), defended.left) == ([], ())
    assert defended.document.page.text.split() == original.page.text.split()


def test_json_ld_stays_valid_and_keeps_the_rest():
    data = {"@type": "Person", "name": "Ines", "email": f"mailto:{EMAIL}", "telephone": PHONE}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    text = shield(page(html("", script))).document.text
    cleared = json.loads(re.search(r'json">(.*?)</script>', text)[1])
    assert cleared == data | {"email": "", "telephone": ""}


@pytest.mark.parametrize(
    ("markup", "place"),
    [
        (f"<script>const mail = '{EMAIL}'</script>", "an inline script"),
        (f"<button onclick=\"copy('{EMAIL}')\">Copy</button>", "the onclick attribute of <button>"),
        (f'<input value="{EMAIL}">', "the value attribute of <input>"),
        (f"<textarea>{EMAIL}</textarea>", "a text field"),
        (f"<svg><text>{EMAIL}</text></svg>", "the text of an inline SVG"),
        (f"<select><option>{EMAIL}</select>", "a drop-down list"),
    ],
)
def test_what_cannot_be_cleared_is_left_whole_and_reported_with_its_line(markup, place):
    defended = shield(page(html(f"<p>Hello</p>\n{markup}")))
    assert [(left.value, left.place, left.line) for left in defended.left] == [(EMAIL, place, 6)]
    assert markup in defended.document.text


def test_cloudflare_encoding_becomes_a_cloaked_address():
    code = "2a" + bytes(byte ^ 0x2A for byte in EMAIL.encode()).hex()
    link = (
        f'<a href="/cdn-cgi/l/email-protection#{code}">'
        f'<span class="__cf_email__" data-cfemail="{code}">[email&#160;protected]</span></a>'
    )
    original = page(html(link))
    protected = shield(original).document
    assert ("source", "email") in leaks(original)
    assert leaks(protected) == []
    assert EMAIL in protected.page.text
    assert code not in protected.text


@pytest.mark.parametrize(
    ("encoding", "declared", "words"),
    [
        ("utf-8-sig", "utf-8", "Zoë"),
        ("utf-16", "utf-16", "Zoë"),
        ("cp1252", "iso-8859-1", "Zoë – “hi”"),
        ("cp1252", None, "Zoë"),
        ("shift_jis", "shift_jis", "連絡先"),
        ("cp1256", "windows-1256", "اتصل"),
    ],
)
def test_encoding_and_line_ends_are_kept(encoding, declared, words):
    source = html(f"<p>{words}</p>\n<p>{EMAIL}</p>").replace("\n", "\r\n")
    source = source.replace(
        '<meta charset="utf-8">', f"<meta charset={declared}>" if declared else ""
    )
    protected = shield(page(source.encode(encoding))).document
    assert leaks(protected) == []
    assert words in protected.page.text
    assert unprotect(protected.data.decode(encoding)) == source
    assert protected.data[:2] == source.encode(encoding)[:2]


def test_it_adds_no_inline_script_or_style_and_no_third_party():
    defended = shield(page(name="a/b/index.html"))
    text = defended.document.text
    assert not re.search(r"style=|<style|\son\w+=|https?:|<script(?![^>]*src)", text)
    assert '"../../falsetrail/v1.js"' in text
    assert {"falsetrail/v1.js", "falsetrail/v1.css"} < defended.document.assets.keys()


def test_the_page_behind_a_link_shows_the_value_and_subject_but_is_cloaked_too():
    protected = shield(page()).document
    name = next(name for name in protected.assets if name.endswith(".html"))
    fallback = page(protected.assets[name], name)
    assert EMAIL in fallback.page.text
    assert "Subject: Hi there" in fallback.page.text
    assert leaks(fallback) == []


def test_the_prompt_follows_the_fields_and_can_be_left_out():
    assert "true occupation" not in shield(page()).document.text
    assert "true occupation" in shield(page(), fields=("email", "occupation")).document.text
    without = shield(page(), prompt=False)
    assert "<ft-note" not in without.document.text
    assert leaks(without.document) == []


def test_only_the_chosen_fields_are_hidden():
    protected = shield(page(), fields=("email",)).document
    assert {category for _, category in leaks(protected)} == {"phone", "address"}


def test_the_seed_decides_the_decoys():
    first, again, other = (shield(page(), seed=seed) for seed in (1, 1, 2))
    assert first.document == again.document
    assert first.decoys != other.decoys


def test_two_people_on_a_page_get_the_decoys_that_they_have_elsewhere():
    other = "pavo@quillby.test"
    both = shield(page(html(f"<p>{EMAIL}</p><p>{other}</p>")), {"email": [EMAIL, other]})
    alone = [
        shield(page(html(each)), {"email": [each]}).decoys["email"][0] for each in (EMAIL, other)
    ]
    assert both.decoys["email"] == alone
    assert len(set(alone)) == 2


def test_a_trap_address_is_used_and_stays_text():
    trap = "<script>alert(1)</script> Lane"
    protected = shield(page(), traps={"address": trap, "email": "trap@quillby.test"}).document
    assert "<script>alert" not in protected.text
    assert contains(read(protected, None, ["text"])["text"].text, "address", trap)
    assert "trap@quillby.test" in protected.text


def test_changing_the_level_replaces_the_protection():
    revealed = shield(shield(page()).document, level="reveal").document
    assert revealed.data == shield(page(), level="reveal").document.data
    assert {match.value for match in locate_all(unprotect(revealed.text), DETAILS)} == {
        EMAIL,
        PHONE,
        ADDRESS,
    }


def test_a_page_of_a_later_format_is_refused():
    later = shield(page()).document.text.replace('data-falsetrail="1"', 'data-falsetrail="2"')
    with pytest.raises(FalsetrailError, match="page format 2; upgrade"):
        shield(page(later))


def test_a_value_that_a_framework_holds_is_left_and_reported():
    source = html(f'<div id="root">{EMAIL}</div><script src="app.js"></script>')
    original = page(source, **{"app.js": f"hydrateRoot(root, '{EMAIL}')"})
    defended = shield(original, {"email": [EMAIL]})
    assert f'<div id="root">{EMAIL}</div>' in defended.document.text
    assert "app.js" in defended.left[0].place


@pytest.mark.parametrize(
    "source", [f'<script "{EMAIL}"></script>', f"<p {EMAIL} title={EMAIL}>", f"<p {EMAIL}={EMAIL}>"]
)
def test_a_value_among_the_attribute_names_is_reported(source):
    assert [left.place for left in shield(page(source)).left] == ["a tag"]


def test_a_last_tag_that_quotes_a_bracket_is_whole():
    once = shield(page(f'<img alt="{EMAIL} <3">')).document
    assert once.text.index("<img") < once.text.index("<ft-note")
    assert shield(once).document.data == once.data


@pytest.mark.parametrize("tag", ['<a href=/search?q="open>', '<pclass="open>'])
def test_a_quote_that_opens_no_value_does_not_swallow_the_text(tag):
    defended = shield(page(f"{tag}Write to {EMAIL}"))
    assert EMAIL not in defended.document.text
    assert (defended.left, defended.document.page.text.strip()) == ((), f"Write to {EMAIL}")


def test_an_address_shown_with_a_scripts_escape_is_cloaked():
    shown = EMAIL.replace("@", r"\u0040")
    assert shown not in shield(page(f"<code>{shown}</code>")).document.text


def test_links_on_an_error_page_are_warned_of():
    assert any("at any depth" in notice for notice in shield(page(name="404.html")).notices)
    assert not any("at any depth" in notice for notice in shield(page()).notices)
