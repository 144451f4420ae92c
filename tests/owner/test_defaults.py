"""With no option: no false text, no leak, and no loss."""

import json

import pytest
from pages import EMAIL, PHONE, html, static_host, write_site
from sites import findings, protect

import falsetrail
from falsetrail.report.owner.story import protected_values
from falsetrail.settings import Settings
from falsetrail.site.files import open_site, with_own_url
from falsetrail.site.memory import cache_folder

DESK, STREET = "desk@dunelab.org", "9 Kiln Road, Quillby, QB4 7ZZ"


def ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("settings", "options", "is_added"),
    [
        ("", {}, False),
        ("", {"prompt": True}, True),
        ("", {"fields": "email,occupation"}, True),
        ("", {"fields": "all", "prompt": False}, False),
        ('[decoys]\nemail = "trap@example.org"', {}, True),
    ],
)
def test_false_text_is_added_only_when_it_is_asked_for(tmp_path, settings, options, is_added):
    _, output = protect(tmp_path, {"index.html": html(), "falsetrail.toml": settings}, **options)
    assert (b"<ft-note" in output["index.html"]) == is_added


def test_the_prompt_denies_no_kind_of_contact_that_the_page_keeps_public(tmp_path):
    files = {
        "index.html": html(f"<p>{EMAIL}<p>{DESK}<p>{PHONE}"),
        "falsetrail.toml": 'keep = ["desk@"]',
    }
    result, _ = protect(tmp_path, files, prompt=True)
    assert list(result.documents[0].decoys) == ["phone"]


def test_fields_that_would_hide_nothing_are_an_error(tmp_path):
    with pytest.raises(falsetrail.FalsetrailError, match="--hide career"):
        protect(tmp_path, {"index.html": html()}, fields="name,work")


def shop(kind, **more):
    address = {"@type": "PostalAddress", "streetAddress": "9 Kiln Road", "postalCode": "QB4 7ZZ"}
    point = {"@type": "ContactPoint", "telephone": PHONE}
    owner = {"@type": "Person", "email": EMAIL, **more}
    data = {
        "@type": kind,
        "email": DESK,
        "address": address,
        "contactPoint": point,
        "founder": owner,
    }
    plain = f"<p>{DESK}<p>(415) 555-0199<p>{STREET}<p>{EMAIL}"
    return {"index.html": html(plain, ld(data)), "news.html": html(plain), "a.txt": f"Ask {DESK}"}


def public_in(output):
    values = (DESK, "555-0199", "Kiln Road", EMAIL)
    found = {tuple(v.encode() in output[n] for v in values) for n in ("index.html", "news.html")}
    assert len(found) == 1
    return found.pop()


def test_a_business_stays_public_everywhere_and_a_person_in_its_data_does_not(tmp_path):
    result, output = protect(tmp_path, shop("Florist"))
    assert public_in(output) == (True, True, True, False)
    assert output["a.txt"] == f"Ask {DESK}".encode()
    assert len(findings(result, "business data")) == 3
    assert {each.weight for each in result.findings} == {"note"}


def test_what_is_also_a_persons_or_is_named_is_hidden_all_the_same(tmp_path):
    _, output = protect(tmp_path, shop("Florist", telephone=PHONE), also={"email": DESK})
    assert public_in(output) == (False, False, True, False)


@pytest.mark.parametrize("kind", [["Person", "Organization"], "Physician", "WebSite"])
def test_what_may_be_one_person_is_no_business(tmp_path, kind):
    assert public_in(protect(tmp_path, shop(kind))[1]) == (False,) * 4


def test_an_excluded_file_that_gives_a_hidden_value_is_named(tmp_path):
    files = {"index.html": html(), "old/a.html": EMAIL, "falsetrail.toml": 'exclude = ["old"]'}
    result, _ = protect(tmp_path, files)
    assert [(each.file, each.value) for each in findings(result, "public")] == [
        ("old/a.html", EMAIL)
    ]
    assert "email" not in protected_values(result)[0]


DOWNLOADS = {
    "staff.tsv": f"who\tmail\tdesk\nInes\t{EMAIL}\t020 7946 0777\n",
    "readme.md": f"# Notes\r\n\r\nAsk {EMAIL}.\r\n",
    "people.json": json.dumps([{"mail": EMAIL}]),
    "run.py": f'OWNER = "{EMAIL}"\n',
}


def test_a_linked_file_is_whole_for_visitors_and_a_feed_keeps_its_link(tmp_path):
    feed = f"<?xml version='1.0'?><rss><item>Ask {EMAIL}</item></rss>"
    links = "".join(f'<a href="{name}">a</a>' for name in (*DOWNLOADS, "feed.xml"))
    files = {"index.html": html(f"<p>{EMAIL}{links}"), "feed.xml": feed, **DOWNLOADS}
    result, output = protect(tmp_path, files)
    originals = {n.rpartition("/")[2]: d.decode() for n, d in output.items() if n.count("/") == 2}
    assert originals == DOWNLOADS
    for name in DOWNLOADS:
        assert EMAIL.encode() not in output[name] and b"falsetrail/documents-" in output[name]
    assert b"7946" not in output["staff.tsv"] and json.loads(output["people.json"])
    assert output["feed.xml"] == feed.replace(EMAIL, "[email address]").encode()
    assert result.passed and not result.account.possible


def test_the_public_copy_of_a_table_passes_verify_and_a_damaged_one_does_not(
    tmp_path, one_condition
):
    table = f"a,b\nInes,{EMAIL}\nBo,away\n"
    protect(tmp_path, {"index.html": html('<a href="a.csv">Staff</a>'), "a.csv": table})
    assert falsetrail.verify(tmp_path / "site", tmp_path / "out").verdict == "safe"
    (tmp_path / "out/a.csv").write_text((tmp_path / "out/a.csv").read_text().replace("away", "in"))
    assert not falsetrail.verify(tmp_path / "site", tmp_path / "out").passed


@pytest.mark.parametrize(
    ("files", "url"),
    [
        (
            {"a/index.html": '<link rel=canonical href="https://q.test/~jo/a/">'},
            "https://q.test/~jo/",
        ),
        (
            {
                "index.html": "",
                "a/index.html": "",
                "sitemap.xml": "<loc>https://q.test/x/a/</loc><loc>https://q.test/x/</loc>",
            },
            "https://q.test/x/",
        ),
        ({"index.html": '<link rel=stylesheet href="/lab/s.css">', "s.css": "p {}"}, "/lab/"),
        ({"index.html": '<link rel=canonical href="https://q.test/en/">', "en/index.html": ""}, ""),
    ],
)
def test_a_site_tells_its_own_address(tmp_path, files, url):
    assert with_own_url(Settings(), open_site(write_site(tmp_path, files))).site_url == url


def test_only_a_page_that_needs_it_depends_on_that_address(tmp_path):
    head = '<link rel="canonical" href="https://q.test/~jo/">'
    result, output = protect(tmp_path, {"index.html": html(head=head), "404.html": html()})
    assert b'"falsetrail/v3.js"' in output["index.html"]
    assert b'"/~jo/falsetrail/v3.js"' in output["404.html"]
    assert not findings(result, "error page")


def test_a_sound_site_under_a_path_passes_audit(tmp_path):
    falsetrail.protect(
        write_site(tmp_path / "site", {"a/index.html": html()}), tmp_path / "www/sub", verify=False
    )
    with static_host(tmp_path / "www") as (url, _):
        result = falsetrail.audit(f"{url}/sub/a/")
    assert result.documents[0].details["email"] == [EMAIL]
    assert not result.leaks and not [each for each in result.findings if each.name == "trace"]


def test_a_page_is_known_by_its_content_and_server_code_fails_the_site(tmp_path):
    files = {"a.php": html(), "b.page": html(), "c.aspx": f"<p>{EMAIL}</p>"}
    result, output = protect(tmp_path, files)
    assert result.passed and all(b"<ft-v" in output[name] for name in files)
    result, _ = protect(tmp_path, {"d.php": "<?php include 'staff.inc'; ?>"})
    assert [each.file for each in result.all_findings if each.is_failure] == ["d.php"]


@pytest.mark.parametrize(
    "item", ["<li><i>Talk", "<dd><font>Talk", "<tr><td><b>Talk", "<p><a>Talk", "<div>"]
)
def test_unclosed_tags_do_not_stop_a_page(tmp_path, item):
    _, output = protect(tmp_path, {"index.html": html(f"<table>{item * 900}</table><p>{EMAIL}")})
    assert EMAIL.encode() not in output["index.html"]


@pytest.mark.parametrize(
    ("summary", "cleared"),
    [
        (f"Ask {EMAIL[:-3]}", "Ask [email address]"),
        (f"Ring {PHONE[:-2]}…", "Ring [phone number]…"),
        ("At 7 Marram Road, Quil...", "At [address]..."),
        ("At 7 Marram R…", "At [address]…"),
        ("Ask ines…", "Ask ines…"),
    ],
)
def test_a_value_that_a_summary_cut_short_goes_too(tmp_path, summary, cleared):
    _, output = protect(
        tmp_path, {"index.html": html(head=f'<meta name=description content="{summary}">')}
    )
    assert f'content="{cleared}"' in output["index.html"].decode()


def test_doubt_hides_a_pages_text_and_edits_nothing_else(tmp_path):
    number = "914 555 310"
    head = f'<meta name=description content="Desk {number}"><script>a = "{number} "</script>'
    body = f"<p>Desk {number} or so<p><code>{number}</code><input value='{number}'>"
    result, output = protect(tmp_path, {"index.html": html(body, head), "a.json": f'["{number}"]'})
    assert output["index.html"].count(number.encode()) == 4
    assert [each.value for each in findings(result, "doubt")] == [number]
    assert {each.file for each in result.account.possible} == {"index.html", "a.json"}
    assert protected_values(result)[0] == {}


def test_a_known_number_inside_a_longer_token_is_no_match(tmp_path):
    script = 'const letters = "x4155550199abc"'
    _, output = protect(tmp_path, {"index.html": html(), "a.js": script})
    assert output["a.js"] == script.encode()


def test_a_catalogue_number_with_two_zeros_is_not_its_last_digits(tmp_path):
    _, output = protect(tmp_path, {"index.html": html("<p>NDL: 00440426</p><p>Room 426</p>")})
    assert b"00440426" not in output["index.html"] and b"Room 426" in output["index.html"]


def test_a_damaged_entry_of_the_cache_is_a_miss(tmp_path):
    _, clean = protect(tmp_path, {"index.html": html()})
    (entry,) = (cache_folder() / "runs").iterdir()
    for damage in (
        lambda data: data.replace(b"<h1>", b"<h7>"),
        lambda data: data[:-9],
        bytes.upper,
    ):
        damaged = damage(entry.read_bytes())
        assert damaged != entry.read_bytes()
        entry.write_bytes(damaged)
        assert protect(tmp_path, {})[1] == clean


def test_the_doubtful_rest_of_a_sure_address_goes_with_it(tmp_path):
    body = "<p>Address: 7 Marram Road, Quillby (Tidewater Wing B)"
    _, output = protect(tmp_path, {"index.html": html(body)})
    assert b"Tidewater" not in output["index.html"]


def test_other_signs_and_deep_lists_pass_the_checks(tmp_path):
    body = "<p>Email: ines#quillby.org<p>Email: bo<br>@quillby.org</p>" + "<div><font>Dunes " * 400
    site = write_site(tmp_path / "site", {"index.html": html(body)})
    result = falsetrail.protect(site, tmp_path / "out")
    assert result.passed, result.all_findings


def test_an_address_with_its_town_first_takes_no_later_postcode(tmp_path):
    body = "<p>9021 Quillavár, Marram utca 3.<p>We sell in 9024 Quillavár."
    assert b"We sell" in protect(tmp_path, {"index.html": html(body)})[1]["index.html"]


def test_a_house_number_alone_is_no_address_that_was_cut_short(tmp_path):
    head = '<meta name="viewport" content="width=device-width, initial-scale=1">'
    files = {"a.html": html("<p>地址：沙丘市芦苇路 1 号"), "b.html": html("<p>Dunes", head)}
    files["c.html"] = html("<p>地址：芦苇滩路 1 号")
    assert head.encode() in protect(tmp_path, files)[1]["b.html"]


@pytest.mark.parametrize(
    ("written", "part"),
    [
        ("ines.varro<br>\n@quillby.org", "varro"),
        ("ines.varro@<br>quillby.org", "varro"),
        ("Mobil: 0171_2345678", "2345678"),
        ("Phone: 415 | 555 | 0199", "0199"),
        ("Campus de las Dunas s/n, 28049 Quillabla", "Dunas"),
        ("Lieu-dit Les Dunes, 29200 Quillac", "Dunes"),
        ("3 Mill Lane, Quillby<br>4097 Marram Boulevard, Quillby, MA 02685", "02685"),
    ],
)
def test_a_broken_line_an_odd_mark_or_no_house_number_leaves_no_part(tmp_path, written, part):
    _, output = protect(tmp_path, {"index.html": html(f"<p>{written}</p>")})
    assert part.encode() not in output["index.html"]


def test_docbooks_link_to_the_author_has_no_scheme_and_is_cleared(tmp_path):
    page = html(head=f'<link rev="made" href="{EMAIL}">')
    result, output = protect(tmp_path, {"index.html": page})
    assert result.passed and b'<link rev="made" >' in output["index.html"]


def test_the_author_of_a_pages_own_stylesheet_is_only_a_note(tmp_path):
    style = "<style>/*\n:Author: Jo Bell (jo.bell@quillby.org)\n*/ p { top: 0 }</style>"
    result, _ = protect(tmp_path, {"index.html": html(head=style)})
    assert [(f.value, f.weight) for f in findings(result, "possible")] == [
        ("jo.bell@quillby.org", "note")
    ]
