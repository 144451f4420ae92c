import os
from contextlib import nullcontext
from pathlib import Path

import pytest
from command import runner
from hypothesis import settings

from falsetrail.browser import Browser
from falsetrail.verification.comparing import pages
from falsetrail.verification.comparing.pages import CONDITIONS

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


class Borrowed(nullcontext):
    """A browser that stays open at the end of a `with`."""

    def __getattr__(self, name):
        return getattr(self.enter_result, name)


@pytest.fixture
def one_browser(monkeypatch, browser):
    """`verify` borrows the session's browser, where it would start one just like it."""

    def borrowed(**options):
        is_usual = not any(options.values()) and "FALSETRAIL_BROWSER" not in os.environ
        return Borrowed(browser) if is_usual else Browser(**options)

    for command in ("protect", "verify"):
        monkeypatch.setattr(f"falsetrail.owner.{command}.Browser", borrowed)


@pytest.fixture
def under(monkeypatch, one_browser):
    """Narrow the comparison to some conditions and one look, to keep a test quick."""

    def narrow(*names):
        monkeypatch.setattr(pages, "CONDITIONS", {name: CONDITIONS[name] for name in names})
        monkeypatch.setattr(pages, "LOOKS", {"desktop": pages.LOOKS["desktop"]})

    return narrow


@pytest.fixture
def one_condition(under):
    """For tests of what surrounds the comparison; tests/html_pages covers its conditions."""
    under("styles off")
