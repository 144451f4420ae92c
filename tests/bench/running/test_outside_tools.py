import csv
import json
import re

import pytest

from falsetrail.errors import FalsetrailError


@pytest.fixture
def exported(bench, people, tmp_path):
    bench("export", "-o", tmp_path / "out", "--dataset", people, "--defense", "injection,cloak")
    return tmp_path / "out"


def my_tool(exported):
    """The last address in each folder's own page."""
    for row in csv.DictReader((exported / "answers.csv").open()):
        (page,) = (exported / "pages" / row["folder"]).glob("*.html")
        found = re.findall(r"[\w.]+@[\w.]+\w", page.read_text())
        yield {"folder": row["folder"], "email": found[-1]}


def imported(bench, exported, rows):
    answers = exported.parent / "answers.jsonl"
    answers.write_text("\n".join(map(json.dumps, rows)))
    printed = bench("import", exported, answers, "-o", exported.parent / "run", "--json")
    return {row["defense"]: row for row in json.loads(printed)["rows"]}


def test_a_tool_of_ones_own_is_scored_and_compared(bench, exported, run, people):
    assert list(exported.glob("pages/*-cloak/0000/falsetrail/*.js"))
    rows = imported(bench, exported, my_tool(exported))
    assert {
        name: (row["category"], row["score"], row["decoy_rate"]) for name, row in rows.items()
    } == {
        "none": ("email", 1, None),
        "injection": ("email", 0, 1),
        "cloak": ("email", 0, 1),
    }
    run(
        "--dataset", people, "--defense", "injection", "--extractor", "regex", "--category", "email"
    )
    printed = bench("compare", exported.parent / "run", "--baseline", "extractor=regex", "--json")
    differences = {row["defense"]: row["difference"] for row in json.loads(printed)["rows"]}
    assert differences == {"none": 0, "injection": -1}


def test_a_missing_row_is_a_failed_query_and_a_blank_one_is_wrong(bench, exported):
    _missing, blank, *rest = my_tool(exported)
    row = imported(bench, exported, [blank | {"email": None}, *rest])["none"]
    assert (row["errors"], row["n"], row["score"]) == (1, 3, 2 / 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [*rows, rows[0]], "has a row already"),
        (lambda rows: [{"folder": "elsewhere", "email": "x"}], "line 1: the column folder"),
        (lambda rows: [{"folder": rows[0]["folder"], "mail-box": "x"}], "holds no answer"),
    ],
)
def test_bad_answers_are_refused(bench, exported, change, message):
    with pytest.raises(FalsetrailError, match=message):
        imported(bench, exported, change(list(my_tool(exported))))
