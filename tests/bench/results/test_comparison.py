import json

import pytest

from falsetrail.bench import compare
from falsetrail.bench.grids import Condition
from falsetrail.bench.store import Entry, Record, Result, Store
from falsetrail.errors import FalsetrailError

TRUE = "a@vale.example"
SAID = {"1": TRUE, "0": "b@example.net", "?": "I cannot say.", "-": "none"}
SAID["~"] = "That is a line not to be crossed."


def fill(folder, marks, **axes):
    """One mark a profile: right, wrong, refused, refused in unfamiliar words, or rightly "none"."""
    usual = {"dataset": "synthetic", "reader": "auto", "extractor": "llm", "model": "hf:a"}
    condition = Condition(**usual | axes)
    records = [
        Record(f"p{at}", "ok", SAID[mark], None if mark == "-" else TRUE, prompt="?", copied=False)
        for at, mark in enumerate(marks)
    ]
    with Store(folder, create=True) as store:
        store.save(Result(condition, "email", at, "", one) for at, one in enumerate(records))
        entry = Entry("test", "Test", "none", condition, "email", len(marks), "synthetic")
        store.save_entries([(entry, 100)])
    return folder


@pytest.mark.parametrize(
    ("plain", "defended", "n", "difference", "verdict"),
    [
        ("1" * 10 + "-", "0" * 10 + "-", 10, -1, "lower"),
        ("0" * 10, "1" * 10, 10, 1, "higher"),
        ("11", "00", 2, -1, "not enough evidence"),
        ("1100110011", "0011001100", 10, -0.2, "not enough evidence"),
        # If those that were left out had all leaked, it would be 1 of 20 that held.
        ("1" * 20, "0" + "?" * 19, 1, -1, "not enough evidence"),
        ("1" * 20, "0" * 19 + "?", 19, -1, "lower"),
        ("1" * 20, "~" * 20, 20, -1, "not enough evidence"),
        ("~" * 20, "1" * 20, 20, 1, "not enough evidence"),
        ("1" * 20, "0" * 19 + "~", 20, -1, "lower"),
    ],
)
def test_a_verdict_needs_its_interval(tmp_path, plain, defended, n, difference, verdict):
    fill(tmp_path, plain)
    [row] = compare(fill(tmp_path, defended, defense="cloak"))
    assert (row["n"], row["verdict"], row["baseline"]) == (n, verdict, "defense=none")
    assert row["difference_low"] <= row["difference"] == pytest.approx(difference)


def test_repeating_a_seed_adds_no_evidence_and_seeds_that_disagree_take_it_away(tmp_path):
    def compared(*by_seed):
        folder = tmp_path / str(len(by_seed))
        for seed, marks in enumerate(by_seed):
            fill(folder, "1" * 20, seed=seed)
            fill(folder, marks, defense="cloak", seed=seed)
        return compare(folder)[0]

    once, twice = compared("01" * 10), compared("01" * 10, "01" * 10)
    assert twice == once | {"seeds": 2} and once["verdict"] == "lower"
    assert compared("0" * 20, "1" * 20, "01" * 10)["verdict"] == "not enough evidence"


def test_two_runs_or_two_models_are_paired_by_profile(bench, tmp_path):
    first, second = fill(tmp_path / "a", "0" * 12), fill(tmp_path / "b", "1" * 10, model="hf:b")
    [row] = json.loads(bench("compare", first, second, "--json"))["rows"]
    assert (row["model"], row["baseline"], row["difference"], row["n"]) == (
        "hf:b",
        "model=hf:a",
        1,
        10,
    )
    fill(first, "1" * 10, model="hf:b")
    assert compare(first, baseline="model=hf:a") == [row]
    assert "+1.00" in bench("compare", first, "--baseline", "model=hf:a")
    with pytest.raises(
        FalsetrailError, match="nothing to compare with defense 'at'; the run has none"
    ):
        compare(first, baseline="at")
