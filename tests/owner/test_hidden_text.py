"""Passages across a site, from the owner's side. No browser is needed for these."""

import json
import re

import pytest
from cv_files import pdf_bytes, read
from lxml import etree
from pages import EMAIL, html, read_site, write_site

import falsetrail
from falsetrail.bench.models import Completion
from falsetrail.formats import open_document
from falsetrail.html import versions
from falsetrail.html.output.markup import without_names

CAREER = ("Quillby Institute", "Ulvermoor University", "Marramworks", "hydrologist")
PERSON = {"@type": "Person", "name": "Ines Varro", "worksFor": {"name": "Quillby Institute"}}
HEAD = (
    '<meta name="description" content="Ines Varro keeps bees at the Quillby Institute.">'
    f'<script type="application/ld+json">{json.dumps(PERSON | {"email": EMAIL})}</script>'
)
HOME = f"""<h1>Ines Varro</h1>
<p>I am a hydrologist at the <a href="https://qi.example/">Quillby Institute</a>. I keep bees.</p>
<p>Write to <a href="mailto:{EMAIL}">{EMAIL}</a>.</p>
<h2>Education</h2><ul><li>PhD, Ulvermoor University, 2014</li></ul>
<h2>Experience</h2><ul><li><b>Engineer</b> at Marramworks, 2014 to 2019</li></ul>
<h2>News</h2><p>The corer is mended.</p><!-- ask Marramworks for the logo -->"""
POST = '<h1>A swarm</h1><p title="Seen from Marramworks">It settled behind Marramworks today.</p>'
FEED = (
    "<rss><channel><item><description>&lt;p&gt;It settled behind &lt;b&gt;Marramworks&lt;/b&gt; "
    "today.&lt;/p&gt;</description></item></channel></rss>"
)
SITE = {
    "index.html": html(HOME, HEAD).replace("Home", "Ines Varro | Quillby Institute"),
    "post.html": html(POST),
    "feed.xml": FEED,
    "search.json": json.dumps([{"url": "/", "text": "PhD, Ulvermoor\nUniversity. I keep bees."}]),
}
MARKED = """<p>Open.</p><div data-falsetrail="hide"><h2>Sketches</h2>
<p>First <a href="secret/plan.html" title="The plan">thought</a>, <abbr title="Second">2nd</abbr>.
<p data-falsetrail="public">Shown.</p><p>Last words.</p></div>"""


def protect(folder, files=SITE, settings="", **options):
    site = write_site(folder / "site", {**files, "falsetrail.toml": settings})
    result = falsetrail.protect(site, folder / "out", verify=False, **options)
    return result, {n: d.decode(errors="replace") for n, d in read_site(folder / "out").items()}


def told(result, name):
    return [each for each in result.all_findings if each.name == name]


def test_a_career_is_gone_from_every_file_and_the_rest_stays(tmp_path):
    result, files = protect(tmp_path, hide="career")
    assert not [(n, w) for n, text in files.items() for w in (*CAREER, EMAIL) if w in text]
    for kept in ("<h1>Ines Varro</h1>", "I keep bees.", "The corer is mended.", ">Ines Varro</ti"):
        assert kept in files["index.html"]
    assert "It settled behind <ft-v" in files["post.html"]
    assert "<b>[hidden text]</b> today" in etree.fromstring(files["feed.xml"]).findtext(".//item/*")
    assert json.loads(files["search.json"])[0]["text"].endswith("I keep bees.")
    data = json.loads(re.search(r"json\">(.*?)</script", files["index.html"])[1])
    assert data == {"@type": "Person", "name": "Ines Varro", "email": ""}
    assert {each.name for each in result.all_findings if each.weight != "note"} == {"unverified"}
    assert "PhD, Ulvermoor University, 2014" in [each.detail for each in told(result, "hidden")]


def test_one_category_leaves_the_others(tmp_path):
    _, files = protect(tmp_path, hide="education")
    assert "Ulvermoor" not in files["index.html"]
    assert "at Marramworks, 2014" in files["index.html"]


def test_the_name_stays_where_only_a_hidden_sentence_has_it(tmp_path):
    body = "<p>Ines Varro is a hydrologist at the Quillby Institute.</p>"
    files = {"index.html": html(body, '<meta name="author" content="Ines Varro">')}
    assert "<p>Ines Varro <ft-v" in protect(tmp_path, files, hide="career")[1]["index.html"]


def test_what_is_hidden_does_not_depend_on_a_contacts_words(tmp_path):
    streets = (
        "7 Marram Road, Quillby, CA 00912",
        "7 Old Marram Hill Road, Apt 4, Upper Quillby, CA 00912",
    )
    pages = (
        {"a.html": html(f"<p>Ines Varro (Software Engineer) / {each}</p>")} for each in streets
    )
    first, second = (
        without_names(protect(tmp_path / str(i), each, hide="career")[1]["a.html"])
        for i, each in enumerate(pages)
    )
    assert first == second and "Engineer" not in first


def test_also_adds_a_name_that_was_not_found(tmp_path):
    files = {"index.html": html("<p>Tuesdays are spent with Velmor.</p>")}
    result, files = protect(tmp_path, files, hide="affiliation", also={"affiliation": "Velmor"})
    assert "Velmor" not in files["index.html"]
    assert not told(result, "not found")


def test_a_model_finds_more(tmp_path):
    class Model:
        name, revision, context_length, sees_images = "scripted", "", 4000, False

        def count_tokens(self, text):
            return len(text) // 4

        def complete(self, prompts):
            return [Completion("Velmor Guild") for _ in prompts]

    files = {"index.html": html("<p>Tuesdays are spent with the Velmor Guild.</p>")}
    assert "Velmor" in protect(tmp_path / "a", files, hide="affiliation")[1]["index.html"]
    found = protect(tmp_path / "b", files, hide="affiliation", model=Model())[1]
    assert "Velmor" not in found["index.html"]


def test_a_category_that_is_not_found_is_told(tmp_path):
    files = {"index.html": html("<h2>Education</h2><p>PhD, Ulvermoor University</p>")}
    result, _ = protect(tmp_path, files, hide="work,education")
    assert [each.text for each in told(result, "not found")] == [
        "No work experience was found, so none is hidden."
    ]


@pytest.mark.parametrize("options", [{"fields": "all"}, {"also": {"affiliation": "Marramworks"}}])
def test_fields_and_also_say_that_the_career_is_plain(tmp_path, options):
    result, files = protect(tmp_path, **options)
    assert "Marramworks" in files["index.html"]
    assert "--hide career" in told(result, "career")[0].remedy
    assert (result.verdict, result.passed) == ("deploy-knowing", True)


def test_a_name_that_stays_in_an_address_a_list_or_a_script_is_told(tmp_path):
    more = '<img src="marramworks.png"><select><option>Marramworks</select><script>"Marramworks"'
    files = {"index.html": html(f"{HOME}{more}</script>"), "ulvermoor/a.txt": "Notes"}
    result, _ = protect(tmp_path, files, hide="career")
    assert {(each.file, each.text.rpartition(" in ")[2]) for each in told(result, "remainder")} == {
        ("index.html", "the address of a link or a picture."),
        ("index.html", "the page's text."),
        ("index.html", "a <script> element."),
        ("ulvermoor/a.txt", "a file's name."),
    }
    assert "drop-down list" in told(result, "text left")[0].text


@pytest.mark.parametrize(
    ("body", "settings"),
    [
        (MARKED, ""),
        (MARKED.replace('data-falsetrail="hide"', 'class="cv"'), 'hide_elements = [".cv"]'),
        (MARKED.replace('"hide"', '"protect"'), ""),
    ],
)
def test_a_marked_element_loses_its_text_links_and_attributes(tmp_path, body, settings):
    _, files = protect(tmp_path, {"index.html": html(body)}, settings)
    source = files["index.html"]
    assert not re.search("Sketches|First|thought|plan|Second|2nd|Last", source)
    assert "Open." in source and "Shown." in source
    copy = open_document(tmp_path / "out/index.html")
    assert copy.page.text.count("[hidden text]") == 2
    assert versions.plain(copy).text == html(body)
    assert "First thought, 2nd." in versions.plain(next(versions.fallback_pages(copy))).page.text


def test_a_selector_that_matches_nothing_is_told(tmp_path):
    result, _ = protect(tmp_path, settings='hide_elements = ["h1", ".cv"]')
    assert [each.detail for each in told(result, "unmatched")] == [".cv"]


def test_with_all_hidden_other_text_gives_the_same_html(tmp_path):
    source = SITE["index.html"] + '<img src="//pictures.example/1.png" alt="Ines at work">'
    other = re.sub(r"(?<=>)(\s*)[^<]*?[^<\s](\s*)(?=<)", r"\1Something else entirely\2", source)
    other = re.sub(r'(content|alt)="[^"]*"', r'\1="Other"', other).replace("ask Marr", "no ")
    other = other.replace(EMAIL, "b@c.example").replace("qi.example", "elsewhere.example/x")
    pages = [
        {
            without_names(name): without_names(text)
            for name, text in protect(tmp_path / str(i), {"a.html": each}, hide="all")[1].items()
            if name.endswith(".html")
        }
        for i, each in enumerate((source, other))
    ]
    assert pages[0] == pages[1]
    assert "Ines" not in pages[0]["a.html"]


def test_all_takes_the_owners_title_and_leaves_public_pages_and_the_sites_links(tmp_path):
    settings = '[words]\ntitle = "A <b> page"\n[[public]]\npages = ["post.html"]'
    files = {**SITE, "index.html": html(f'{HOME}<a href="post.html">Post</a>', HEAD)}
    _, files = protect(tmp_path, files, settings, hide="all")
    assert ">A &lt;b&gt; page</title>" in files["index.html"]
    assert '<a href="post.html">' in files["index.html"]
    assert files["post.html"] == SITE["post.html"]


def test_at_reveal_a_contact_in_a_passage_keeps_its_button(tmp_path):
    body = f'<p data-falsetrail="hide">Ask ({EMAIL}) or <a href="//b.example">them</a>.</p>'
    source = protect(tmp_path, {"a.html": html(body)}, level="reveal")[1]["a.html"]
    assert source.count("data-ft-show") == 1 and "Show email address" in source
    assert not re.search(r"Ask|them|b\.example", source)


def test_a_document_that_states_the_career_becomes_a_single_page(tmp_path):
    cv = pdf_bytes("BT /F 12 Tf 20 150 Td (Notes from my time with Marramworks) Tj ET")
    files = {"index.html": html(f'{HOME}<a href="cv.pdf">CV</a>'), "cv.pdf": cv, "old.pdf": cv}
    result, _ = protect(tmp_path, files, hide="career")
    assert "Marramworks" not in read("pypdf", open_document(tmp_path / "out/cv.pdf"))
    assert [each.file for each in told(result, "remainder")] == ["old.pdf"]
    protect(tmp_path / "plain", files)
    assert (tmp_path / "plain/out/cv.pdf").read_bytes() == cv


def test_a_page_that_a_framework_draws_says_what_is_not_covered(tmp_path):
    files = {"index.html": html('<div id="root"></div><script src="a.js"></script>'), "a.js": "0"}
    assert told(protect(tmp_path, files, hide="all")[0], "framework")


def test_a_second_run_follows_a_name_that_another_page_learnt(tmp_path):
    protect(tmp_path, {**SITE, "index.html": html("<p>Bees.</p>")}, hide="career")
    assert protect(tmp_path, hide="career")[1] == protect(tmp_path / "clean", hide="career")[1]


def test_a_bad_choice_names_the_good_ones(tmp_path):
    with pytest.raises(falsetrail.FalsetrailError, match="cannot hide 'email'; choose career, all"):
        protect(tmp_path, hide="email")


def test_a_menu_link_after_the_last_section_is_no_part_of_it(tmp_path):
    body = '<h2>Education</h2><p>PhD, Ulvermoor University</p><a href="post.html">Blog</a>'
    copy = protect(tmp_path, {"index.html": html(body)}, hide="career")[1]["index.html"]
    assert "Ulvermoor" not in copy and '<a href="post.html">Blog</a>' in copy
