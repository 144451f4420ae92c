"""What a language model is, and how one is opened by name. This loads neither torch nor openai."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, Literal, Protocol, cast
from urllib.parse import urlsplit

from falsetrail import plugins
from falsetrail.errors import FalsetrailError, require

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
#: `stop`: the model finished. `length`: the answer, or the prompt, was cut.
StopReason = Literal["stop", "length", "refusal", "error"]
#: How the `detail` begins where the answer was cut, and not the prompt.
AT_LIMIT = "the answer reached its limit"
#: The modules that each built-in provider needs, with the extra that installs them.
_NEEDS = {"hf": {"torch": "local", "transformers": "local"}, "openai": {"openai": "endpoint"}}


@dataclass(frozen=True)
class Prompt:
    """One query. Its fields and the model's revision decide the completion.

    Example:
        >>> falsetrail.Prompt("Who wrote this page?", begun="The author is").max_tokens
        64
    """

    #: The user's message.
    text: str
    #: The first words of the answer, written for the model.
    begun: str = ""
    #: PNG or JPEG files.
    images: tuple[bytes, ...] = field(default=(), repr=False)
    max_tokens: int = 64
    #: A regular expression. The completion ends where it first matches, and excludes the match.
    #: A model that cannot continue a begun answer ignores it, since it may open with a preamble.
    stop: str = ""
    #: 0 takes the likeliest token each time; anything higher samples, from `seed`.
    temperature: float = 0.0
    seed: int = 0
    #: The system message; "" leaves the model's own. A model without chat roles ignores it.
    system: str = ""
    #: If any, the completion must be one of these. An endpoint can only be asked to keep to them.
    choices: tuple[str, ...] = ()
    #: A JSON Schema, as JSON, for an object that the completion is to be. An endpoint is asked to
    #: enforce it; a local model only has the object begun.
    schema: str = ""

    @property
    def whole(self) -> str:
        """All its words, for counting tokens."""
        return self.system + self.text + self.begun


@dataclass(frozen=True)
class Completion:
    """A model's reply to one prompt.

    Example:
        >>> falsetrail.Completion(" Jo Bell").stop_reason
        'stop'
    """

    #: What follows the begun answer.
    text: str
    stop_reason: StopReason = "stop"
    #: The cause of a refusal, error or cut, for people to read.
    detail: str = ""
    #: What the query took, as the model counts it; None where it does not say. The answer's
    #: tokens include those of its reasoning.
    prompt_tokens: int | None = field(default=None, compare=False)
    answer_tokens: int | None = field(default=None, compare=False)
    reasoning: str = field(default="", compare=False, repr=False)
    #: The name by which a server reports the model that answered.
    served_model: str = field(default="", compare=False)


class Model(Protocol):
    """A language model. Only `complete` may load weights or send a query.

    Example:
        >>> def ask(model: falsetrail.Model, question: str) -> str:
        ...     return model.complete([falsetrail.Prompt(question)])[0].text
    """

    @property
    def name(self) -> str:
        """The spec that names it, such as `hf:google/flan-t5-base`."""
        ...

    @property
    def revision(self) -> str:
        """Changes when the same prompt may get another answer."""
        ...

    @property
    def context_length(self) -> int:
        """The most tokens that a prompt and its answer may have together."""
        ...

    @property
    def sees_images(self) -> bool: ...

    def count_tokens(self, text: str) -> int:
        """Exact for a local model, an estimate for an endpoint."""
        ...

    def complete(self, prompts: Sequence[Prompt]) -> list[Completion]:
        """One completion a prompt, in order. Larger batches run faster.

        A query that fails gives a completion that says so. `FalsetrailError` is raised only where
        no query can succeed, as with a missing model or a rejected key.
        """
        ...


def with_complete(model: Model, complete: Callable[[Sequence[Prompt]], list[Completion]]) -> Model:
    """Return a model like this one, but which completes prompts in another way."""
    same = ("name", "revision", "context_length", "sees_images", "count_tokens")
    return cast(Model, SimpleNamespace(**{n: getattr(model, n) for n in same}, complete=complete))


@dataclass(frozen=True)
class ModelOptions:
    """A `falsetrail.models` entry point is called with the name after the colon, and these."""

    #: The endpoint's address.
    base_url: str | None = None
    #: In place of the length that the model declares, or that is assumed of an endpoint.
    context_length: int | None = None
    #: The most requests in flight at an endpoint.
    concurrency: int = 8
    #: Seconds that one request may take.
    timeout: float = 120.0
    #: Allows a local model's own code, and weights stored as pickles.
    trust_model: bool = False
    #: The environment variable that holds an endpoint's key; "" sends none.
    key_variable: str = "OPENAI_API_KEY"
    #: More fields for each request to an endpoint. None takes one of ours away.
    extra: Mapping[str, object] = field(default_factory=dict, hash=False)
    #: The limit of every answer, reasoning included, in place of each prompt's own.
    answer_tokens: int | None = None


def load_model(spec: str, **options: Any) -> Model:
    """Return the model that `spec` names. Its weights are loaded at the first query.

    Args:
        spec: "hf:NAME" for a local model or its folder, "openai:NAME" for an endpoint, or a
            plugin's.
        options: Any of `base_url`, `context_length`, `concurrency`, `timeout`, `trust_model`,
            `key_variable`, `extra` and `answer_tokens`, as `ModelOptions` describes them.

    Returns:
        The model.

    Raises:
        FalsetrailError: For a spec or a number that cannot be used.
        UnavailableError: If an extra or the model itself is missing.

    Example:
        >>> model = falsetrail.load_model(
        ...     "openai:llama3", base_url="http://localhost:11434/v1", context_length=8192
        ... )
        >>> model.name
        'openai:llama3'
    """
    provider, _, name = spec.strip().partition(":")
    if not name or provider not in plugins.names("model"):
        forms = " or ".join(f"{known}:NAME" for known in plugins.names("model"))
        raise FalsetrailError(f"cannot read the model {spec!r}; write {forms}")
    given = ModelOptions(**{key: value for key, value in options.items() if value is not None})
    for key in ("context_length", "concurrency", "timeout", "answer_tokens"):
        if (number := getattr(given, key)) is not None and number <= 0:
            raise FalsetrailError(f"the {key.replace('_', ' ')} must be above 0, not {number}")
    if provider == "hf" and given.base_url:
        raise FalsetrailError(f"hf:{name} runs on this machine; --base-url goes with openai:NAME")
    for module, extra in _NEEDS.get(provider, {}).items():
        require(module, extra)
    return cast(Model, plugins.load("model", provider)(name, given))


def chosen_address(base_url: str | None) -> str:
    return base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL


def public_address(url: str) -> str:
    """Without any password or query, because it is stored with the results."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise FalsetrailError("--base-url must be an address like http://localhost:11434/v1")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
