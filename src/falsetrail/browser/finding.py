"""Which browser to run: the one that is set, else one that is installed, else a new one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from falsetrail.errors import UnavailableError

SETTING = "FALSETRAIL_BROWSER"
_COMMANDS = (
    "google-chrome google-chrome-stable chromium chromium-browser microsoft-edge chrome msedge"
)
_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_INSTALL_SECONDS = 600


def installed_browser() -> str | None:
    if chosen := os.environ.get(SETTING):
        if found := shutil.which(chosen):
            return found
        raise UnavailableError(
            f"{SETTING} names {chosen}, which is not a program. Correct it, or unset it and "
            "run: python -m playwright install chromium"
        )
    program_folders = map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
    candidates = [
        *_COMMANDS.split(),
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MACOS),
        *(str(Path(folder, name)) for folder in program_folders if folder for name in _WINDOWS),
    ]
    return next(filter(None, map(shutil.which, candidates)), None)


def download_browser(destination: str) -> str:
    """Playwright's own Chromium, which lives at `destination`; fetched on first use."""
    if not Path(destination).exists():
        print("No Chrome, Chromium or Edge found; downloading Chromium once.", file=sys.stderr)
        command = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        try:
            subprocess.run(command, capture_output=True, check=True, timeout=_INSTALL_SECONDS)
        except subprocess.SubprocessError as error:
            raise UnavailableError(
                f"no browser was found, and the download failed. Install Chrome, set {SETTING}, "
                "or run: python -m playwright install chromium"
            ) from error
    return destination
