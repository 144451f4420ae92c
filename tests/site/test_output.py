import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from pages import EMAIL, html, write_site
from sites import protect

import falsetrail
from falsetrail.site.output import staged_folder

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="there are no modes, and no SIGKILL"
)
KILLED_AT_WORK = """
import falsetrail, multiprocessing, os

def progress(message):
    if "done" in message:
        print(*(worker.pid for worker in multiprocessing.active_children()), flush=True)
        os.kill(os.getpid(), 9)

falsetrail.protect("site", "out", verify=False, processes=2, progress=progress)
"""


def test_modes_and_empty_folders_are_kept(tmp_path):
    site = write_site(tmp_path / "site", {"index.html": html(), "cgi/run": "#!/bin/sh"})
    (site / "uploads/new").mkdir(parents=True)
    modes = {"index.html": 0o440, "cgi/run": 0o755, "uploads/new": 0o770}
    for name, mode in modes.items():
        (site / name).chmod(mode)
    protect(tmp_path, {})
    assert {name: (tmp_path / "out" / name).stat().st_mode & 0o777 for name in modes} == modes


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_after_a_kill_no_worker_or_partial_folder_outlasts_the_next_run(tmp_path):
    write_site(tmp_path / "site", {f"{number}.txt": EMAIL for number in range(300)})
    with (tmp_path / "pids").open("w") as pids:
        subprocess.run([sys.executable, "-c", KILLED_AT_WORK], cwd=tmp_path, stdout=pids)
    workers = list(map(int, (tmp_path / "pids").read_text().split()))
    assert len(workers) == 2
    assert len(list(tmp_path.glob(".out.*"))) == 1
    assert not (tmp_path / "out").exists()
    deadline = time.monotonic() + 120
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_running, workers))

    falsetrail.protect(tmp_path / "site/0.txt", tmp_path / "out", verify=False)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["out", "pids", "site"]


def test_a_run_that_is_alive_keeps_its_folder(tmp_path):
    with staged_folder(tmp_path / "out") as first:
        (first / "a").write_text("first")
        with staged_folder(tmp_path / "out"):
            pass
    assert (tmp_path / "out/a").read_text() == "first"


def test_a_replaced_folder_keeps_its_mode_and_group(tmp_path):
    group = 4321 if os.geteuid() == 0 else os.getgroups()[-1]
    (out := tmp_path / "out").mkdir()
    os.chown(out, -1, group)
    out.chmod(0o2750)
    with staged_folder(out) as stage:
        (stage / "index.html").write_text("new")
    assert (out.stat().st_mode & 0o7777, out.stat().st_gid) == (0o2750, group)
    assert (out / "index.html").stat().st_gid == group


def test_a_permission_error_names_the_folder_that_lacks_it():
    with TemporaryDirectory() as name:
        (out := Path(name).resolve() / "www/html").mkdir(parents=True)
        for folder, mode in ((out, 0o777), (out.parent, 0o555), (Path(name), 0o755)):
            folder.chmod(mode)
        user = os.geteuid()
        # Imported while its files can still be read.
        import filelock  # noqa: F401

        # Nothing is denied to root.
        os.seteuid(user or 65534)
        try:
            with pytest.raises(falsetrail.FalsetrailError) as refusal, staged_folder(out):
                pass
        finally:
            os.seteuid(user)
            out.parent.chmod(0o755)
    assert str(refusal.value).startswith(f"{out.parent}: cannot write: Permission denied")
