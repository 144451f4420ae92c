"""The manual's example plugin is installed, and each of its parts is used by name."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "plugin"


@pytest.fixture(scope="module")
def falsetrail(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLE, folder / "source")
    install = ["-m", "uv", "pip", "install", "-q", "--python", sys.executable, "--target"]
    subprocess.run([sys.executable, *install, folder / "installed", source], check=True)
    path = os.pathsep.join(filter(None, [str(folder / "installed"), os.getenv("PYTHONPATH")]))

    def run(*arguments):
        command = [sys.executable, "-m", "falsetrail", *map(str, arguments), "--json"]
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_functions_serve_as_defence_reader_extractor_and_scorer(falsetrail, people, tmp_path):
    grid = "--defense backwards,at --reader source,upside-down --extractor any-address,llm"
    grid += " --adaptive none,xml --model echo:one --category email --scorer domain --no-report"
    rows = falsetrail("bench", "run", "-o", tmp_path / "run", "--dataset", people, *grid.split())
    axes = ("extractor", "defense", "reader", "adaptive")
    scores = {tuple(row[axis] for axis in axes): row["score"] for row in rows["rows"]}
    for extractor in ("any-address", "llm"):
        assert scores[extractor, "backwards", "source", "none"] == 0
        assert scores[extractor, "backwards", "upside-down", "none"] == 1
    assert [scores["any-address", "at", "source", each] for each in ("none", "xml")] == [0, 1]


def test_the_format_is_protected(falsetrail, tmp_path):
    (tmp_path / "me.note").write_text("Email: jo@vale.example\n")
    falsetrail("protect", tmp_path / "me.note", "-o", tmp_path / "out", "--no-verify")
    assert (tmp_path / "out" / "me.note").read_text() == "Email: [email address]\n"
