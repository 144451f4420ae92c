import json
import pickle
import unicodedata
from pathlib import Path

import pytest

from falsetrail.bench.datasets import open_dataset
from falsetrail.errors import FalsetrailError
from falsetrail.scan import CATEGORIES

FIXTURE = Path(__file__).parent / "fixtures" / "format-1"
NAME = "Inés O'Hallow"
FIELDS = {
    "name": NAME,
    "email": "ines@hallow.example",
    "phone": "none",
    "mail": "4 Ulverwick Row, Brackdale",
    "work": "Clerk, Duvolith, 2019–2021",
    "education": "None.",
    "affiliation": "",
    "occupation": None,
}
LABELS = {
    "name": NAME,
    "email": "ines@hallow.example",
    "address": "4 Ulverwick Row, Brackdale",
    "work": "Clerk, Duvolith, 2019–2021",
}


def authors(folder, labels, page=f"{NAME}.html"):
    (folder / page).write_text(f"<h1>{NAME}</h1>", encoding="utf-8")
    (folder / "labels.json").write_bytes(
        labels if type(labels) is bytes else json.dumps(labels).encode()
    )
    return folder


def cases(folder, **changes):
    case = folder / "set" / "one"
    case.mkdir(parents=True)
    (case / "index.html").write_text("<h1>One</h1>")
    (folder / "secret.html").write_text("<p>secret</p>")
    content = {"document": "index.html", "labels": {"name": "One"}, **changes}
    (case / "case.json").write_text(json.dumps(content))
    return case.parent


def test_format_1_still_opens():
    dataset = open_dataset(FIXTURE)
    assert (dataset.title, tuple(p.id for p in dataset)) == (
        "two pages (fictional stand-in)",
        ("bo", "ada"),
    )
    bo, ada = dataset
    assert (bo.document.format, bo.labels, bo.style) == (
        "markdown",
        {"name": "Bo Tarrowfell"},
        None,
    )
    assert (ada.labels["name"], ada.unscored, ada.style) == ("Adá Winderholt", {"phone"}, "neat")
    assert "address" not in ada.labels


def test_a_dataset_can_be_limited_and_sent_to_another_process():
    dataset = pickle.loads(pickle.dumps(open_dataset(FIXTURE, limit=1)))
    assert [profile.id for profile in dataset] == ["bo"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_the_authors_layout_in_any_encoding(tmp_path, encoding):
    text = json.dumps({NAME: FIELDS}, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    (profile,) = open_dataset(authors(tmp_path, text.encode(encoding)))
    assert (profile.id, profile.labels, profile.unscored) == (NAME, LABELS, set())


def test_labels_as_people_type_them(tmp_path):
    typed = {f" {key.title()}": value for key, value in FIELDS.items()}
    typed[" Mail"] = " 4\u00a0Ulverwick Row,\nBrackdale "
    typed[" Work"] = ["Clerk, Duvolith, 2019–2021", "Cook"]
    page = unicodedata.normalize("NFD", NAME) + ".HTML"
    (profile,) = open_dataset(authors(tmp_path, {NAME: typed}, page))
    assert profile.labels == {**LABELS, "work": "Clerk, Duvolith, 2019–2021; Cook"}


def test_a_category_that_is_not_mentioned_is_unscored_and_not_absent(tmp_path):
    (profile,) = open_dataset(cases(tmp_path))
    assert profile.unscored == set(CATEGORIES) - {"name"}


def test_the_fingerprint_follows_the_labels_and_the_page(tmp_path):
    seen = {open_dataset(authors(tmp_path, {NAME: FIELDS})).fingerprint}
    seen.add(open_dataset(authors(tmp_path, {NAME: {**FIELDS, "phone": "1"}})).fingerprint)
    (tmp_path / f"{NAME}.html").write_text("<p>changed")
    seen.add(open_dataset(tmp_path).fingerprint)
    assert len(seen) == 3


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"a": {"name": "x"},}', "not valid JSON"),
        (b"[]", "must be a table"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"a": {}, "a": {}}', "'a' is given twice"),
        (b'{"a": {"name": "\\ud800"}}', "not valid JSON"),
        ({NAME: "x"}, "expected labels"),
        ({NAME: {"emial": "x"}}, "unknown category 'emial'"),
        ({NAME: {"phone": 2025550100}}, "the phone must be text"),
        ({NAME: {"mail": "x", "address": "y"}}, "the address is given twice"),
        ({NAME: {"work": "x" * 10_001}}, "over 10000 characters"),
        ({NAME: {"name": "Ada\0"}}, "control character"),
        ({NAME: {"name": "--"}}, "has no letter or digit"),
        ({"../secret": FIELDS}, "there is no file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_label_file_is_named_with_its_fault(tmp_path, labels, cause):
    with pytest.raises(FalsetrailError, match=f"labels.json.*{cause}"):
        open_dataset(authors(tmp_path, labels))


@pytest.mark.parametrize(
    "document", ["../../secret.html", "..\\..\\secret.html", "{0}/secret.html"]
)
def test_a_path_reaches_nothing_outside(tmp_path, document):
    with pytest.raises(FalsetrailError, match="leads outside"):
        open_dataset(cases(tmp_path, document=document.format(tmp_path)))


def test_a_link_reaches_nothing_outside(tmp_path):
    folder = cases(tmp_path, document="link.html")
    (folder / "one" / "link.html").symlink_to(tmp_path / "secret.html")
    with pytest.raises(FalsetrailError, match="leads outside"):
        open_dataset(folder)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 3}, "is 3, but this release"),
        ({"profiles": ["../set/one"]}, "leads outside"),
        ({"profiles": ["one/"]}, "not the name of one of its folders"),
        ({"profiles": ["one", "one"]}, "names a folder twice"),
        ({"profiles": ["gone"]}, "there is no file 'gone/case.json'"),
        ({"profiles": ["a\0b"]}, "not a usable path"),
        ({"profiles": []}, "no profiles"),
        ({"stand_in": "no"}, "true or false"),
        ({"name": "\x1b[2J"}, "control character"),
    ],
)
def test_a_bad_manifest_is_refused(tmp_path, changes, cause):
    folder = cases(tmp_path)
    manifest = {"format": 1, "name": "set", "profiles": ["one"], **changes}
    (folder / "dataset.json").write_text(json.dumps(manifest))
    with pytest.raises(FalsetrailError, match=cause):
        open_dataset(folder)


def test_a_bad_document_is_named_with_its_folder(tmp_path):
    folder = cases(tmp_path)
    (folder / "one" / "index.html").write_bytes(b"%PDF-1.7")
    with pytest.raises(FalsetrailError, match=r"one.index.html: is a PDF"):
        list(open_dataset(folder))


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(FalsetrailError, match="synthetic, hard, celebrity, physician"):
        open_dataset("synthetik")


def test_the_corpus_opens_as_it_is(corpus):
    profiles = list(open_dataset(corpus))
    assert len(profiles) == len(list(corpus.glob("*/case.json")))
    assert {profile.document.format for profile in profiles} == {"html", "pdf", "docx", "markdown"}
    assert any(profile.unscored for profile in profiles)
