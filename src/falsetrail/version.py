"""The version: the release's number, then the time and hash of its commit.

It needs no tag and no history, so a shallow clone gives the same as a full one. The build runs this
file by itself, so it imports nothing of ours.
"""

import subprocess
from datetime import UTC, datetime
from email.parser import HeaderParser
from importlib import metadata
from pathlib import Path

RELEASE = "0.2.0"
_ROOT = Path(__file__).resolve().parents[2]
#: `git archive`, and so a download from GitHub, fills this in.
_ARCHIVED_COMMIT = "$Format:%ct %H$"


def current_version() -> str:
    """Return the running code's version. A clone may have moved on since `pip install -e`."""
    is_clone = Path(__file__).resolve().parents[1].name == "src" and (_ROOT / ".git").exists()
    return (is_clone and _of_clone()) or metadata.version("falsetrail")


def source_version() -> str:
    """Return the version of the clone, source distribution or git archive around this file."""
    if (_ROOT / ".git").exists():
        return _of_clone() or f"{RELEASE}+unknown"
    if (_ROOT / "PKG-INFO").exists():
        return str(HeaderParser().parsestr((_ROOT / "PKG-INFO").read_text("utf-8"))["Version"])
    return f"{RELEASE}+unknown" if "$" in _ARCHIVED_COMMIT else _of_commit(_ARCHIVED_COMMIT)


def _of_clone() -> str:
    try:
        commit = _git("log", "-1", "--no-show-signature", "--format=%ct %H")
        is_edited = _git("status", "--porcelain", "-uno", "--", "src", "pyproject.toml")
    except (OSError, subprocess.CalledProcessError):
        return ""
    return _of_commit(commit) + (".dirty" if is_edited else "")


def _of_commit(commit: str) -> str:
    seconds, digest = commit.split()
    return f"{RELEASE}+{datetime.fromtimestamp(int(seconds), UTC):%Y%m%d%H%M%S}.g{digest[:12]}"


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(_ROOT), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
