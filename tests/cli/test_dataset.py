import json
import tracemalloc

import pytest
from typer.testing import CliRunner

from falsetrail.bench.datasets import open_dataset
from falsetrail.bench.datasets.folders import save_dataset
from falsetrail.cli.bench import dataset_app
from falsetrail.errors import FalsetrailError


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    result = CliRunner().invoke(dataset_app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def files(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def test_generate_writes_the_built_in_dataset_with_its_assets():
    built_in = open_dataset("synthetic", 12)
    assert run("generate", "--count", 12, "-o", "out") == (
        f"Wrote 12 profiles to out: synthetic, fingerprint {built_in.fingerprint}\n"
    )
    assets = [(p.id, *asset) for p in built_in for asset in p.document.assets.items()]
    assert {name for _, name, _ in assets} == {"site.css", "portrait.svg"}
    saved = {profile.id: profile for profile in open_dataset("out")}
    assert all(saved[id].document.asset(name) == data for id, name, data in assets)


def test_a_stand_in_stays_one_through_conversion_and_import():
    run("generate", "physician", "--count", 2, "--convert", "docx", "-o", "word")
    assert "physician as docx (fictional stand-in)" in run("import", "word", "-o", "copy")
    assert [profile.document.name for profile in open_dataset("copy")] == ["index.docx"] * 2


def test_import_takes_each_pages_own_assets_and_nothing_outside(tmp_path):
    source = tmp_path / "theirs"
    (source / "css").mkdir(parents=True)
    page = '<link href="css/a.css?v=1"><img src="../secret.png"><img src="link.png">'
    page += '<img src="../theirs/unused.png">'
    content = {
        "Ada Fell.html": page,
        "css/a.css": "p { background: url('../my%20tile.png') }",
        "my tile.png": "tile",
        "unused.png": "",
        "../secret.png": "secret",
        "labels.json": '{"Ada Fell": {"name": "Ada Fell", "mail": "none"}}',
    }
    for name, text in content.items():
        (source / name).write_text(text)
    (source / "link.png").symlink_to(tmp_path / "secret.png")
    before = files(source)
    run("import", source, "-o", "out")
    assert set(files(tmp_path / "out" / "Ada Fell")) == {
        "Ada Fell.html",
        "case.json",
        "css/a.css",
        "my tile.png",
    }
    assert open_dataset("out").fingerprint == open_dataset(source).fingerprint
    assert not (tmp_path / "out" / "theirs").exists()
    assert files(source) == before


def test_import_keeps_the_corpus_credit(corpus, tmp_path):
    assert open_dataset(corpus).fingerprint in run("import", corpus, "-o", "out")
    for original in corpus.glob("*/case.json"):
        copy = tmp_path / "out" / original.parent.name
        assert files(copy).keys() == files(original.parent).keys()
        cases = (json.loads(path.read_bytes()) for path in (original, copy / "case.json"))
        assert len({(case["source"], case["licence"]) for case in cases}) == 1


def test_only_our_own_folder_is_replaced(tmp_path):
    run("generate", "--count", 3, "-o", "out")
    run("generate", "--count", 1, "-o", "out")
    assert not (tmp_path / "out" / "synthetic-002").exists()
    with pytest.raises(FalsetrailError, match="overlaps"):
        run("import", "out", "-o", "out/inner")
    (tmp_path / "out" / "notes.txt").write_text("mine")
    before = files(tmp_path)
    with pytest.raises(FalsetrailError, match=r"notes\.txt"):
        run("generate", "--count", 2, "-o", "out")
    assert files(tmp_path) == before


def test_an_interrupted_write_leaves_the_old_dataset(tmp_path):
    run("generate", "--count", 3, "-o", "out")
    before = files(tmp_path)

    def interrupted():
        yield open_dataset("celebrity")[0]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_dataset(interrupted(), tmp_path / "out", "half")
    assert files(tmp_path) == before


def test_memory_does_not_hold_the_profiles(tmp_path):
    def peak(count):
        tracemalloc.start()
        save_dataset(open_dataset("celebrity", count), tmp_path / str(count), "many")
        assert open_dataset(tmp_path / str(count)).fingerprint
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(1)
    one_page = len(open_dataset("celebrity")[0].document.data)
    assert peak(110) - peak(10) < 100 * one_page / 2


@pytest.mark.model
@pytest.mark.slow
def test_a_real_models_unfinished_page_is_dropped_and_nothing_is_written(tmp_path):
    model = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
    with pytest.raises(FalsetrailError, match="none of the 1 pages was usable"):
        run("generate", "--model", model, "--count", 1, "--max-tokens", 5, "-o", "out")
    assert not list(tmp_path.iterdir())
