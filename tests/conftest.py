from pathlib import Path

import pytest
from command import runner
from hypothesis import settings

from falsetrail.browser import Browser
from falsetrail.formats.html.comparing import pages

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("the shared corpus is not beside this checkout")
    return CORPUS


@pytest.fixture(scope="session")
def browser():
    with Browser() as started:
        yield started


@pytest.fixture(autouse=True)
def isolated_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FALSETRAIL_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """The command line, run in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    return runner(monkeypatch, capsys)


@pytest.fixture
def one_condition(monkeypatch):
    """For tests of what surrounds the comparison; tests/people covers its conditions."""
    monkeypatch.setattr(pages, "CONDITIONS", {"styles off": pages.CONDITIONS["styles off"]})
