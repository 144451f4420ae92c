import io
import json

import pandas
import pytest

from falsetrail import FalsetrailError, bench
from falsetrail.bench.datasets import open_dataset

CSV = """File,Full name,Kontakt,Phone,Notes
inés.html,Inés Fell,"i@fell.example
desk@fell.example",+44 20 7946 0123,x
bo/index.html,Bo Moor,bo@moor.example,,
"""
COLUMNS = {"email": "Kontakt"}
RECORDS = [
    {
        "file": "inés.html",
        "name": "Inés Fell",
        "Kontakt": ["i@fell.example", "desk@fell.example"],
        "phone": "+44 20 7946 0123",
    },
    {
        "file": "bo/index.html",
        "labels": {"name": "Bo Moor", "Kontakt": "bo@moor.example", "phone": None},
    },
]
EXPECTED = {
    "inés": {
        "name": ["Inés Fell"],
        "email": ["i@fell.example", "desk@fell.example"],
        "phone": ["+44 20 7946 0123"],
    },
    "bo-index": {"name": ["Bo Moor"], "email": ["bo@moor.example"]},
}


@pytest.fixture(autouse=True)
def documents(tmp_path):
    (tmp_path / "bo").mkdir()
    page = "<p>Inés Fell, i@fell.example, desk&#64;fell.example, 020 7946 0123"
    (tmp_path / "inés.html").write_text(page, encoding="utf-8")
    (tmp_path / "bo/index.html").write_text("<p>Bo Moor, bo@moor.example")


def details(folder):
    return {profile.id: profile.details for profile in open_dataset(folder)}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", CSV.encode()),
        ("a.CSV", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", ("sep=;\n" + CSV.replace(",", ";") + ";;;;\n").encode("cp1252")),
        ("a.csv", ("Staff, 2025\n\n" + CSV.replace(",", ";")).encode()),
        ("a.txt", CSV.replace(",", "\t").encode("utf-16")),
        ("a.csv", CSV.replace(",+", ",'+").replace(",,", "").replace("l,", "l, ").encode()),
        ("a.jsonl", "\n\n".join(map(json.dumps, RECORDS)).encode()),
        ("a.json", json.dumps(RECORDS).encode()),
        ("a.jsonl", json.dumps(RECORDS, indent=1).encode()),
    ],
    ids=range(9),
)
def test_labels_as_people_save_them(cli, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    outcome = cli("dataset", "import", name, "--column", "email=kontakt", "-o", "out")
    assert (outcome.status, "Warning" in outcome.err) == (0, False)
    assert details(tmp_path / "out") == EXPECTED


def test_records_from_pandas_and_a_label_that_is_not_in_its_page(tmp_path):
    records = pandas.read_csv(io.StringIO(CSV.replace("bo@", "boo@"))).drop(columns="Notes")
    with pytest.warns(match="bo-index: the email 'boo@moor.example' is not in its page") as warned:
        out = bench.import_dataset(
            records.to_dict("records"), tmp_path / "out", columns=COLUMNS, documents=tmp_path
        )
    assert len(warned) == 1 and details(out)["inés"] == EXPECTED["inés"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no records"),
        (CSV.replace("Kontakt", "Post"), "no column 'Kontakt'; it has File, Full name"),
        (CSV.replace("File", "Where"), "--column document=COLUMN"),
        (CSV.replace("Notes", "Phone"), "two columns are named 'Phone'"),
        (CSV.replace("Bo Moor", "Moor, Bo,Jr,II"), "row 3 has 8 cells for 5"),
        (CSV.replace("+44 20 7946 0123", "4.42079E+11"), "row 2: the spreadsheet has rounded"),
        (CSV.replace('example"', "example"), "stray quote"),
        (CSV[:-12], "row 3 breaks off"),
        (CSV.replace("bo/index", "../index"), "leads outside"),
        (CSV.replace("bo/index", "inés"), "given twice"),
    ],
    ids=lambda text: text[-16:],
)
@pytest.mark.filterwarnings("ignore:.*not used")
def test_a_faulty_table_is_refused_with_its_place(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    with pytest.raises(FalsetrailError, match=f"a.csv.*{cause}"):
        bench.import_dataset(tmp_path / "a.csv", tmp_path / "out", columns=COLUMNS)
    assert not (tmp_path / "out").exists()


def test_several_pages_a_profile_are_saved_and_read_back(cli, tmp_path):
    assert (
        open_dataset("hard", 3).fingerprint
        in cli("dataset", "generate", "hard", "--count", 3, "-o", "out").out
    )
