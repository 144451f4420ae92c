"""Each command in the manual is run as it is written, or says that it is not."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from cv_files import pdf_bytes
from manual import PAGES, ROOT, blocks
from pages import EMAIL, html, write_site

NOT_RUN = "not tested"
#: How the blocks start that test_docs.py and tests/publishing run.
RUN_ELSEWHERE = ("git init", "mkdocs ", "hugo ", "jekyll ", "npx ")
REPOSITORY = "git+https://github.com/OWNER/falsetrail"
BLOCKS = [
    (page.name, block)
    for page in PAGES
    for block in blocks(page, "sh")
    if NOT_RUN not in block.partition("\n")[0] and not block.startswith(RUN_ELSEWHERE)
]
INSTALLING = [each for each in BLOCKS if REPOSITORY in each[1]]
OTHERS = [each for each in BLOCKS if each not in INSTALLING]
FILES = {
    "site/index.html": html(f'<p>{EMAIL}, <a href="cv.pdf">CV</a>'),
    "site/cv.pdf": pdf_bytes(),
    "_site/index.html": html(),
    "cv.pdf": pdf_bytes(),
    "labels.csv": f"Datei,Work mail\nsite/index.html,{EMAIL}\n",
}


def commands(block):
    return [shlex.split(line, comments=True) for line in block.splitlines()]


def test_each_other_block_has_only_our_own_commands():
    assert [each for each in OTHERS if {c[0] for c in commands(each[1])} != {"falsetrail"}] == []


@pytest.mark.slow
@pytest.mark.parametrize(("page", "block"), OTHERS, ids=[page for page, _ in OTHERS])
def test_the_commands_run(cli, one_condition, page, block):
    write_site(Path(), FILES)
    for _, *arguments in commands(block):
        outcome = cli(*arguments)
        assert outcome.status == 0, outcome.out + outcome.err


@pytest.mark.slow
@pytest.mark.parametrize(("page", "block"), INSTALLING, ids=[b.split()[0] for _, b in INSTALLING])
def test_an_install_from_git_protects_a_site(tmp_path, page, block):
    """The last commit stands for the published repository. The tools install into `tmp_path`."""
    script = block.replace(REPOSITORY, f"git+{ROOT.as_uri()}").replace("/tmp/ft", f"{tmp_path}/ft")
    homes = {name: str(tmp_path / name) for name in ("PIPX_HOME", "PIPX_BIN_DIR", "PIPX_MAN_DIR")}
    path = [homes["PIPX_BIN_DIR"], str(Path(sys.executable).parent), os.environ["PATH"]]
    done = subprocess.run(
        ["bash", "-ec", f'pipx() {{ uvx pipx "$@"; }}\n{script}'],
        cwd=write_site(tmp_path / "work", FILES),
        env=os.environ | homes | {"PATH": os.pathsep.join(path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    copy = tmp_path / "work" / ("_site" if "--in-place" in block else "protected") / "index.html"
    assert EMAIL not in copy.read_text() and "<ft-v" in copy.read_text()
