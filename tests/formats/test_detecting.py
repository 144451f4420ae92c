import json
import re

import pytest
from pages import EMAIL, PHONE, html, page, read, shield
from sites import protect

from falsetrail.formats import open_document
from falsetrail.reading import holds
from falsetrail.scan import CONTACT_CATEGORIES
from falsetrail.scan.addresses import is_street_address
from falsetrail.scan.known import contains
from falsetrail.site.contacts import detect, survey
from falsetrail.verification.scrape import readers_for

PERSON = {
    "name": ["Ines Varro"],
    "email": [EMAIL],
    "phone": ["4155550199"],
    "address": ["Kiln 7, Quillby"],
    "affiliation": ["Dune Trust"],
    "occupation": ["Botanist"],
}


def test_json_ld():
    person = {
        "@type": "Person",
        "name": "Ines Varro",
        "email": f"mailto:{EMAIL}",
        "telephone": "4155550199",
        "address": {"streetAddress": "Kiln 7", "addressLocality": "Quillby"},
        "worksFor": {"@type": "Organization", "name": "Dune Trust"},
        "jobTitle": "Botanist",
        "alumniOf": ["Marram College"],
        "hasOccupation": {"name": "Curator"},
    }
    graph = json.dumps({"@graph": [{"@type": "WebSite", "name": "Site"}, person]})
    found = detect(page(f'<script type="application/ld+json">{graph}</script>'))
    assert found == PERSON | {"education": ["Marram College"], "work": ["Curator"]}


def test_microdata():
    source = f"""<div itemscope itemtype="https://schema.org/Person">
      <b itemprop="name">Ines Varro</b> <i itemprop="jobTitle">Botanist</i>
      <meta itemprop="email" content="{EMAIL}"> <span itemprop="telephone">4155550199</span> x
      <p itemprop="address">Kiln 7<br>Quillby</p>
      <p itemprop="worksFor" itemscope itemtype="https://schema.org/Organization">
      <span itemprop="name">Dune Trust</span></p></div>"""
    assert detect(page(source)) == PERSON


def test_h_card():
    source = f"""<p class="p-name">A post</p><div class="h-card"><b class="p-name">Ines Varro</b>
      <a class="u-email" href="mailto:{EMAIL}">mail</a> <span class="p-tel">4155550199</span> x
      <p class="p-adr">Kiln 7, Quillby</p><i class="p-org">Dune Trust</i>
      <i class="p-job-title">Botanist</i></div>"""
    assert detect(page(source)) == PERSON


def test_a_placeholder_and_a_city_are_no_details():
    source = '<h1>About Me</h1><input placeholder="you@quillby.test"><address>Quillby, CA</address>'
    assert detect(page(source)) == {}


@pytest.mark.parametrize("level", ["invisible", "reveal"])
def test_a_protected_page_gives_the_truth_and_no_decoy(level):
    assert detect(shield(page(), level=level).document) == detect(page())


def corpus_pages(corpus):
    for path in sorted(corpus.glob("*/index.html")):
        facts = json.loads(path.with_name("case.json").read_text(encoding="utf-8"))
        scored = (
            c for c in ("email", "phone") if c not in facts["unscored"] and facts["labels"][c]
        )
        yield open_document(path), {category: facts["labels"][category] for category in scored}


def test_the_corpus_contacts_are_detected_and_nothing_in_the_biographies(corpus):
    hits = []
    for document, labels in corpus_pages(corpus):
        found = detect(document)
        hits += [
            any(contains(v, c, label) for v in found.get(c, ())) for c, label in labels.items()
        ]
        assert all(map(is_street_address, found.get("address", ())))
        if document.root.name.startswith("bio-"):
            assert not found.keys() & {"email", "phone"}
    assert sum(hits) / len(hits) >= 0.95


@pytest.mark.slow
def test_no_scraper_gets_a_corpus_contact_after_protection(corpus, browser):
    scrapers = [n for n, each in readers_for("html").items() if each.tier in ("static", "rendered")]
    for document, labels in corpus_pages(corpus):
        if labels:
            defended = shield(document, detect(document, CONTACT_CATEGORIES))
            for name, view in read(defended.document, browser, scrapers).items():
                leaks = [c for c, label in labels.items() if holds(view.text, c, [label])]
                assert not leaks, (document.root.name, name)


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ('<i class="fa fa-phone"></i> 4155550199', {"phone": ["4155550199"]}),
        ('<p class="phone">2012-2019<p class="phones">4155550199', {}),
        ("<p>4321 Kingsway<p>10115 Quillby", {"address": ["4321 Kingsway, 10115 Quillby"]}),
        ("<p>9 Kiln Road, Quillby QB1&nbsp;2ZZ", {"address": ["9 Kiln Road, Quillby QB1 2ZZ"]}),
        ("<p>Address: 4321 Kingsway", {"address": ["4321 Kingsway"]}),
        ("<p>Phone: +00 415 555 0199", {"phone": ["+00 415 555 0199"]}),
        ("<p>ines.varro(a)quillby.test", {"email": ["ines.varro@quillby.test"]}),
    ],
)
def test_a_sign_makes_a_contact_of_what_would_be_none(body, found):
    assert detect(page(body)) == found


@pytest.mark.parametrize(
    "written",
    [
        "ines.varro_at_quillby_dot_org",
        "ines.varro|at|quillby.org",
        'ines.varro "at" quillby "dot" org',
        "ines.varro [[at]] quillby [[dot]] org",
        "ines.varro (the usual sign) quillby.org",
        "ines.varro ✉\ufe0f quillby.org",
        "ines.varro • quillby.org",
        "ines.varro at gmail",
        'ines.varro<img src="at.gif">quillby<img src="dot.gif">org',
        'ines.varro<i class="material-icons">alternate_email</i>quillby.org',
        "One Marram Plaza, Quillby, NY 10001",
        "Calle Dunas 12, Marram, CA 94305",
        "7-3-1 Marram, Bunkyo-ku, Tokyo 113-0033",
        "marram/ines.varro@quillby.org",
        "14 marram road, quillby, qb1 2zz",
        "14 Marram Road | Quillby | QB1 2ZZ",
        "<span>14 Marram Road</span><span>Quillby</span><span>QB1 2ZZ</span>",
        '<a href="https://t.me/+447700900124"></a>',
        '<a href="https://maps.example/place/14+Marram+Road,+Quillby+QB1+2ZZ"></a>',
    ],
)
def test_no_word_of_a_contact_stays(tmp_path, written):
    copy = protect(tmp_path, {"index.html": html(f"<p>Bees swarm.</p><p>{written}</p>")})[1]
    assert not re.search(rb"(?i)varro|quillby|marram|dunas|2zz|[^#\d]\d{4}", copy["index.html"])


def test_an_address_does_not_run_on_into_another_place_of_the_page():
    found = survey(page('<p>9 Kiln Road</p><img alt="Quillby, CA 94305">'), ["address"])
    assert [each.value for each in found.doubtful.values()] == ["9 Kiln Road"]


def test_a_numbered_thing_and_a_count_are_no_address():
    assert not detect(page("<p>Issue 12, 5000 Readers"))


@pytest.mark.parametrize(
    ("body", "is_sure"),
    [
        ("<p>Write to <code>{}</code></p>", True),
        ("<pre>Ines Varro\nBotanist\n{}</pre>", True),
        ("<span>Email</span><b>{}</b><span>phone</span>", True),
        ("<!-- old: {} -->", True),
        ('<img alt="Card of {}">', True),
        ('<div data-person=\'{{"mail": "{}"}}\'></div>', True),
        ('<script>const to = "{}"</script>', True),
        ("<script>/* by Ines <{}> */</script>", False),
        ('<pre>send(to="{}")</pre>', False),
        ('<pre class="language-yaml">owner: {}\nport: 25</pre>', False),
        ("<pre>Listen 80\nServerAdmin {}</pre>", False),
        ("<pre>Ines Varro   {}\nBo Lin   away</pre>", True),
        ("<p><code>ssh {}</code></p>", False),
        ('<form action="https://forms.quillby.test/{}"></form>', False),
    ],
)
def test_the_place_decides_between_sure_and_possible(body, is_sure):
    found = survey(page(html(body.format(EMAIL))), CONTACT_CATEGORIES)
    assert found.sure == ({"email": [EMAIL]} if is_sure else {})
    assert [each.value for each in found.doubtful.values()] == ([] if is_sure else [EMAIL])


def test_a_number_that_only_the_source_wraps_is_one_number():
    assert detect(page("<p>Ring +1 415\n      555 0199 today")) == {"phone": [PHONE]}


@pytest.mark.parametrize(
    "body",
    [
        "<address>Ines Varro<br>2021-03-04</address>",
        "<address>Ines Varro, May 2021</address>",
        "<address>Served by Quill/2.4 on port 80</address>",
        "<p>Write to <code><var>team</var>@quillby.test</code></p>",
    ],
)
def test_a_pages_signature_or_a_pattern_is_no_contact(body):
    assert detect(page(body)) == {}
