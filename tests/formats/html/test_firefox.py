"""A person in Firefox sees and copies the true value. Driven over WebDriver BiDi."""

import base64
import io
import itertools
import json
import re
import shutil
import subprocess

import pytest
from pages import ADDRESS, EMAIL, PHONE, html, static_host, write_site
from PIL import Image, ImageChops
from websockets.sync.client import connect

import falsetrail
from falsetrail.reading.ocr import recognise

CONTROL = "\ue009"


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        reply = json.loads(self.socket.recv(timeout=90))
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        target = {"context": self.context}
        reply = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        return reply["result"].get("value")

    def act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])

    def control(self, key):
        steps = [("keyDown", CONTROL), ("keyDown", key), ("keyUp", key), ("keyUp", CONTROL)]
        self.act("key", [{"type": kind, "value": value} for kind, value in steps])

    def drag_across(self, selector):
        box = f"JSON.stringify(document.querySelector('{selector}').getBoundingClientRect())"
        box = json.loads(self.evaluate(box))
        start, end = (
            {"type": "pointerMove", "x": int(x), "y": int(box["top"] + box["height"] / 2)}
            for x in (box["left"] + 1, box["right"] - 9)
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.act("pointer", [start, down, end, up])

    def copy_and_paste(self, url):
        self.control("c")
        self.open(f"{url}/paste.html")
        self.evaluate("document.querySelector('textarea').focus()")
        self.control("v")
        return self.evaluate("document.querySelector('textarea').value")

    def screenshot(self):
        shot = self.send("browsingContext.captureScreenshot", context=self.context)
        return base64.b64decode(shot["data"])


@pytest.fixture
def firefox_and_url(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("Firefox is not installed")
    site = write_site(tmp_path / "www", {"before/index.html": html(), "paste.html": "<textarea>"})
    falsetrail.protect(site / "before", site / "after", verify=False)
    with static_host(site) as (url, _):
        # Firefox's own background requests end at our server.
        port = int(url.rpartition(":")[2])
        proxy = {
            "type": 1,
            "http": "127.0.0.1",
            "http_port": port,
            "ssl": "127.0.0.1",
            "ssl_port": port,
        }
        prefs = {f"network.proxy.{key}": value for key, value in proxy.items()}
        prefs |= {"network.dns.disabled": True, "network.proxy.allow_bypass": False}
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in prefs.items())
        profile = write_site(tmp_path / "profile", {"user.js": "".join(lines)})
        command = [program, "--headless", "--remote-debugging-port=0", "--profile", profile]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                address = next(
                    m[0] for line in process.stderr if (m := re.search(r"ws://\S+", line))
                )
                with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                    yield Firefox(socket), url
            finally:
                process.terminate()


def test_a_person_sees_and_copies_the_true_value(firefox_and_url):
    firefox, url = firefox_and_url
    results = []
    for folder in ("before", "after"):
        firefox.open(f"{url}/{folder}/")
        picture = firefox.screenshot()
        text = firefox.evaluate("document.body.innerText")
        firefox.control("a")
        everything = firefox.copy_and_paste(url)
        firefox.open(f"{url}/{folder}/")
        firefox.drag_across("p:nth-of-type(2)")
        results.append((picture, text, everything, firefox.copy_and_paste(url)))
    (old_picture, _, old_copy, _), (picture, scraped, copied, dragged) = results

    assert EMAIL not in scraped, "the cloak must be at work for this test to mean anything"
    assert EMAIL in recognise(picture)
    old, new = (Image.open(io.BytesIO(each)).convert("RGB") for each in (old_picture, picture))
    assert ImageChops.difference(old, new).getbbox() is None
    assert copied.split() == old_copy.split()
    assert all(value in copied for value in (EMAIL, PHONE, ADDRESS))
    assert dragged.strip() == f"Phone: {PHONE}"
