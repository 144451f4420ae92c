from pages import html, page

from falsetrail import Defended, View, bench
from falsetrail.bench.defenses.shield import HIDE_CAREER
from falsetrail.reading import FunctionReader
from falsetrail.scan import CATEGORIES


def bounds(folder, people, **grid):
    run = bench.run(folder, dataset=people, limit=1, extractor="twin", category="email", **grid)
    return {
        (row["reader"], row["defense"]): row["detail"].partition(":")[0] for row in run.answers()
    }


def test_the_bound_tells_the_value_from_a_trace_and_from_none(tmp_path, people):
    def backwards(document, details, seed):
        [email] = details["email"]
        return Defended(document.with_text(document.text.replace(email, email[::-1])))

    def starred(document, details, seed):
        [email] = details["email"]
        return Defended(document.with_text(document.text.replace(email, "*" * len(email))))

    defenses = ["injection", backwards, starred, "cloak"]
    found = bounds(tmp_path / "run", people, defense=defenses, reader="source")
    assert list(found.values()) == ["the value itself", "a trace", "a trace", "no trace"]


def test_the_cloak_gives_way_to_a_key_press_and_to_decoding(tmp_path, people):
    found = bounds(tmp_path / "run", people, defense="cloak", reader="dom,key-press,decode-markup")
    assert list(found.values()) == ["no trace", "the value itself", "the value itself"]


def test_a_reader_that_read_a_part_proves_nothing(tmp_path, people):
    poor = FunctionReader("static", ("html",), lambda *_: View("", complete=False))
    [row] = bench.run(
        tmp_path / "run", dataset=people, extractor="twin", category="email", reader={"poor": poor}
    )
    assert (row["n"], row["truncations"]) == (0, 4)


def test_the_bound_covers_all_eight_categories(tmp_path):
    grid = {"defense": ["cloak", "hide-all"], "reader": "source", "category": list(CATEGORIES)}
    run = bench.run(tmp_path / "run", dataset="hard", limit=3, extractor="twin", **grid)
    scores = {(row["defense"], row["category"]): row["score"] for row in run}
    assert scores["cloak", "name"] == scores["cloak", "affiliation"] == 1
    assert {scores["hide-all", category] for category in CATEGORIES} == {0}


def test_hiding_a_career_takes_no_hint_from_the_labels():
    document = page(html("<p>Tuesdays are spent with Velmor.</p><p>I am a hydrologist.</p>"))
    text = HIDE_CAREER.apply(document, {"affiliation": ["Velmor"]}, 0).document.text
    assert "with Velmor" in text and "hydrologist" not in text
