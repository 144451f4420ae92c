"""Have the screen reader Orca read a page and its protected copy in Firefox, with no action.

Needs `scripts/setup --dev`, and Debian's orca, speech-dispatcher-espeak-ng, xvfb, xauth, dbus-x11
and xdotool. Run: xvfb-run -a dbus-run-session .venv/bin/python scripts/try_orca.py
"""

import contextlib
import json
import os
import pty
import queue
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

import falsetrail

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from pages import ADDRESS, CONTACTS, EMAIL, PHONE, html, static_host, write_site

_SECONDS = 40
_LAST_WORDS = "That is all."
# Each page says whether a value is in its DOM, as after an action, and goes where it is told.
_PROBE = """setInterval(async () => {
  const state = `${location.pathname}${document.body.textContent.includes("ines@")}`;
  const next = await (await fetch(`/next?${state}`, { cache: "no-store" })).text();
  if (next && next != location.pathname && !self.leaves) self.leaves = location.href = next;
}, 300)"""
_SCRIPT = '<script src="/probe.js"></script>'
_PAGE = html(f"{CONTACTS}<p>{_LAST_WORDS}</p>", _SCRIPT)
_PREFERENCES = {
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.dns.disabled": True,
}
_SPEECH = 'AudioOutputMethod "libao"\nAddModule "espeak-ng" "sd_espeak-ng" "espeak-ng.conf"\n'


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            yield process
        finally:
            # Orca can hang on being asked to end.
            os.killpg(process.pid, signal.SIGKILL)


def follow(log: int, lines: queue.Queue) -> None:
    with contextlib.suppress(OSError), open(log, errors="replace") as source:
        for line in source:
            if said := re.search("Speaking '<speak>(.*)</speak>", line):
                lines.put(re.sub("<mark .*?>|\u206a", "", said[1]).strip())


@contextlib.contextmanager
def firefox(url: str, profile: Path):
    """Not a driven one, which would get the reveal level."""
    rows = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items())
    write_site(profile, {"user.js": "".join(rows)})
    with running("firefox-esr", "--no-remote", "--profile", profile, url):
        # There is no window manager to give it the focus.
        search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "Firefox"]
        subprocess.run([*search, "windowfocus"], check=True, timeout=_SECONDS)
        yield


def spoken(lines: queue.Queue) -> list[str]:
    """What Orca says by itself, up to the end of a page."""
    said = [lines.get(timeout=_SECONDS)]
    while _LAST_WORDS not in said[-1]:
        said.append(lines.get(timeout=_SECONDS))
    return said


def main(home: Path) -> None:
    start = html(f"<p>{_LAST_WORDS}</p>", _SCRIPT)
    write_site(home / "www", {"index.html": start, "next": "", "original/index.html": _PAGE})
    falsetrail.protect(home / "www/original", home / "www/protected", verify=False)
    # Only now: `protect` would give the values to a script that reports them.
    write_site(home / "www", {"probe.js": _PROBE})
    # The voice plays to no device.
    settings = {".libao": "default_driver=null", ".config/speech-dispatcher/speechd.conf": _SPEECH}
    write_site(home, settings)
    os.environ.update(HOME=str(home), XDG_RUNTIME_DIR=str(home), GNOME_ACCESSIBILITY="1")
    # Orca writes its log line by line only to a terminal.
    (log, terminal), lines = pty.openpty(), queue.Queue()
    threading.Thread(target=follow, args=(log, lines), daemon=True).start()
    voice = running("speech-dispatcher", "--run-single", "--timeout", "0")
    with voice, running("orca", "--debug-file", os.ttyname(terminal)):
        lines.get(timeout=_SECONDS)
        with static_host(home / "www") as (site, asked), firefox(site, home / "profile"):
            spoken(lines)
            for copy in ("original", "protected"):
                (home / "www/next").write_text(f"/{copy}/")
                heard = spoken(lines)
                print(f"{copy}: {' | '.join(heard)}")
            states = {path for path in asked if path.startswith("/next?/protected/")}
    assert states == {"/next?/protected/false"}, f"there was an action: {states}"
    assert all(value in " ".join(heard) for value in (EMAIL, PHONE, ADDRESS))
    print("Orca spoke the three true contacts, while none was in the page's DOM.")


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(Path(folder))
