"""What each release offered is still offered, and what it stored still opens."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pages import EMAIL, PHONE, compare, read_site
from released.surface import missing

import falsetrail
from falsetrail.formats.detection import decoys_of, detect
from falsetrail.formats.registry import open_document

HERE = Path(__file__).parent
LEVELS = {"invisible": "protected", "reveal": "reveal"}


def test_every_released_name_argument_flag_plugin_json_key_and_stored_run_holds():
    done = subprocess.run([sys.executable, HERE / "surface.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert missing(done.stdout.splitlines()) == []


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(HERE.parent / "fixtures" / "format-1", tmp_path / "stored")


@pytest.mark.parametrize("level", LEVELS)
def test_an_old_output_folder_is_replaced_whole_under_the_old_settings(stored, level):
    output = stored / LEVELS[level]
    (page,) = falsetrail.protect(stored / "site", output, level=level, verify=False).documents
    assert page.details == {"email": [EMAIL], "phone": [PHONE]}
    assert page.decoys["email"] == ["trap@example.org"]
    falsetrail.protect(stored / "site", stored / "fresh", level=level, verify=False)
    assert read_site(output) == read_site(stored / "fresh")


@pytest.mark.parametrize("level", LEVELS)
def test_an_old_protected_page_gives_back_its_values_when_protected_anew(stored, level):
    result = falsetrail.protect(stored / LEVELS[level], stored / "again", verify=False)
    page = next(each for each in result.documents if each.path == "index.html")
    assert (page.details["email"], page.details["phone"]) == ([EMAIL], [PHONE])
    assert EMAIL.encode() not in read_site(stored / "again")["index.html"]


def test_an_old_page_at_level_reveal_is_still_the_same_for_people(stored, one_condition, browser):
    """tests/owner verifies an old page at the default level."""
    original, copy = (open_document(stored / each / "index.html") for each in ("site", "reveal"))
    assert decoys_of(copy)["email"] == ["trap@example.org"]
    checks = compare(original, copy, detect(copy, ["email", "phone"]), decoys_of(copy), browser)
    assert {check.outcome for check in checks} == {"passed"}
