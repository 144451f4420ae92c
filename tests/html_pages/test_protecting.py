import gzip
import json
import re
from html import unescape

import pytest
from pages import ADDRESS, CONTACTS, DETAILS, EMAIL, PHONE, html, page, read, shield, twin_test

from falsetrail.errors import FalsetrailError
from falsetrail.html.output.values import open_set
from falsetrail.html.versions import fallback_pages, plain
from falsetrail.reading import holds
from falsetrail.scan.known import contains, locate_all
from falsetrail.verification.scrape import readers_for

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
        "<p>ines <i>at</i> quillby <i>dot</i> test</p>",
        "<p><b>+1</b> (415) <b>555</b>-0199</p>",
        "<p>7 Mar<b>ram Road</b>,<br>\r\nQuillby, CA<br>00912</p>",
        "<a href=https://maps.test/?q=7%20Marram%20Road,%20Quillby>Map</a>",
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
    assert plain(defended.document).page.text == original.page.text
    assert twin_test(original, defended.document, DETAILS).outcome == "passed"


def test_json_ld_stays_valid_and_keeps_the_rest():
    data = {"@type": "Person", "name": "Ines", "email": f"mailto:{EMAIL}", "telephone": PHONE}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    text = shield(page(html("", script))).document.text
    cleared = json.loads(re.search(r'json">(.*?)</script>', text)[1])
    assert cleared == data | {"email": "", "telephone": ""}


@pytest.mark.parametrize(
    ("markup", "place"),
    [
        (f"<script type=text/template>{EMAIL}</script>", "an inline script"),
        (f'<b onclick="/{EMAIL}/.test(a)">Copy</b>', "the onclick attribute of <b>"),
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
    assert EMAIL in plain(protected).page.text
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
    assert plain(protected).data == source.encode(encoding)
    assert protected.data[:2] == source.encode(encoding)[:2]


def test_it_adds_no_inline_script_or_style_and_no_third_party():
    defended = shield(page(name="a/b/index.html"))
    text = defended.document.text
    assert not re.search(r"style=|<style|\son\w+=|https?:|<script(?![^>]*src)", text)
    assert '"../../falsetrail/v3.js"' in text
    assert "falsetrail/v3.js" in defended.document.assets


def test_the_fallback_page_names_the_site_links_back_and_holds_no_value():
    source = html().replace("Home", f"Ines &lt;b&gt; {EMAIL}")
    protected = shield(page(source, "a b/index.html")).document
    (fallback,) = fallback_pages(protected)
    assert "<h1>\nInes &lt;b&gt;:\n" in fallback.text
    assert '<a href="../a%20b/index.html">Back</a>' in fallback.text
    assert leaks(fallback) == []
    assert f"{EMAIL} (subject: Hi there)" in plain(fallback).page.text


def test_no_pattern_finds_a_value_in_our_files():
    for data in shield(page()).document.assets.values():
        assert not locate_all(data.decode(), DETAILS)


def test_a_page_has_only_its_own_values_under_a_name_that_changes_with_them():
    first, same = (shield(page(html(EMAIL), name)).document for name in ("a.html", "b.html"))
    other = shield(page(html("x" + EMAIL)), {"email": ["x" + EMAIL]}).document
    sets = [
        {n for n in each.assets if n.endswith((".js", ".css"))} for each in (first, same, other)
    ]
    assert sets[0] == sets[1]
    assert sets[0] & sets[2] == {"falsetrail/v3.js", "falsetrail/v3-scripted.js"}
    (script,) = (name for name in sets[0] - sets[2] if name.endswith(".js"))
    assert open_set(first.assets[script]).values == [EMAIL]


def test_all_that_a_plain_page_loads_is_small():
    copy = shield(page(html(EMAIL)), prompt=False).document
    loaded = [data for name, data in copy.assets.items() if f'"{name}"' in copy.text]
    assert len(loaded) == 3
    assert sum(len(gzip.compress(data)) for data in loaded) <= 5350


def test_the_prompt_follows_the_fields_and_can_be_left_out():
    assert "true occupation" not in shield(page()).document.text
    assert "true occupation" in shield(page(), fields=("email", "occupation")).document.text
    without = shield(page(), prompt=False)
    assert "<ft-note" not in without.document.text
    assert without.decoys == {}
    assert not re.search("@|555", "".join(without.document.page.tokens))
    assert leaks(without.document) == []


def test_only_the_chosen_fields_are_hidden():
    protected = shield(page(), fields=("email",)).document
    assert {category for _, category in leaks(protected)} == {"phone", "address"}


def test_the_seed_decides_the_decoys():
    first, again, other = (shield(page(), seed=seed) for seed in (1, 1, 2))
    assert first.document == again.document
    assert first.decoys != other.decoys


def test_the_prompt_speaks_only_of_what_the_page_protects():
    defended = shield(page(html(f"<p>{EMAIL}</p><svg><text>{PHONE}</text></svg>")))
    assert list(defended.decoys) == ["email"]
    assert "phone" not in defended.document.text


@pytest.mark.parametrize(
    ("language", "words", "code"),
    [
        ("de-AT", "[E-Mail-Adresse]", "+49"),
        ("en-GB", "[email address]", "+44"),
        ("fr_CA", "[adresse e-mail]", "+1"),
        ("zh-TW", "[電子郵件地址]", "+1"),
        ("cy", '<ft-w lang="en">[email address]', "+44"),
    ],
)
def test_words_and_decoys_follow_the_pages_language(language, words, code):
    defended = shield(page(html().replace('"en"', f'"{language}"')))
    assert words in unescape(defended.document.text)
    assert defended.document.data.isascii()
    assert defended.decoys["phone"][0].startswith(f"{code} ")


def test_the_owners_words_are_used_and_stay_text():
    words = {"email": "<b>post", "otherwise": "use the form", "show": "{} {0} please"}
    assert "[&lt;b&gt;post; use the form]" in shield(page(), words=words).document.text
    assert "&lt;b&gt;post {0} please" in shield(page(), words=words, level="reveal").document.text


def test_a_trap_address_is_used_and_stays_text():
    trap = "<script>alert(1)</script> Lane"
    protected = shield(page(), traps={"address": trap, "email": "trap@quillby.test"}).document
    assert "<script>alert" not in protected.text
    assert contains(read(protected, None, ["text"])["text"].text, "address", trap)
    assert "trap@quillby.test" in protected.text


def test_changing_the_level_replaces_the_protection():
    revealed = shield(shield(page()).document, level="reveal").document
    assert revealed.data == shield(page(), level="reveal").document.data
    assert {match.value for match in locate_all(plain(revealed).text, DETAILS)} == {
        EMAIL,
        PHONE,
        ADDRESS,
    }


def test_a_page_of_a_later_format_is_refused():
    later = shield(page()).document.text.replace('data-falsetrail="3"', 'data-falsetrail="4"')
    with pytest.raises(FalsetrailError, match=r"page format 4.*Upgrade"):
        shield(page(later))


def test_a_copy_without_its_values_is_not_protected_twice():
    with pytest.raises(FalsetrailError, match="Protect the original"):
        shield(page(shield(page()).document.text))


@pytest.mark.parametrize(
    "source", [f'<script "{EMAIL}"></script>', f"<p {EMAIL} title={EMAIL}>", f"<p {EMAIL}={EMAIL}>"]
)
def test_a_value_among_the_attribute_names_is_reported(source):
    assert [left.place for left in shield(page(source)).left] == ["a tag"]


def test_a_last_tag_that_quotes_a_bracket_is_whole():
    once = shield(page(f'<body><img alt="{EMAIL} <3">')).document
    assert once.text.index("<img") < once.text.index("<ft-note")
    assert shield(once).document.data == once.data


@pytest.mark.parametrize("tag", ['<a href=/search?q="open>', '<pclass="open>'])
def test_a_quote_that_opens_no_value_does_not_swallow_the_text(tag):
    defended = shield(page(f"{tag}Write to {EMAIL}"))
    assert EMAIL not in defended.document.text
    assert (defended.left, plain(defended.document).page.text.strip()) == ((), f"Write to {EMAIL}")


def test_an_address_shown_with_a_scripts_escape_is_cloaked():
    shown = EMAIL.replace("@", r"\u0040")
    assert shown not in shield(page(f"<code>{shown}</code>")).document.text


def test_an_error_page_needs_the_sites_url():
    assert "--site-url" in shield(page(name="404.html")).findings[0].remedy
    defended = shield(page(name="404.html"), site_url="https://quillby.test/lab/")
    assert defended.findings == ()
    urls = re.findall(r'(?:src|href)="([^"]*)"', defended.document.text)
    assert {url.rpartition("/")[0] for url in urls} == {"/lab/falsetrail"}
    assert plain(defended.document).text == html()


def with_policy(policy):
    return page(html(head=f'<meta http-equiv="Content-Security-Policy" content="{policy}">'))


@pytest.mark.parametrize(
    ("original", "remedy"),
    [
        (with_policy("default-src 'none'; script-src 'self'"), "allow 'self' in style-src"),
        (with_policy("SCRIPT-SRC https://cdn.test"), "allow 'self' in script-src"),
        (with_policy("script-src 'self' 'strict-dynamic'"), "replace 'strict-dynamic'"),
        (page(html().replace("<html", "<html ⚡")), "an AMP page"),
    ],
)
def test_a_page_that_cannot_load_our_files_is_left_with_the_cause_and_the_remedy(original, remedy):
    defended = shield(original)
    assert defended.document.data == original.data
    assert {left.value for left in defended.left if remedy in left.place + left.remedy} == {
        EMAIL,
        PHONE,
        ADDRESS,
    }


def test_a_policy_in_a_hosts_file_is_warned_of():
    headers = {"_headers": "/*\n  Content-Security-Policy: script-src 'none'\n"}
    assert "allow 'self' in script-src" in shield(page(**headers)).findings[0].remedy
