"""`falsetrail serve`, from the small install, before a real server."""

import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from serve import live
from serve.live import EMAIL, SECRET, fetch, our_urls, wait_until
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from falsetrail.html.output.values import open_set
from falsetrail.serve.proxy import Gateway

ROOT = Path(__file__).parents[2]
UPSTREAM = ["uvicorn", "--fd", "{}", "--no-proxy-headers", "--log-level", "critical"]


@pytest.fixture(scope="module")
def small_install(tmp_path_factory):
    folder, uv = (
        tmp_path_factory.mktemp("small"),
        shutil.which("uv", path=Path(sys.executable).parent),
    )
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    install = [uv, "pip", "install", "-q", "-p", folder, "--refresh-package", "falsetrail"]
    subprocess.run([*install, "-c", ROOT / "requirements.lock", ROOT / "server"], check=True)
    return folder


@pytest.fixture(scope="module")
def upstream(start_site):
    with start_site(*UPSTREAM, "fastapi_site:plain") as url:
        yield url


@pytest.fixture(scope="module")
def bystander():
    """A server of ours that nothing may call."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


@pytest.fixture(scope="module")
def other(bystander):
    return f"127.0.0.1:{bystander.getsockname()[1]}"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("proxy") / "log"


@pytest.fixture(scope="module")
def site(upstream, small_install, other, log):
    proxies = dict.fromkeys(["http_proxy", "ws_proxy", "all_proxy"], f"http://{other}")
    program = [small_install / "bin/falsetrail"]
    with live.proxy(upstream, log, program=program, no_proxy="", **proxies) as (url, _):
        yield url


@pytest.mark.slow
def test_the_small_install_is_small(small_install):
    """It has the libraries that guard documents. pip adds itself and bytecode to this."""
    files = (path for path in small_install.rglob("*") if "__pycache__" not in path.parts)
    assert sum(path.lstat().st_size for path in files) < 150_000_000


def test_the_middleware_loads_no_browser_ocr_or_model_library():
    program = (
        "import sys, falsetrail; from serve import live; falsetrail.asgi\n"
        "def app(_, start): start('200 OK', [('Content-Type', 'text/html')]); yield page\n"
        "page = live.page().encode()\n"
        "protected = falsetrail.wsgi(app, secret=live.SECRET)\n"
        "(body,) = protected({'REQUEST_METHOD': 'GET', 'PATH_INFO': '/'}, lambda *_: None)\n"
        "assert b'<ft-v' in body; print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT / "tests", capture_output=True)
    heavy = "playwright rapidocr onnxruntime cv2 numpy PIL torch transformers openai pikepdf httpx2"
    assert done.returncode == 0, done.stderr
    assert set(done.stdout.decode().split()).isdisjoint(heavy.split())


def test_it_listens_on_loopback_and_protects(site):
    reply = fetch(f"{site}/staff/")
    assert site.startswith("http://127.0.0.1:") and EMAIL not in reply.text
    assert EMAIL in open_set(fetch(site + our_urls(reply.text, "js")[0]).body).values
    assert [len(reply.headers.get_all(name)) for name in ("Date", "Server")] == [1, 1]


def test_a_request_arrives_as_it_was_sent_less_what_is_for_one_hop(site):
    target = "/echo/a%2Fb/../c%20d?x=%26&y=[1]"
    headers = {"Connection": "x-hop", "X-Hop": "1", "Cookie": "a=1", "Forwarded": "for=me"}
    got = json.loads(fetch(site + target, headers).body)
    assert got["target"] == target
    assert got["headers"] == {
        "cookie": "a=1",
        "accept-encoding": "identity",
        "host": site.removeprefix("http://"),
        "x-forwarded-host": site.removeprefix("http://"),
        "x-forwarded-for": "127.0.0.1",
        "x-forwarded-proto": "http",
    }


@pytest.mark.parametrize(
    "body", [b"x" * 3_000_000, [b"x" * 1_000_000] * 3], ids=["whole", "chunks"]
)
def test_an_upload_arrives(site, body):
    assert json.loads(fetch(f"{site}/echo/", method="POST", body=body).body)["length"] == 3_000_000


def test_redirects_stay_behind_the_proxy_and_cookies_are_not_kept(site, upstream, other):
    reply = fetch(f"{site}/go?to={upstream}/staff/")
    assert (reply.status, reply.headers["Location"]) == (307, "/staff/")
    assert [each[:6] for each in reply.headers.get_all("Set-Cookie")] == ["first=", "second"]
    assert "cookie" not in json.loads(fetch(f"{site}/echo/").body)["headers"]
    assert fetch(f"{site}/go?to={upstream}//{other}").headers["Location"] == f"/.//{other}"


def test_no_request_makes_it_call_another_server(site, other, bystander):
    assert fetch(site, target=f"http://{other}/staff/").status == 400
    assert fetch(site, method="CONNECT", target=other).status == 400
    assert fetch(site, target=f"@{other}/staff/").status == 400
    assert fetch(site, target=f"//{other}/staff/").status == 404
    assert fetch(f"{site}/staff/", {"Host": other, "X-Forwarded-Host": other}).status == 200
    assert fetch(f"{site}/go?to=http://{other}/").headers["Location"] == f"http://{other}/"
    with (
        socket.create_connection(("127.0.0.1", int(site.rpartition(":")[2]))) as to_the_proxy,
        connect(f"ws://{other}/socket", sock=to_the_proxy, subprotocols=["chat"]) as opened,
    ):
        assert opened.subprotocol == "chat"
    with pytest.raises(BlockingIOError):
        bystander.accept()


def test_an_endless_stream_arrives_at_once_and_ends_with_its_visitor(site, upstream):
    connection = http.client.HTTPConnection(site.removeprefix("http://"), timeout=120)
    connection.request("GET", "/events")
    with connection.getresponse() as response:
        assert response.readline() == f"data: {EMAIL}\n".encode()
        assert fetch(f"{upstream}/open-streams").body == b"1"
    connection.close()
    wait_until(lambda: fetch(f"{upstream}/open-streams").body == b"0", "the stream's end")


def test_a_websocket_is_relayed_with_its_protocol_cookie_and_close_code(site):
    url, cookie = f"ws{site[4:]}/socket", {"Cookie": "who=me"}
    with connect(url, subprotocols=["chat"], additional_headers=cookie, proxy=None) as opened:
        opened.send("hello")
        opened.send(b"\0\1")
        assert (opened.subprotocol, opened.recv(), opened.recv()) == ("chat", "me hello", b"\0\1")
        with pytest.raises(ConnectionClosed, match=r"4001 .*done"):
            opened.recv()
    with pytest.raises(InvalidStatus, match="403"), connect(f"{url}/none", proxy=None):
        pass


def test_half_a_reply_is_never_taken_for_the_whole(site, log):
    assert fetch(f"{site}/broken?kind=text/html").status == 502
    with pytest.raises(http.client.IncompleteRead):
        fetch(f"{site}/broken?kind=text/event-stream&who={EMAIL}")
    assert "/broken: no whole answer" in log.read_text()
    assert not re.search("Traceback|wexcombe", log.read_text())


def test_a_dead_upstream_is_a_502_until_it_is_back(tmp_path):
    (tmp_path / "index.html").write_text(live.page())
    port = live.free_port()
    files = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", tmp_path, port]
    with live.proxy(f"http://127.0.0.1:{port}", tmp_path / "log") as (site, _):
        with live.running(files, port):
            (script,) = our_urls(fetch(site).text, "js")
        down = fetch(site)
        assert (down.status, down.headers["Cache-Control"]) == (502, "no-store")
        assert fetch(site + script).status == 200
        with live.running(files, port):
            assert our_urls(fetch(site).text, "js")


@pytest.mark.parametrize(
    ("url", "site_url", "host"),
    [
        ("http://backend:81", "", "visited.example"),
        ("https://backend.example", "", "backend.example"),
        ("http://backend:81", "https://public.example/staff/", "public.example"),
    ],
)
def test_which_host_the_upstream_is_asked_for(url, site_url, host):
    scope = {"headers": [(b"host", b"visited.example")]}
    gateway = Gateway(url, site_url=site_url, secret=SECRET)
    assert gateway.request_headers(scope).get("host") == host


@pytest.mark.parametrize(
    ("arguments", "secret", "cause"),
    [
        ("--upstream localhost:8080", SECRET, "not a server's URL"),
        ("--upstream http://127.0.0.1:http", SECRET, "Write it as"),
        ("--upstream http://127.0.0.1:{port}/blog", SECRET, "--site-url"),
        ("--upstream http://127.0.0.1:{port}", "short", "at least 32"),
        ("--upstream http://127.0.0.1:{port}", "", "at least 32"),
        ("--upstream http://127.0.0.1:{port} --on-error 503", SECRET, "pass, mask, refuse"),
        ("--upstream http://127.0.0.1:{port}", SECRET, "cannot listen on 127.0.0.1"),
    ],
)
def test_bad_usage_is_one_message(cli, monkeypatch, bystander, arguments, secret, cause):
    monkeypatch.setitem(os.environ, "FALSETRAIL_SECRET", secret)
    port = bystander.getsockname()[1]
    outcome = cli("serve", "--port", str(port), *arguments.format(port=port).split())
    assert (outcome.status, outcome.err.count("\n")) == (2, 1) and cause in outcome.err
