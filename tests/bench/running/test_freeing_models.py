import gc
import weakref

import pytest

from falsetrail import plugins
from falsetrail.bench.models import Completion


@pytest.fixture
def models(monkeypatch):
    """A class of scripted `hf:` models, which knows those that still hold their weights."""

    class Scripted:
        revision, context_length, sees_images = "1", 4000, False
        loaded, loaded_at_opening = weakref.WeakSet(), []

        def __init__(self, name, options):
            self.name = f"hf:{name}"
            self.loaded_at_opening.append(len(self.loaded))

        def count_tokens(self, text):
            return len(text.split())

        def complete(self, prompts):
            self.loaded.add(self)
            return [Completion("none")] * len(prompts)

    load = plugins.load
    monkeypatch.setattr(plugins, "load", lambda k, n: Scripted if k == "model" else load(k, n))
    monkeypatch.setattr("falsetrail.bench.models.require", lambda *_: None)
    # A collection that came by chance would hide the fault.
    gc.disable()
    yield Scripted
    gc.enable()


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_a_finished_model_is_freed_before_the_next_is_opened(
    bench, models, people, tmp_path, flags
):
    grid = ("--dataset", people, "--limit", 1, "--category", "email", "--model", "hf:a,hf:b")
    bench("run", "-o", tmp_path / "run", "--no-report", *grid, *flags)
    assert set(models.loaded_at_opening) == {0}
    assert not models.loaded
