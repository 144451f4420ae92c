from pathlib import Path

import pytest

from falsetrail.bench.grids import DEFAULT_VISION_MODEL, Grid, Parts, plan
from falsetrail.bench.models import DEFAULT_MODEL
from falsetrail.errors import FalsetrailError

FORMAT_1 = Path(__file__).parent / "fixtures" / "grid-1.toml"
TEXT = FORMAT_1.read_text(encoding="utf-8")
EXPECTED = Grid(
    title="Contacts under two defences",
    limit=3,
    extractor=("regex", "keyword"),
    defense=("none", "injection", "cloak"),
    category=("email", "phone"),
    seed=(7,),
)


def grid_of(path=None, **flags):
    [grid] = plan(path, flags, Parts()).values()
    return grid


@pytest.fixture
def written(tmp_path):
    def write(content):
        path = tmp_path / "my grid.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def test_a_grid_file_of_format_1_still_opens():
    assert grid_of(FORMAT_1) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("format = 1", ""),
        TEXT.replace('"cloak"', '" Cloak ", "cloak"').replace("limit", "Limit"),
        TEXT.replace('["email", "phone"]', '"email, phone"'),
    ],
)
def test_a_grid_file_as_people_type_it(written, text):
    assert grid_of(written(text)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "sets nothing"),
        ("format = 2\nlimit = 1", "reads up to 1"),
        ('format = "1"', "without quotes"),
        ('format = "pdf"', "use `convert`"),
        ('defences = ["at"]', "did you mean 'defense'"),
        ('defense = ["rot13"]', "unknown defense 'rot13'"),
        ("defense = []", "empty list"),
        ('limit = "5"', "limit must be a whole number"),
        ("limit = true", "limit must be a whole number"),
        ("limit = 0", "limit must be a whole number >= 1"),
        ("limit = 1\nLimit = 2", "limit is set twice"),
        ("shots = [-1]", "must be a whole number >= 0"),
        ('dataset = ""', "dataset is empty"),
        ('dataset = "a\\u0000"', "null"),
        ('dataset = "~nobody-at-all/pages"', "home directory"),
        ("model = { base_url = 'x' }", "missing required field `name`"),
        ("model = { name = 'hf:a', key = 'x' }", "unknown setting 'key'"),
        ("key_variable = 'sk-a-key'", "name of an environment variable$"),
        ("extra = '[1]'", "extra: must be a table"),
        ("temperature = -1", "temperature must be a number >= 0"),
        ("preset = 3", "must be text"),
        ('preset = "table-2"', "unknown preset"),
        ("limit = ", "not valid TOML"),
        ("limit = " + "[" * 5000, "nested too deeply"),
        (TEXT.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_grid_file_is_named_with_the_cause(written, content, cause):
    with pytest.raises(FalsetrailError, match=f"my grid.toml: .*{cause}"):
        grid_of(written(content))


def test_flags_win_over_the_file_and_the_file_over_its_preset(written):
    path = written('preset = "headline"\nlimit = 3\ncategory = "name"')
    grid = grid_of(path, limit=9)
    assert (grid.limit, grid.category, grid.extractor) == (
        9,
        ("name",),
        ("llm", "regex", "pattern"),
    )


def test_in_a_group_each_preset_keeps_its_own_axis():
    styles = {
        n: g.style for n, g in plan(None, {"preset": "paper", "style": "direct"}, Parts()).items()
    }
    assert (styles["table-8"], len(styles["table-5"])) == (("direct",), 5)
    assert "headline" not in styles


def test_paths_in_a_file_start_from_its_folder(written, tmp_path):
    grid = grid_of(written('dataset = ["pages", "celebrity"]\ntemplates = "mine.toml"'))
    assert grid.dataset == (str(tmp_path.resolve() / "pages"), "celebrity")
    assert grid.templates == str(tmp_path.resolve() / "mine.toml")


def test_an_extractor_without_a_model_runs_once_for_all_models_and_styles():
    grid = grid_of(extractor=("llm", "regex"), model=("hf:a", "hf:b"), style=("direct", "persona"))
    assert [condition.extractor for condition in grid.conditions(Parts())] == ["llm"] * 4 + [
        "regex"
    ]


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        ({}, [DEFAULT_MODEL, DEFAULT_VISION_MODEL]),
        ({"model": ("openai:a",)}, ["openai:a", "openai:a"]),
        ({"model": ("hf:a",), "vision_model": ("hf:b",)}, ["hf:a", "hf:b"]),
        ({"model": ("none",)}, []),
    ],
)
def test_pictures_go_to_the_vision_model(named, expected):
    grid = grid_of(extractor="llm,regex", reader=("text", "screenshot"), **named)
    assert [each.model for each in grid.conditions(Parts()) if each.extractor == "llm"] == expected


def test_without_a_model_a_group_runs_what_it_can():
    assert list(plan(None, {"preset": "paper", "model": "none"}, Parts())) == ["table-4", "table-6"]
    with pytest.raises(FalsetrailError, match="llm cannot run"):
        grid_of(preset="table-3", model="none")


def test_commas_separate_models_and_datasets_but_not_a_folders_name():
    typed = "hf:runs/a,b, openai:@cf/c@http://127.0.0.1:1/v1,hf:d"
    grid = grid_of(model=typed, dataset=["synthetic, hard", "Fell, Ada"])
    assert [(spec.name, spec.base_url) for spec in grid.models("auto", Parts())] == [
        ("hf:runs/a,b", None),
        ("openai:@cf/c", "http://127.0.0.1:1/v1"),
        ("hf:d", None),
    ]
    assert grid.dataset == ("synthetic", "hard", str(Path("Fell, Ada").resolve()))
