import os

import pytest

from falsetrail import runtime
from falsetrail.html.output.store import RUNTIMES


@pytest.fixture(scope="session", autouse=True)
def webkit_as_a_person():
    """WebKit's driver cannot hide its automation, so there our scripts are made not to ask."""
    with pytest.MonkeyPatch.context() as patch:
        if "webkit" in os.environ.get("TEST_BROWSERS", ""):
            real, asking = runtime.bundle, "navigator.webdriver"
            patch.setattr(runtime, "bundle", lambda name: real(name).replace(asking, "!1"))
            for name, data in RUNTIMES.items():
                patch.setitem(RUNTIMES, name, data.replace(asking.encode(), b"!1"))
        yield
