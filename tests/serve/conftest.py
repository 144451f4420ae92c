import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from serve.live import SITES, running
from serve.scripted import HTML, PAGE, Site

import falsetrail
from falsetrail.serve.messages import warn_once


@pytest.fixture(scope="session")
def start_site(tmp_path_factory):
    """Runs a server's module on a socket that is already ours; "{}" is its descriptor."""

    paths = (SITES, SITES.parents[1], Path(falsetrail.__file__).parents[1])

    @contextmanager
    def start(*arguments, port=0):
        with socket.create_server(("127.0.0.1", port)) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            command = [each.format(listener.fileno()) for each in arguments]
            with running(
                [sys.executable, "-m", *command],
                pass_fds=[listener.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))},
                cwd=tmp_path_factory.mktemp("site"),
                stdout=subprocess.DEVNULL,
            ):
                listener.close()
                yield url

    return start


@pytest.fixture(params=["wsgi", "asgi"])
def serve(request, monkeypatch, tmp_path, clock):
    warn_once.cache_clear()
    monkeypatch.chdir(tmp_path)

    def serve(body=PAGE, headers=HTML, status=200, **options):
        data = body.encode() if isinstance(body, str) else body
        script = body if callable(body) else lambda *_: (status, headers, [data[:99], data[99:]])
        return Site(request.param, script, **options)

    return serve


@pytest.fixture
def clock(monkeypatch):
    now = [1_800_000_000]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now
