import shutil
from pathlib import Path

import pytest


@pytest.fixture
def sources(tmp_path):
    """Copies one of the sample sites, so that building it leaves the checkout clean."""
    return lambda name: shutil.copytree(Path(__file__).parent / "sites" / name, tmp_path / name)
