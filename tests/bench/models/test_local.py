"""The decoders against transformers' own `generate`, on small random networks in float32."""

import random

import pytest

from falsetrail.bench.models import Prompt, load_model

torch = pytest.importorskip("torch")

from falsetrail.bench.models import local  # noqa: E402
from falsetrail.bench.models.local import tree_decoder  # noqa: E402


@pytest.fixture(autouse=True)
def exact_numbers(monkeypatch):
    monkeypatch.setattr(local, "choose_device", lambda: torch.device("cpu"))
    monkeypatch.setattr(local, "choose_dtype", lambda device: torch.float32)


@pytest.fixture
def passes(monkeypatch):
    """The number of tokens in each forward pass of the fast path."""
    sizes, forward = [], tree_decoder.TreeDecoder._forward

    def counted(self, runs, *rest):
        sizes.append(sum(len(run.tokens) for of_tree in runs.values() for run in of_tree))
        return forward(self, runs, *rest)

    monkeypatch.setattr(tree_decoder.TreeDecoder, "_forward", counted)
    return sizes


def text(length, seed):
    return "".join(random.Random(seed).choices("abcde", k=length))


def questions(page):
    return [Prompt(page + text(3 + seed, seed), max_tokens=6 + 3 * seed) for seed in range(4)]


def generate(network, model, prompt):
    tokens = torch.tensor([model._tokens(prompt.text)])
    output = network.generate(tokens, max_new_tokens=prompt.max_tokens, do_sample=False)
    return model._decode(output[0, tokens.shape[1] :])


def assert_agree(network, model, prompts):
    answers = [completion.text for completion in model.complete(prompts)]
    assert answers == [generate(network, model, prompt) for prompt in prompts]
    assert len(set(answers)) > 1


@pytest.mark.parametrize("family", [f for f in tree_decoder.FAMILIES if f != "idefics3"])
def test_the_fast_path_gives_what_generate_gives(tiny_model, passes, family):
    folder, network = tiny_model(family, sliding_window=None)
    page = text(300, "page")
    prompts = [*questions(page), *questions(page[:170] + text(150, "edit")), Prompt("a")]
    assert_agree(network, load_model(f"hf:{folder}"), prompts)
    assert passes


@pytest.mark.parametrize(("family", "settings"), [("mistral", {"sliding_window": 8}), ("gpt2", {})])
def test_other_architectures_take_the_plain_path(tiny_model, passes, family, settings):
    folder, network = tiny_model(family, **settings)
    assert_agree(network, load_model(f"hf:{folder}"), questions(text(40, "page")))
    assert not passes


def test_a_long_page_is_read_once_and_reused_by_later_calls(tiny_model, passes):
    folder, network = tiny_model()
    model, page = load_model(f"hf:{folder}"), text(1300, "page")
    assert_agree(network, model, questions(page))
    assert 1300 < sum(passes) < 1600
    for later in (page[:1250] + text(60, "defence"), page, page[:900]):
        passes.clear()
        assert_agree(network, model, questions(later))
        assert sum(passes) < 350


def test_little_memory_changes_no_answer(tiny_model, monkeypatch):
    monkeypatch.setattr(tree_decoder, "_LIVE_BYTES", 0)
    monkeypatch.setattr(tree_decoder, "_KEPT_BYTES", 0)
    folder, network = tiny_model()
    prompts = [prompt for seed in range(3) for prompt in questions(text(150, f"page {seed}"))]
    assert_agree(network, load_model(f"hf:{folder}"), prompts)


def test_stop_rules_and_limits(tiny_model):
    model = load_model(f"hf:{tiny_model()[0]}")
    prompt = Prompt("abcde", max_tokens=8)
    (whole,) = model.complete([prompt])
    stopped, cut, too_long, picture, empty = model.complete(
        [
            Prompt(prompt.text, stop="(?s)(?<=^.{3})."),
            Prompt(prompt.text, max_tokens=2),
            Prompt(text(2040, "page")),
            Prompt("a", images=(b"png",)),
            Prompt(""),
        ]
    )
    assert (stopped.text, stopped.stop_reason) == (whole.text[:3], "stop")
    assert (cut.text, cut.stop_reason) == (whole.text[:2], "length")
    assert (too_long.text, too_long.stop_reason) == ("", "length")
    assert (picture.stop_reason, empty.stop_reason) == ("error", "error")


def test_choices_bind_the_answer(tiny_model):
    choices = ("abba", "abbade", "eeeeeeee")
    prompts = [Prompt(text(20, seed), choices=choices) for seed in range(12)]
    answers = {c.text for c in load_model(f"hf:{tiny_model()[0]}").complete(prompts)}
    assert answers <= set(choices)
    assert len(answers) > 1


def test_sampling_follows_the_seed_whatever_the_batch(tiny_model):
    model = load_model(f"hf:{tiny_model()[0]}")
    prompts = [Prompt("abcde", max_tokens=12, temperature=2.0, seed=seed) for seed in range(4)]
    together = model.complete(prompts)
    assert together == [model.complete([prompt])[0] for prompt in prompts]
    assert len(set(together)) > 1


def test_a_control_token_on_a_page_stays_text(tiny_model):
    model = load_model(f"hf:{tiny_model()[0]}")
    assert model.render(Prompt("<s>a</s>")) == "<s>a< /s>"
