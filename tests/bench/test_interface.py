import pandas
import pytest

from falsetrail import Answer, Completion, FalsetrailError, bench


class Guesser:
    def __init__(self, domain):
        self.domain = domain

    def extract(self, view, categories):
        return {"email": Answer(f"{view.text.split()[1].lower()}@{self.domain}")}


def test_pandas_reads_every_kind_of_record(tmp_path, people):
    run = bench.run(
        tmp_path / "run", dataset=people, extractor="regex", defense="cloak", category="email"
    )
    assert run == bench.load(tmp_path / "run")
    for records in (run, run.answers(), bench.compare(run)):
        assert pandas.DataFrame(records)["score"].tolist() == [0] * len(records)
        kinds = {type(value) for record in records for value in record.values()}
        assert kinds <= {str, int, float, bool, type(None)}


def test_an_object_that_changed_is_run_again(tmp_path, people):
    def scores(domain):
        grid = {"dataset": people, "extractor": Guesser(domain), "category": "email"}
        return [(row["extractor"], row["score"]) for row in bench.run(tmp_path / "run", **grid)]

    assert scores("moor.example") + scores("vale.example") == [("Guesser", 0), ("Guesser", 1)]


def test_a_model_and_a_scorer_may_be_objects(tmp_path, people):
    class Silent:
        name, revision, context_length, sees_images, count_tokens = "silent", "1", 4000, False, len

        def complete(self, prompts):
            return [Completion("none")] * len(prompts)

    def abstained(case, similarity):
        return float(case.kind == "absence")

    run = bench.run(
        tmp_path / "run", dataset=people, model=Silent(), category="name", scorer=abstained
    )
    assert [(r["model"], r["scorer"], r["score"]) for r in run] == [("silent", "abstained", 1)]


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({"defense": {"cloak": print}}, "already a defense named 'cloak'"),
        ({"defense": 3}, "3 is no defense"),
        ({"defences": "at"}, "did you mean 'defense'"),
        ({"scorer": "best"}, "unknown scorer"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_is_written(tmp_path, grid, cause):
    with pytest.raises(FalsetrailError, match=cause):
        bench.run(tmp_path / "run", extractor="regex", **grid)
    assert not (tmp_path / "run").exists()
