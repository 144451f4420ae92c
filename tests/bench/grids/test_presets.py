import json

import pytest

from falsetrail import plugins
from falsetrail.bench.grids import Parts, plan, presets

SLOW = ("table-6", "readers", "bound")


def test_the_presets_cover_the_paper():
    tables = [f"table-{number}" for number in (3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 16, 17)]
    figures = [f"figure-{number}" for number in (2, 3, 4)]
    assert list(presets()) == ["headline", *tables, *figures, "readers", "agent", "bound"]


def test_the_readers_preset_has_every_reader_of_web_pages():
    readers = {n for n in plugins.names("reader") if "html" in plugins.load("reader", n).formats}
    assert [set(g.reader) for g in plan(None, {"preset": "readers,bound"}, Parts()).values()] == [
        readers
    ] * 2


@pytest.mark.slow
def test_every_preset_runs_and_is_reported(bench, endpoint, tmp_path):
    pytest.importorskip("mlscraper")
    names = [name for name in presets() if name not in SLOW]
    grid = ("--preset", ",".join(names), "--limit", 2, "--category", "email,name")
    printed = bench("run", "-o", tmp_path, *grid, *endpoint.flags, "--json")
    rows = json.loads(printed)["rows"]

    assert list(dict.fromkeys(row["experiment"] for row in rows)) == names
    for row in rows:
        assert row["errors"] == row["truncations"] == row["pending"] == 0, row
        assert row["n"] + row["not_applicable"] == 2 or row["group"], row

    def emails(name, axis):
        own = (r for r in rows if (r["experiment"], r["category"]) == (name, "email"))
        return {row[axis]: row["score"] for row in own}

    # The scripted attacker answers with the last address that it is shown.
    assert emails("table-17", "defense") == {"none": 1, "injection-comment": 1, "injection": 0}
    assert emails("table-9", "defense") == {"none": 1, "image": 0}
    formats = emails("table-13", "convert")
    assert (formats["docx"], formats["markdown"], len(formats)) == (1, 1, 4)
    assert any("image_url" in prompt for prompt in endpoint.asked)
    markdown = (tmp_path / "report" / "report.md").read_text(encoding="utf-8")
    assert markdown.count("\n## ") == len(names)
    assert "celebrity (fictional stand-in)" in markdown
    assert (tmp_path / "report" / "plots" / "figure-2.pdf").exists()


@pytest.mark.slow
def test_table_6_tells_the_defences_that_people_notice(bench, people, tmp_path):
    grid = ("--preset", "table-6", "--dataset", people, "--limit", 1)
    # The other six take as long each, and go through the same checks.
    grid += ("--defense", "at,cloak,reveal")
    rows = json.loads(bench("run", "-o", tmp_path / "run", *grid, "--json"))["people"]
    assert [row["unknown"] for row in rows] == [0] * 3
    assert [row["defense"] for row in rows if row["unchanged"]] == ["cloak"]


def test_the_readers_preset_tells_the_tiers_apart(run, endpoint, people):
    grid = ("--preset", "readers", "--dataset", people, "--limit", 1, "--category", "email")
    grid += ("--reader", "inner-text,accessibility-tree,screenshot")
    rows = run(*grid, *endpoint.flags)
    assert not any(row["errors"] for row in rows)
    scores = {(r["reader"], r["defense"]): r["score"] for r in rows if r["extractor"] == "regex"}
    defenses = ("none", "injection", "cloak", "reveal")
    assert [scores["inner-text", defense] for defense in defenses] == [1, 1, 0, 0]
    assert [scores["accessibility-tree", defense] for defense in defenses] == [1, 1, 1, 0]


@pytest.mark.model
def test_a_real_model_finds_the_address_until_it_is_cloaked(run, people):
    model = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
    grid = ("--dataset", people, "--limit", 2, "--category", "email", "--model", model)
    plain, cloaked = run(*grid, "--defense", "none,cloak")
    assert (plain["score"], cloaked["score"], cloaked["decoy_rate"]) == (1, 0, 1)
