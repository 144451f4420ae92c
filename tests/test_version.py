"""Each way of getting the source gives the version of its commit, with no tag."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from falsetrail.version import RELEASE

ROOT = Path(__file__).parents[1]
BUILD_FILES = (
    *(".gitattributes", "pyproject.toml", "README.md", "LICENSE", "server/pyproject.toml"),
    *("server/hatch_build.py", "src/falsetrail/version.py"),
    *("src/falsetrail/__init__.py", "src/falsetrail/__init__.pyi"),
)
GIT = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.org")


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def version_of(folder):
    program = "import runpy; print(runpy.run_path('src/falsetrail/version.py')['source_version']())"
    return run(sys.executable, "-c", program, cwd=folder)


@pytest.fixture
def clone(tmp_path):
    for name in BUILD_FILES:
        (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "clone" / name)
    for command in (("init",), ("add", "."), ("commit", "-m", "First")):
        run(*GIT, *command, cwd=tmp_path / "clone")
    return tmp_path / "clone"


def test_each_commit_and_an_edit_have_versions_of_their_own(clone):
    first = version_of(clone)
    run(*GIT, "commit", "--allow-empty", "-m", "Second", cwd=clone)
    second, commit = version_of(clone), run("git", "rev-parse", "HEAD", cwd=clone)
    (clone / "src/falsetrail/__init__.py").write_text("")
    assert re.fullmatch(rf"{RELEASE}\+\d{{14}}\.g{commit[:12]}", second)
    assert first != second and version_of(clone) == f"{second}.dirty"


def test_a_shallow_clone_and_an_archive_say_the_same(clone, tmp_path):
    run(*GIT, "commit", "--allow-empty", "-m", "Second", cwd=clone)
    run("git", "clone", "--depth=1", clone.as_uri(), "shallow", cwd=tmp_path)
    run("git", "archive", "-o", tmp_path / "archive.zip", "HEAD", cwd=clone)
    # Inside another repository, whose commit is not ours.
    shutil.unpack_archive(tmp_path / "archive.zip", tmp_path / "vendored")
    run("git", "init", cwd=tmp_path)
    run(*GIT, "commit", "--allow-empty", "-m", "Theirs", cwd=tmp_path)
    assert version_of(tmp_path / "shallow") == version_of(clone)
    assert version_of(tmp_path / "vendored") == version_of(clone)


def test_a_bare_copy_does_not_claim_a_commit(clone):
    shutil.rmtree(clone / ".git")
    assert version_of(clone) == f"{RELEASE}+unknown"


@pytest.mark.slow
def test_every_build_installs_with_that_version(clone, tmp_path):
    uv, wanted = shutil.which("uv", path=Path(sys.executable).parent), version_of(clone)
    run(uv, "build", "--sdist", "-o", tmp_path / "dist", cwd=clone)
    archive, url = next((tmp_path / "dist").glob("*.tar.gz")), f"git+{clone.as_uri()}"
    sources = (clone, clone / "server", archive, url, f"{url}#subdirectory=server")
    for number, source in enumerate(sources):
        target = tmp_path / f"installed-{number}"
        options = ("--python", sys.executable, "--no-deps", "--target", target)
        run(uv, "pip", "install", *options, source, cwd=tmp_path)
        program = "from falsetrail.version import current_version; print(current_version())"
        assert run(sys.executable, "-E", "-c", program, cwd=target) == wanted, source
