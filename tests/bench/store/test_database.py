import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from falsetrail.bench import load
from falsetrail.bench.models import Completion, Prompt
from falsetrail.bench.store import Query, Store
from falsetrail.errors import FalsetrailError

FORMAT_1 = Path(__file__).parent / "fixtures" / "store-1.sql"


def execute(folder, script):
    with closing(sqlite3.connect(folder / "store.sqlite")) as db:
        db.executescript(script)


@pytest.fixture
def old(tmp_path):
    execute(tmp_path, FORMAT_1.read_text(encoding="utf-8"))
    return tmp_path


def test_a_store_of_format_1_is_scored_without_its_model_or_dataset(bench, old):
    report = json.loads(bench("report", old, "--json"))
    rows = [(row["model"], row["defense"], row["score"], row["n"]) for row in report["rows"]]
    assert rows == [("openai:gone", "none", 1, 1), ("openai:gone", "cloak", 0, 1)]
    assert [(row["defense"], row["noticed"]) for row in report["people"]] == [("at", 1)]


def test_a_query_paid_for_in_format_1_is_still_found(old):
    class Gone:
        name, revision = "openai:gone", "r1"

    key = Query.of(Gone, Prompt("Whose page is this?", images=(b"picture",))).key
    with Store(old) as store:
        assert store.completions([key]) == {key: Completion("Anna's")}


def test_a_run_into_a_store_of_format_1_keeps_its_rows_and_queries(run, endpoint, people, tmp_path):
    grid = ("--dataset", people, "--category", "email", *endpoint.flags)
    rows = run(*grid)
    named = f'"endpoint": "{endpoint.url}", '
    execute(
        tmp_path / "run",
        f"""UPDATE records SET condition = replace(condition, '{named}', '');
        UPDATE entries SET condition = replace(condition, '{named}', '');
        CREATE TABLE old AS SELECT key, model, revision, prompt, completion FROM queries;
        DROP TABLE queries; ALTER TABLE old RENAME TO queries; PRAGMA user_version = 1""",
    )
    assert load(tmp_path / "run")[0]["endpoint"] is None
    assert run(*grid, "--redo") == rows == load(tmp_path / "run")
    assert len(endpoint.asked) == 4


def test_a_newer_store_is_refused_and_left_alone(old):
    execute(old, "PRAGMA user_version = 5")
    before = (old / "store.sqlite").read_bytes()
    with pytest.raises(
        FalsetrailError, match=r"store\.sqlite: format is 5, but this release reads up to 4"
    ):
        Store(old, create=True)
    assert (old / "store.sqlite").read_bytes() == before


def test_another_programs_database_is_refused(tmp_path):
    execute(tmp_path, "CREATE TABLE mine (x)")
    with pytest.raises(FalsetrailError, match="not a falsetrail store"):
        Store(tmp_path, create=True)


@pytest.mark.parametrize("damage", [lambda data: data[:6000], lambda data: b"text" * 999])
def test_a_damaged_store_is_named(bench, old, damage):
    path = old / "store.sqlite"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(FalsetrailError, match=r"store\.sqlite: "):
        bench("report", old)


def test_a_folder_without_a_store_is_named_and_not_made(bench, tmp_path):
    with pytest.raises(FalsetrailError, match=r"nowhere: no store\.sqlite"):
        bench("report", tmp_path / "nowhere")
    assert not (tmp_path / "nowhere").exists()


def test_a_file_is_no_folder_for_a_run(run, tmp_path):
    (tmp_path / "run").write_text("mine", encoding="utf-8")
    with pytest.raises(FalsetrailError, match="run: is a file"):
        run("--extractor", "regex")


def test_a_quick_look_does_not_shrink_the_report(bench, run, people, tmp_path):
    grid = ("--dataset", people, "--extractor", "regex", "--category", "email")
    assert [run(*grid)[0]["n"], run(*grid, "--limit", 1)[0]["n"]] == [4, 1]
    assert json.loads(bench("report", tmp_path / "run", "--json"))["rows"][0]["n"] == 4


def test_a_store_of_format_2_opens_and_resumes_without_a_query(run, people, endpoint, tmp_path):
    grid = ("--dataset", people, "--category", "email", *endpoint.flags)
    rows = run(*grid)
    # As c220dbd wrote it: other fingerprints, and records without the later fields.
    fields = "'$.owner', '$.received', '$.effort'"
    changes = f"fingerprint = 'a', record = json_remove(record, {fields})"
    execute(tmp_path / "run", f"UPDATE records SET {changes}")
    execute(tmp_path / "run", "PRAGMA user_version = 2")
    assert load(tmp_path / "run") == rows == run(*grid)
    assert len(endpoint.asked) == 4


def test_a_store_of_format_3_opens_and_resumes_without_a_query(run, people, endpoint, tmp_path):
    grid = ("--dataset", people, "--category", "email", *endpoint.flags)
    rows = run(*grid)
    changes = "fingerprint = 'a', record = json_remove(record, '$.withdrawn')"
    execute(tmp_path / "run", f"UPDATE records SET {changes}; PRAGMA user_version = 3")
    assert load(tmp_path / "run") == rows == run(*grid)
    assert len(endpoint.asked) == 4
