"""Models that run on this machine, through transformers."""

from falsetrail.errors import FalsetrailError, require
from falsetrail.models.loading import ModelOptions
from falsetrail.models.protocol import Model


def open_local(name: str, options: ModelOptions) -> Model:
    if options.base_url:
        raise FalsetrailError(f"hf:{name} runs on this machine; --base-url goes with openai:NAME")
    require("torch", "local")
    require("transformers", "local")
    from falsetrail.models.local.model import LocalModel

    return LocalModel(name, options)
