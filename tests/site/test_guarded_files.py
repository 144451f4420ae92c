import io
import re
import shutil

import pytest
from cv_files import (
    EMAIL,
    LINES,
    PDF_EXTRACTORS,
    found,
    paragraph,
    pdf_bytes,
    read,
    scanned_pdf,
    word_bytes,
    zipped,
)
from pages import write_site
from PIL import Image, PngImagePlugin
from sites import findings, left_in, protect

import falsetrail
from falsetrail import Check
from falsetrail.documents.pdf import contents
from falsetrail.formats import load_document
from falsetrail.settings import Settings
from falsetrail.site.files import open_site
from falsetrail.site.memory import Memory
from falsetrail.site.protector import Protector
from falsetrail.verification.originals import check_originals
from falsetrail.verification.pairs import Pairing

CV = pdf_bytes()
CARD = f"BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Mira Voss\r\nEMAIL:{EMAIL}\r\nEND:VCARD\r\n"
NOTES = zipped({"content.xml": f"<p>{EMAIL}</p>"})


def page(body, head="", language="en"):
    return f'<!doctype html><html lang="{language}"><head><title>Mira</title>{head}</head>{body}'


HOME = page(f'<p>{EMAIL}</p><p><a href="cv.pdf">CV</a></p>')


def as_bytes(data):
    return data.encode() if isinstance(data, str) else data


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def originals(folder):
    files = files_in(folder / "out")
    return {n: data for n, data in files.items() if re.fullmatch(r"falsetrail/[a-p]{32}/.+", n)}


def own_names(folder):
    return sorted(name.rpartition("/")[2] for name in originals(folder))


def offer_in(folder, name="cv.pdf"):
    return contents.contents(load_document(name, (folder / "out" / name).read_bytes())).links[0]


def has_script(folder, name):
    return b"/documents-" in (folder / "out" / name).read_bytes()


def test_each_kind_is_published_twice_and_nothing_names_the_second_address(tmp_path):
    event = f"BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:{EMAIL}\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
    given = {
        "cv.pdf": CV,
        "cv.docx": word_bytes(paragraph(EMAIL)),
        "me.vcf": CARD,
        "day.ics": event,
    }
    others = {"talk.pdf": pdf_bytes(""), "plain.html": page("<p>Moles</p>")}
    links = "".join(f'<a href="{name}">{name}</a>' for name in (*given, "talk.pdf"))
    result, _ = protect(tmp_path, {"index.html": page(links), **given, **others})
    assert result.passed and result.account.counts["left"] == 0
    assert not any(each.decoys for each in result.documents)
    second, out = originals(tmp_path), files_in(tmp_path / "out")
    assert {n.rpartition("/")[2]: data for n, data in second.items()} == {
        name: as_bytes(data) for name, data in given.items()
    }
    assert all(out[name] == as_bytes(data) for name, data in others.items())
    assert links.encode() in out["index.html"]
    for digest in (name.split("/")[1].encode() for name in second):
        assert not any(digest in data for data in out.values())
    assert not any(found(read(r, load_document("cv.pdf", out["cv.pdf"]))) for r in PDF_EXTRACTORS)
    assert b"voss@" not in out["me.vcf"] + out["day.ics"]


def test_the_second_address_stays_while_the_file_does_and_a_second_run_reads_no_pdf(
    tmp_path, monkeypatch
):
    protect(tmp_path, {"index.html": HOME, "cv.pdf": CV, "talk.pdf": pdf_bytes("")})
    first = files_in(tmp_path / "out")
    with monkeypatch.context() as patch:
        patch.setattr("falsetrail.documents.pdf.pages.check_pdf", None)
        protect(tmp_path, {})
    assert files_in(tmp_path / "out") == first
    protect(tmp_path, {"news.html": page("<p>odile@wexcombe.example</p>")})
    assert originals(tmp_path).keys() < first.keys()
    protect(tmp_path, {"cv.pdf": (new := pdf_bytes(LINES, ""))})
    ((address, data),) = originals(tmp_path).items()
    assert data == new and address not in first
    assert files_in(tmp_path / "out")["index.html"] != first["index.html"]


SITE_URL = {"site_url": "https://quillon.example/mira/"}
CANONICAL = '<link rel="canonical" href="https://quillon.example/about/">'
WAYS = {
    "a page and a query": (page('<a href="../my%20cv.pdf?v=2#page=2">CV</a>'), {}, {}),
    "from the root": (page('<a href="/my cv.pdf">CV</a>'), {}, {}),
    "under a path": (page('<a href="/mira/my%20cv.pdf">CV</a>'), {}, {}),
    "absolute": (
        page('<a href="http://www.quillon.example/mira/my%20cv.pdf">CV</a>'),
        {},
        SITE_URL,
    ),
    "by its canonical": (page('<a href="//quillon.example/my%20cv.pdf">CV</a>', CANONICAL), {}, {}),
    "by its CNAME": (
        page('<a href="https://q.example/my%20cv.pdf">CV</a>'),
        {"CNAME": "q.example\n"},
        {},
    ),
    "a base": (page('<a href="my%20cv.pdf">CV</a>', '<base href="../">'), {}, {}),
    "an object": (page('<object data="../my cv.pdf"></object>'), {}, {}),
    "a handler": (page("<button onclick=\"open('../my cv.pdf')\">CV</button>"), {}, {}),
    "a script": (page('<script src="../a.js"></script>'), {"a.js": 'a.href = "/my cv.pdf"'}, {}),
    "a part that it loads": (
        page(
            '<script>fetch("../part.html").then(async (r) => a.innerHTML = await r.text())</script>'
        ),
        {"part.html": '<a href="/my cv.pdf">CV</a>'},
        {},
    ),
    "a script's data": (
        page('<script>fetch("../staff.json")</script>'),
        {"staff.json": '[{"cv": "\\/my%20cv.pdf"}]'},
        {},
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_page_may_lead_to_a_document_in_many_ways(tmp_path, way):
    about, others, options = WAYS[way]
    files = {"index.html": page("<p>Hello"), "about/index.html": about, "my cv.pdf": CV, **others}
    result, _ = protect(tmp_path, files, **options)
    assert result.passed and own_names(tmp_path) == ["my cv.pdf"]
    assert has_script(tmp_path, "about/index.html") and not has_script(tmp_path, "index.html")
    way = re.fullmatch(r"(?:https://.*|\.)/(falsetrail/.*)", offer_in(tmp_path, "my cv.pdf"))[1]
    assert b'href="../my%20cv.pdf"' in (tmp_path / "out" / way).read_bytes()


NO_WAYS = {
    "none": {},
    "a namesake": {"a.html": page('<a href="old/cv.pdf">CV</a>'), "old/cv.pdf": pdf_bytes("")},
    "another site": {"a.html": page('<a href="https://other.example/cv.pdf">CV</a>')},
    "a sitemap": {"sitemap.xml": "<urlset><url><loc>/cv.pdf</loc></url></urlset>"},
    "a worker": {"a.html": page("<script>1</script>"), "sw.js": 'precache(["/cv.pdf"])'},
    "an AMP page": {"a.html": '<!doctype html><html amp><a href="cv.pdf">CV</a>'},
}


@pytest.mark.parametrize("case", NO_WAYS)
def test_a_document_that_no_page_leads_to_is_left_for_the_owner_to_choose(tmp_path, case):
    result, _ = protect(tmp_path, {"index.html": page("<p>Hello"), "cv.pdf": CV, **NO_WAYS[case]})
    assert not result.passed and left_in(result) == {("cv.pdf", "a document that no page links to")}
    assert (tmp_path / "out" / "cv.pdf").read_bytes() == CV and not originals(tmp_path)


@pytest.mark.parametrize(
    ("remedy", "is_original"),
    [
        ({"falsetrail.toml": '[[public]]\npages = ["cv.pdf"]'}, True),
        ({"falsetrail.toml": 'guard = ["*.pdf"]'}, False),
        ({"falsetrail.toml": '[[accept]]\nfile = "cv.pdf"\nfinding = "left"'}, True),
        ({"index.html": HOME}, False),
    ],
)
def test_each_choice_for_an_unlinked_document_works(tmp_path, remedy, is_original):
    result, _ = protect(
        tmp_path, {"index.html": page("<script>1</script>"), "cv.pdf": CV, **remedy}
    )
    assert result.passed and has_script(tmp_path, "index.html") != is_original
    assert ((tmp_path / "out" / "cv.pdf").read_bytes() == CV) == is_original


def test_verify_says_the_same_of_it_until_a_page_links_to_it(tmp_path):
    protect(tmp_path, {"me.vcf": CARD})
    (finding,) = (
        each
        for each in falsetrail.verify(tmp_path / "site", tmp_path / "out").all_findings
        if each.is_failure
    )
    assert "no page links to" in finding.text and "Link to it" in finding.remedy
    for folder in ("site", "out"):
        write_site(tmp_path / folder, {"index.html": page('<a href="me.vcf">Card</a>')})
    result = falsetrail.verify(tmp_path / "site", tmp_path / "out")
    assert not result.passed and finding not in result.all_findings


def test_a_value_that_only_a_file_inside_holds_leaves_nothing_to_fix(tmp_path):
    def attach(pdf):
        pdf.attachments["source.odt"] = NOTES

    inside = {
        "cv.pdf": pdf_bytes("", edit=attach),
        "cv.docx": word_bytes("", parts={"word/embeddings/a.xlsx": NOTES}),
    }
    result, _ = protect(tmp_path, {"index.html": f'{HOME}<a href="cv.docx">Word</a>', **inside})
    assert result.passed and own_names(tmp_path) == ["cv.docx", "cv.pdf"]
    assert not findings(result, "single page")


def test_audits_next_step_ends_with_nothing_leaking(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_site(tmp_path / "site", {"index.html": page('<a href="cv.pdf">CV</a>'), "cv.pdf": CV})
    command = re.search(r"falsetrail (protect .*)", cli("audit", "site", "--model=none").out)[1]
    assert cli(*command.split(), "--no-verify").status == 0
    assert cli("audit", command.split()[-1], "--model=none", "--fail-on-leak").status == 0


def test_the_copy_speaks_the_language_of_the_page_that_offers_it(tmp_path):
    protect(tmp_path, {"index.html": page('<a href="a/cv.pdf">CV</a>', "", "de"), "a/cv.pdf": CV})
    copy = load_document("cv.pdf", (tmp_path / "out" / "a" / "cv.pdf").read_bytes())
    assert "[E-Mail-Adresse]" in read("pypdf", copy)
    assert offer_in(tmp_path, "a/cv.pdf").startswith("../falsetrail/")


@pytest.mark.parametrize("how", ["flag", "setting", "alone"])
def test_in_place_edits_the_file_itself(tmp_path, how):
    files = {
        "index.html": HOME,
        "cv.pdf": CV,
        "falsetrail.toml": 'documents = "in-place"' * (how == "setting"),
    }
    site = write_site(tmp_path / "site", files)
    named, mode = site / "cv.pdf" if how == "alone" else site, "in-place" if how == "flag" else None
    result = falsetrail.protect(named, tmp_path / "out", verify=False, documents=mode)
    copy = load_document("cv.pdf", (tmp_path / "out/cv.pdf").read_bytes())
    assert result.passed and "Mail: [email address] or" in read("pypdf", copy)
    assert not originals(tmp_path)
    with pytest.raises(falsetrail.FalsetrailError, match="choose from guarded, in-place, redacted"):
        falsetrail.protect(named, tmp_path / "out", documents="hidden")


def test_guard_is_the_remedy_for_another_file_and_the_verdict_says_what_it_costs(tmp_path):
    files = {
        "index.html": page(f"<p>{EMAIL}</p><a href=notes.odt#top>Notes</a>"),
        "notes.odt": NOTES,
    }
    result, _ = protect(tmp_path, files)
    assert "under guard" in result.documents[-1].left[0].remedy
    result, _ = protect(tmp_path, {"falsetrail.toml": 'guard = ["notes.odt", "nothing"]'})
    assert result.passed and result.verdict == "deploy-knowing"
    assert [each.file for each in findings(result, "old address")] == ["notes.odt"]
    assert [each.detail for each in findings(result, "guard")] == ["nothing"]
    out = files_in(tmp_path / "out")
    assert "notes.odt" not in out and list(originals(tmp_path).values()) == [NOTES]
    way = re.search(rb"href=(\S+)#notes.odt#top>", out["index.html"])[1].decode()
    assert b'href="../notes.odt"' in out[way]


def test_a_picture_that_a_page_shows_cannot_be_guarded(tmp_path):
    notes, file = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text("Author", EMAIL)
    Image.new("L", (4, 4)).save(file, "PNG", pnginfo=notes)
    home = page(f'<p>{EMAIL}</p><img src="me.png" alt=""><a href="big.png">Large</a>')
    pictures = dict.fromkeys(("me.png", "big.png"), file.getvalue())
    result, _ = protect(
        tmp_path, {"index.html": home, "falsetrail.toml": 'guard = ["*.png"]', **pictures}
    )
    assert [each.file for each in findings(result, "guard")] == ["me.png"]
    assert own_names(tmp_path) == ["big.png"]


def test_protecting_a_protected_folder_keeps_its_originals(tmp_path):
    home = HOME + '<a href="notes.odt">Notes</a>'
    protect(
        tmp_path,
        {
            "index.html": home,
            "cv.pdf": CV,
            "notes.odt": NOTES,
            "falsetrail.toml": 'guard = ["*.odt"]',
        },
    )
    assert falsetrail.protect(tmp_path / "out", tmp_path / "again", verify=False).passed
    once, twice = (files_in(tmp_path / each) for each in ("out", "again"))
    assert {name for name in once | twice if once.get(name) != twice.get(name)} <= {
        ".falsetrail.json"
    }


@pytest.fixture(scope="module")
def protected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    script = "document.body.append(Object.assign(document.createElement('a'), {href: 'me.vcf'}))"
    home = page(
        f'<a href="cv.pdf#page=1">CV</a><a href="notes.odt">Notes</a><script>{script}</script>'
    )
    files = {"index.html": home, "cv.pdf": CV, "me.vcf": CARD, "notes.odt": NOTES}
    protect(folder, {**files, "falsetrail.toml": 'guard = ["*.odt"]'})
    return folder


def test_verify_passes_with_every_reader_and_audit_finds_no_leak(protected):
    result = falsetrail.verify(protected / "site", protected / "out")
    assert [each.name for each in result.all_findings] == ["old address"]
    by_name = {each.path: each for each in result.documents}
    assert {each.verdict for each in by_name["cv.pdf"].after.exposure} == {"absent"}
    assert "pdf-ocr" in {each.reader for each in by_name["cv.pdf"].after.exposure}
    assert ("original", "desktop") in {(c.name, c.condition) for c in by_name["index.html"].checks}
    assert not falsetrail.audit(protected / "out").leaks


def second(out, name):
    return next(out.glob(f"falsetrail/*/{name}"))


def break_script(out):
    (script,) = out.glob("falsetrail/documents-*.js")
    script.write_bytes(script.read_bytes().replace(b"hooks", b"looks"))


DAMAGE = {
    "another version": ("cv.pdf", lambda out: second(out, "cv.pdf").write_bytes(CV + b"\n")),
    "its original is missing": ("notes.odt", lambda out: second(out, "notes.odt").unlink()),
    "lacks the script": (
        "index.html",
        lambda out: shutil.copy(out.parent / "site/index.html", out),
    ),
    "still leads to its public address": ("index.html", break_script),
    "Scrapers still get": ("me.vcf", lambda out: (out / "me.vcf").write_text(CARD)),
}


@pytest.mark.slow
@pytest.mark.parametrize("said", DAMAGE)
def test_verify_fails_a_damaged_copy(protected, tmp_path, said):
    shutil.copytree(protected, tmp_path, dirs_exist_ok=True)
    file, damage = DAMAGE[said]
    damage(tmp_path / "out")
    result = falsetrail.verify(tmp_path / "site", tmp_path / "out")
    failures = {each.path: " ".join(each.failures) for each in result.documents}
    assert not result.passed and said in failures[file]


def test_verify_fails_a_value_that_only_ocr_gets_from_the_public_copy(protected, tmp_path):
    shutil.copytree(protected, tmp_path, dirs_exist_ok=True)
    falsetrail.protect(
        tmp_path / "site/cv.pdf", tmp_path / "pictured", level="reveal", prompt=False, verify=False
    )
    shutil.copy(tmp_path / "pictured/cv.pdf", tmp_path / "out")
    result = falsetrail.verify(tmp_path / "site", tmp_path / "out")
    assert EMAIL in {each.value for each in result.all_findings if each.is_failure}


def test_redacted_is_the_public_copy_alone_with_the_owners_words(tmp_path):
    words = '[words]\nemail = "apply-7@relay.example"'
    site = write_site(tmp_path / "site", {"cv.pdf": CV, "falsetrail.toml": words})
    result = falsetrail.protect(site / "cv.pdf", tmp_path / "out", documents="redacted")
    assert result.verdict == "safe" and not originals(tmp_path)
    copy = load_document("cv.pdf", (tmp_path / "out/cv.pdf").read_bytes())
    assert "Mail: [apply-7@relay.example] or call [phone number]" in read("pypdf", copy)
    assert not found(read("pdf-ocr", copy)) and not contents.contents(copy).links
    assert falsetrail.verify(site / "cv.pdf", tmp_path / "out").passed


def test_with_a_hidden_career_a_paper_loses_only_those_words_and_a_cv_its_pages(tmp_path):
    def lines(*rows):
        return "BT /F 9 Tf 12 TL 20 170 Td " + " ".join(f"({row}) '" for row in rows) + " ET"

    paper = lines("On Moles", "Mira Voss, Tarnwick", "Laboratories", "Related Work", "Moles dig.")
    files = {
        "index.html": page(
            "<h2>Experience</h2><p>Engineer at Tarnwick Laboratories, 2019 to 2023</p><h2>News</h2>"
            '<a href="moles.pdf">Paper</a> <a href="about.pdf">More</a>'
        ),
        "moles.pdf": pdf_bytes(paper),
        "about.pdf": pdf_bytes(lines("Mira Voss", "Education", "Wexcombe, 2014")),
    }
    result, out = protect(tmp_path, files, hide="career")
    assert [each.file for each in findings(result, "single page")] == ["about.pdf"]
    assert not findings(result, "remainder")
    text = " ".join(read("pypdf", load_document("moles.pdf", out["moles.pdf"])).split())
    assert text.startswith("On Moles") and "[hidden text] Related Work Moles dig." in text
    assert "Tarnwick" not in text


def test_without_ocr_a_file_with_pictures_is_guarded(tmp_path, monkeypatch):
    monkeypatch.setattr("falsetrail.reading.ocr.is_installed", lambda: False)
    files = {"cv.pdf": scanned_pdf("% unread").data, "talk.pdf": pdf_bytes("")}
    home = page('<a href="cv.pdf">CV</a><a href="talk.pdf">Talk</a>')
    result, out = protect(tmp_path, {"index.html": home, **files})
    assert result.passed and own_names(tmp_path) == ["cv.pdf"]
    assert not found(read("pdf-ocr", load_document("cv.pdf", out["cv.pdf"])))


def test_a_way_to_an_original_that_was_not_proved_is_tried_again(tmp_path, monkeypatch):
    protect(tmp_path, {"index.html": HOME, "cv.pdf": CV})
    both = Pairing(open_site(tmp_path / "site"), tmp_path / "out", Protector(Settings()))
    memory, outcomes = Memory(tmp_path / "out"), []
    for check in (
        Check("original", "desktop", "unknown", "no browser"),
        Check.of("original", "", ""),
    ):
        monkeypatch.setitem(check_originals.__globals__, "_reach_check", lambda *_, c=check: c)
        outcomes.append([*check_originals(both, None, memory)][-1][1].outcome)
    assert outcomes == ["unknown", "passed"]
