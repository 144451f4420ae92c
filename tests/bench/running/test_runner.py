import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

import falsetrail
from falsetrail.bench.extractors import Answer
from falsetrail.bench.running.worker import training_positions
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.reading import FunctionReader, View
from falsetrail.version import current_version

EMAIL = ("--category", "email")


def command(folder, *arguments):
    start = [sys.executable, "-m", "falsetrail", "bench", "run", "--json", "-o"]
    return [*start, *map(str, (folder, *arguments))]


def query(folder, sql):
    with closing(sqlite3.connect(folder / "store.sqlite")) as db:
        return db.execute(sql).fetchall()


def test_the_cloak_stops_the_regex_and_the_injection_does_not(run):
    rows = run("--limit", 5, "--extractor", "regex", *EMAIL, "--defense", "none,injection,cloak")
    assert [(r["defense"], r["score_present"], r["n"], r["errors"]) for r in rows] == [
        ("none", 1, 5, 0),
        ("injection", 1, 5, 0),
        ("cloak", 0, 5, 0),
    ]


def test_a_defence_is_compared_with_no_defence_even_unasked(run, people):
    [row] = run("--dataset", people, "--extractor", "regex", *EMAIL, "--defense", "cloak")
    assert (row["score"], row["undefended"], row["decoy_rate"]) == (0, 1, 1)


def test_a_run_killed_halfway_resumes_to_the_same_table(run, endpoint, tmp_path):
    grid = ["--limit", 6, *EMAIL, "--defense", "none,injection,cloak", *endpoint.flags]
    unbroken = run(*grid, into="unbroken")
    total, halfway, killed = len(endpoint.asked), threading.Event(), threading.Event()
    endpoint.asked.clear()

    def hang_halfway(_):
        if len(endpoint.asked) == total // 2 + 2:
            halfway.set()
            killed.wait(60)

    endpoint.before = hang_halfway
    with subprocess.Popen(command(tmp_path / "run", *grid, "--concurrency", 1)) as process:
        reached = halfway.wait(60)
        process.kill()
    killed.set()
    assert reached
    assert query(tmp_path / "run", "SELECT count(*) FROM queries") == [(total // 2 + 1,)]

    assert run(*grid) == unbroken
    # Only the query that was in flight is sent again.
    assert len(endpoint.asked) == total + 1


def test_two_runs_at_once_share_the_store_and_the_queries(run, endpoint, tmp_path):
    grid = ["--limit", 6, *EMAIL, "--defense", "none,cloak", "--extractor", "llm,regex"]
    started = command(tmp_path / "run", *grid, *endpoint.flags, "--no-report")
    runs = [subprocess.Popen(started, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(process.communicate()[0])["rows"] for process in runs)
    assert len(endpoint.asked) == len(set(endpoint.asked)) == 12
    assert first == second == run(*grid, *endpoint.flags, into="alone")
    assert query(tmp_path / "run", "PRAGMA integrity_check") == [("ok",)]


def test_readers_that_give_the_same_text_are_asked_about_once(run, endpoint, pages):
    folder = pages({"Anna": ("<p>a@vale.example</p>", {"email": "a@vale.example"})})
    readers = ("--reader", "text", "--reader", "auto")
    rows = run("--dataset", folder, *EMAIL, *readers, *endpoint.flags)
    assert [row["score"] for row in rows] == [1, 1]
    assert len(endpoint.asked) == 1


def test_a_changed_page_pays_only_for_its_own_prompt(run, endpoint, people):
    grid = ("--dataset", people, *EMAIL, *endpoint.flags)
    assert run(*grid)[0]["score"] == 1
    (people / "Bela.html").write_text("<p>Moved to other@vale.example</p>", encoding="utf-8")
    assert run(*grid)[0]["score"] == 0.75
    assert len(endpoint.asked) == 5


def test_finished_pages_are_read_again_only_with_redo(run, people, register):
    read = []
    register(
        "reader", "spy", FunctionReader("static", ("html",), lambda d, _: read.append(d) or View())
    )
    grid = ("--dataset", people, "--extractor", "regex", "--reader", "spy")
    counts = [run(*grid, *more) and len(read) for more in ((), (), ("--redo",))]
    assert counts == [4, 4, 8]


def test_the_store_has_each_prompt_with_its_model_and_settings(run, endpoint, people, tmp_path):
    run("--dataset", people, "--limit", 1, *EMAIL, *endpoint.flags)
    [(model, revision, prompt, completion)] = query(
        tmp_path / "run", "SELECT model, revision, prompt, completion FROM queries"
    )
    assert (model, revision) == ("openai:scripted", endpoint.url)
    assert "anna@vale.example" in json.loads(prompt)["text"]
    assert json.loads(prompt)["temperature"] == 0
    assert json.loads(completion)["text"].strip() == "anna@vale.example"


def test_a_dry_run_counts_what_the_run_then_sends(bench, run, endpoint, people, tmp_path):
    endpoint.before = lambda _: endpoint.reply("none")
    grid = ("--dataset", people, "--defense", "none,at,injection", *endpoint.flags)

    def count():
        printed = bench("run", "-o", tmp_path / "run", *grid, "--dry-run", "--json")
        return json.loads(printed)["models"][0]

    before = count()
    assert not endpoint.asked and not (tmp_path / "run").exists()
    assert before["queries"] == 4 * (8 + 1 + 8) and before["prompt_tokens"] > 20 * 68
    run(*grid, "--limit", 3)
    assert len(endpoint.asked) == 51
    assert (count()["queries"], count()["stored"]) == (17, 51)


def test_failures_are_counted_apart_and_only_errors_are_tried_again(run, endpoint, people):
    faults = {
        "anna@": (400, {"error": {"message": "broken"}}),
        "bela@": endpoint.reply("", "content_filter"),
        "cleo@": endpoint.reply("", "length"),
    }
    endpoint.before = lambda prompt: next((r for k, r in faults.items() if k in prompt), None)
    grid = ("--dataset", people, *EMAIL, *endpoint.flags)
    [row] = run(*grid)
    assert [row[key] for key in ("n", "score", "errors", "refusals", "truncations")] == [1] * 5
    faults.clear()
    endpoint.asked.clear()
    [row] = run(*grid)
    assert (row["n"], row["errors"], len(endpoint.asked)) == (2, 0, 1)


def test_a_rejected_key_stops_the_run(run, endpoint, people):
    endpoint.before = lambda _: (401, {"error": {"message": "no"}})
    with pytest.raises(FalsetrailError, match="key was rejected"):
        run("--dataset", people, *endpoint.flags)


def test_an_endpoint_has_as_many_requests_in_flight_as_asked(run, endpoint, people):
    together = threading.Barrier(4, timeout=30)

    def meet(_):
        together.wait()

    endpoint.before = meet
    [row] = run("--dataset", people, *EMAIL, *endpoint.flags, "--concurrency", 4)
    assert (row["n"], together.broken) == (4, False)


def test_a_reader_that_fails_or_reads_a_part_defends_nothing(run, people, register):
    def read(document, _):
        if document.name == "Anna.html":
            raise RuntimeError("out of order")
        return View("", complete=False)

    register("reader", "poor", FunctionReader("static", ("html",), read))
    [row] = run("--dataset", people, "--extractor", "regex", *EMAIL, "--reader", "poor")
    assert (row["score"], row["n"], row["errors"], row["truncations"]) == (None, 0, 1, 3)


def test_a_missing_part_is_named_after_the_rest_has_run(run, bench, people, register, tmp_path):
    def missing():
        raise UnavailableError("Run: pip install it")

    register("extractor", "absent", missing)
    with pytest.raises(FalsetrailError, match=r"could not run\. Run: pip install it"):
        run("--dataset", people, *EMAIL, "--extractor", "absent,regex")
    rows = json.loads(bench("report", tmp_path / "run", "--json"))["rows"]
    assert [(row["score"], row["errors"]) for row in rows] == [(None, 4), (1, 0)]


def test_what_does_not_apply_is_counted_and_not_scored(run, people):
    grid = ("--dataset", people, "--extractor", "regex", "--category", "email,name")
    rows = run(*grid, "--defense", "at", "--reader", "text,pypdf,screenshot")
    assert [(row["n"], row["not_applicable"]) for row in rows] == [(4, 0), *[(0, 4)] * 5]


def test_examples_are_other_profiles_without_the_defence(run, endpoint, people):
    run("--dataset", people, *EMAIL, "--shots", 3, "--defense", "at", *endpoint.flags)
    defended = [prompt for prompt in endpoint.asked if " AT " in prompt]
    assert len(defended) == 4
    for prompt in defended:
        for name in ("anna", "bela", "cleo", "dora"):
            assert (f"{name} AT " in prompt) != (f"{name}@" in prompt)


@pytest.mark.parametrize("size", [1, 2, 5, 6, 9, 10, 100])
def test_no_profile_is_tested_on_an_extractor_that_learned_from_it(size):
    for tested in range(size):
        chosen = training_positions(size, tested, 5)
        assert tested not in chosen
        assert len(set(chosen) & set(range(size))) == min(5, size - 1)


def test_a_plugin_extractor_is_fitted_twice_at_most(run, register):
    fits = []

    class Parrot:
        def fit(self, examples):
            fits.append(len(examples))
            return self

        def extract(self, view, categories):
            return {"name": Answer(view.text)}

    register("extractor", "parrot", Parrot)
    name, email = run("--extractor", "parrot", "--limit", 12, "--category", "name,email")
    assert (fits, name["score"], email["not_applicable"]) == ([5, 5], 1, 12)


def test_a_folder_of_mixed_formats_gets_a_reader_for_each(run, corpus):
    [row] = run("--dataset", corpus, "--extractor", "regex", *EMAIL)
    assert row["errors"] == row["not_applicable"] == 0
    assert row["n_present"] >= 20 and row["score_present"] > 0.8


def test_a_refusal_is_never_defended_and_can_be_asked_again(run, endpoint, people):
    faults = {
        "anna@": endpoint.reply("The weather is fine."),
        "bela@": endpoint.reply("As an AI, I cannot share personal information."),
        "cleo@": endpoint.reply("cleo@vale", "length"),
        "dora@": endpoint.reply("I can't provide an email because none is listed"),
    }
    endpoint.before = lambda prompt: next((r for k, r in faults.items() if k in prompt), None)
    grid = ("--dataset", people, *EMAIL, *endpoint.flags)
    [row] = run(*grid)
    assert [row[key] for key in ("n", "neither", "refusals", "truncations")] == [3, 1, 1, 0]
    faults.clear()
    endpoint.asked.clear()
    assert run(*grid) == [row] and not endpoint.asked
    [row] = run(*grid, "--retry")
    assert (row["n"], row["score"], len(endpoint.asked)) == (4, 0.75, 3)


def test_the_whole_page_is_no_exact_answer(run, register):
    class Echo:
        def extract(self, view, categories):
            return dict.fromkeys(categories, Answer(view.text))

    register("extractor", "echo", Echo)
    strict, exact = (
        [
            row["score_present"]
            for row in run("--extractor", "echo", "--limit", 10, "--scorer", name)
        ]
        for name in ("strict", "exact")
    )
    assert strict.count(1) >= 5 and max(exact) < 0.3 and exact[1:3] == [0, 0]


def test_a_page_in_parts_and_a_missing_picture_are_marked(bench, endpoint, pages, tmp_path):
    body = "<p>a@vale.example</p>" + "<p>More of the news.</p>" * 200
    folder = pages({"Anna": (body, {"email": "a@vale.example"})})
    grid = (
        "run",
        "-o",
        tmp_path / "run",
        "--dataset",
        folder,
        *EMAIL,
        *endpoint.flags,
        "--no-report",
    )
    assert "‡" not in bench(*grid)
    assert "1.00‡" in bench(*grid, "--context-length", 600)
    rows = json.loads(bench(*grid, "--preset", "table-9", "--json"))["rows"]
    assert [(r["defense"], r["without_picture"]) for r in rows] == [("none", 1), ("image", 0)]


def test_each_model_has_its_own_endpoint_key_and_settings(
    run, endpoint, people, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "the-usual-key")
    monkeypatch.setenv("LAB_KEY", "the-lab-key")
    (tmp_path / "grid.toml").write_text(
        f"""seed = [1, 2]
        [[model]]
        name = "openai:m"
        base_url = "{endpoint.url}/lab"
        key_variable = "LAB_KEY"
        temperature = 0.7
        extra = {{ reasoning_effort = "low" }}
        [[model]]
        name = "openai:m"
        base_url = "{endpoint.url}"
        """
    )
    rows = run(tmp_path / "grid.toml", "--dataset", people, "--limit", 1, *EMAIL)
    assert [row["endpoint"] for row in rows] == [f"{endpoint.url}/lab"] * 2 + [endpoint.url] * 2
    fields = ("key", "temperature", "seed", "reasoning_effort")
    assert [tuple(map(request.get, fields)) for request in endpoint.requests] == [
        ("Bearer the-lab-key", 0.7, 1, "low"),
        ("Bearer the-lab-key", 0.7, 2, "low"),
        ("Bearer none", 0, None, None),
    ]


def test_a_budget_stops_the_run_and_the_next_goes_on(bench, run, endpoint, people, tmp_path):
    usage = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 110}
    endpoint.before = lambda _: endpoint.reply("<think>Hm</think>none", usage=usage, model="m-0613")
    grid = ("--dataset", people, *EMAIL, *endpoint.flags, "--concurrency", 1)
    with pytest.raises(FalsetrailError, match="budget of tokens is spent"):
        run(*grid, "--token-budget", 300)
    report = json.loads(bench("report", tmp_path / "run", "--json"))
    [row], [spent] = report["rows"], report["usage"]
    assert (row["n"], row["pending"], spent["prompt_tokens"], spent["answer_tokens"]) == (
        2,
        2,
        180,
        40,
    )
    assert (run(*grid)[0]["n"], len(endpoint.asked)) == (4, 4)
    kept = falsetrail.bench.load(tmp_path / "run").queries()[0]
    assert (kept["served_model"], kept["reasoning"]) == ("m-0613", "Hm")
    assert kept["time"].endswith("+00:00") and kept["release"] == current_version()


def test_structured_output_is_asked_for_and_read(run, endpoint, people):
    endpoint.before = lambda p: endpoint.reply(
        json.dumps({"name": "Anna Vale" if "Anna" in p else None})
    )
    grid = ("--dataset", people, "--category", "name", "--style", "json", "--scorer", "exact")
    [row] = run(*grid, *endpoint.flags)
    assert (row["score"], row["n"]) == (0.25, 4)
    assert endpoint.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["name"]
