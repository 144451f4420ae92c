import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from serving.live import SITES, running


@pytest.fixture(scope="session")
def start_site(tmp_path_factory):
    """Runs a server's module on a socket that is already ours; "{}" is its descriptor."""

    @contextmanager
    def start(*arguments, port=0):
        with socket.create_server(("127.0.0.1", port)) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            command = [each.format(listener.fileno()) for each in arguments]
            with running(
                [sys.executable, "-m", *command],
                pass_fds=[listener.fileno()],
                env=os.environ | {"PYTHONPATH": f"{SITES}{os.pathsep}{SITES.parents[1]}"},
                cwd=tmp_path_factory.mktemp("site"),
                stdout=subprocess.DEVNULL,
            ):
                listener.close()
                yield url

    return start
