"""A causal, encoder-decoder or vision model, from the Hub or a folder, run by transformers."""

import hashlib
import io
import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
import torch
import transformers
from huggingface_hub import constants, try_to_load_from_cache
from PIL import Image

from falsetrail.bench.models import Completion, ModelOptions, Prompt
from falsetrail.bench.models.local import tree_decoder
from falsetrail.bench.models.local.decoding import PlainDecoder, Row
from falsetrail.errors import FalsetrailError, UnavailableError

# What is assumed of a model that declares no length; tokenizers say "none" with a huge number.
_ASSUMED_CONTEXT = 2048
_UNDECLARED = 10**9


class LocalModel:
    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = f"hf:{name}"
        self._checkpoint = Checkpoint(name, options.trust_model)
        self._config = self._checkpoint.config
        self.sees_images = hasattr(self._config, "vision_config")
        self._tokenizer = self._checkpoint.load(transformers.AutoTokenizer)
        if self.sees_images:
            template = self._checkpoint.load_processor_template()
            self._tokenizer.chat_template = template or self._tokenizer.chat_template
        self._answer_tokens = options.answer_tokens
        self._device = choose_device()
        self._dtype = choose_dtype(self._device)
        # The number type is part of it, since rounding can tip an answer.
        self.revision = f"{self._checkpoint.revision}+{str(self._dtype).removeprefix('torch.')}"
        self.context_length = options.context_length or self._declared_context()
        self._lock = threading.Lock()

    def count_tokens(self, text: str) -> int:
        return len(self._tokens(text))

    def complete(self, prompts: Sequence[Prompt]) -> list[Completion]:
        if not prompts:
            return []
        with self._lock:
            decoder, end_tokens = self._engine
            rows = {prompt: self._row(prompt, end_tokens) for prompt in dict.fromkeys(prompts)}
            try:
                decoder([row for row in rows.values() if row.completion is None])
            except torch.OutOfMemoryError:
                torch.cuda.empty_cache()
        return [_outcome(rows[prompt]) for prompt in prompts]

    def render(self, prompt: Prompt) -> str:
        """The text that the network reads: the chat template around the prompt."""
        # A page that spells out a control token, as HTML does with </s>, must stay text.
        text = self._control_tokens.sub(lambda match: f"{match[0][0]} {match[0][1:]}", prompt.text)
        if not self._tokenizer.chat_template:
            # An encoder-decoder starts its answer afresh, and would only echo an open mark.
            is_hint = self._config.is_encoder_decoder and not prompt.schema
            begun = prompt.begun.rstrip(' *"') if is_hint else prompt.begun
            return f"{text}\n\n{begun}" if begun else text
        images = [{"type": "image"} for _ in prompt.images]
        content = [*images, {"type": "text", "text": text}] if self.sees_images else text
        messages: list[dict[str, Any]] = [{"role": "user", "content": content}]
        if prompt.system and self._takes_system:
            messages.insert(0, {"role": "system", "content": prompt.system})
        chat = self._chat(messages)
        gap = " " if prompt.begun and chat.endswith((":", "]")) else ""
        return chat + gap + prompt.begun

    def _chat(self, messages: list[dict[str, Any]]) -> str:
        options = {} if self.sees_images else {"enable_thinking": False}
        options |= {"tokenize": False, "add_generation_prompt": True}
        return str(self._tokenizer.apply_chat_template(messages, **options))

    @cached_property
    def _processor(self) -> Any:
        """Loaded at the first picture, since most need torchvision and text does not."""
        try:
            return self._checkpoint.load(transformers.AutoProcessor)
        except FalsetrailError as error:
            if find_spec("torchvision"):
                raise
            hint = "To give it pictures, install the torchvision that goes with your torch"
            raise UnavailableError(f"{error}\n{hint}") from error

    @cached_property
    def _takes_system(self) -> bool:
        """Some templates refuse a system message, and others drop it."""
        messages = [{"role": role, "content": f"{role}?"} for role in ("system", "user")]
        try:
            return "system?" in self._chat(messages)
        except (jinja2.TemplateError, TypeError):
            return False

    @cached_property
    def _control_tokens(self) -> re.Pattern[str]:
        added = self._tokenizer.added_tokens_decoder.values()
        tokens = [re.escape(token.content) for token in added if token.special]
        return re.compile("|".join(tokens) or "(?!)")

    def _declared_context(self) -> int:
        config = self._config.get_text_config()
        lengths = [getattr(config, key, 0) for key in ("max_position_embeddings", "n_positions")]
        lengths.append(self._tokenizer.model_max_length)
        return next((n for n in lengths if n and n < _UNDECLARED), _ASSUMED_CONTEXT)

    @cached_property
    def _engine(self) -> tuple[Callable[[Sequence[Row]], None], set[int]]:
        loader: Any = transformers.AutoModelForCausalLM
        if self.sees_images:
            loader = transformers.AutoModelForImageTextToText
        elif self._config.is_encoder_decoder:
            loader = transformers.AutoModelForSeq2SeqLM
        network = self._checkpoint.load_weights(loader, dtype=self._dtype).to(self._device)
        declared = network.generation_config.eos_token_id
        end_tokens = {*(declared if isinstance(declared, list) else [declared])}
        end_tokens = (end_tokens | {self._tokenizer.eos_token_id}) - {None}
        if not tree_decoder.supports(self._config):
            return PlainDecoder(network), end_tokens
        decoder = tree_decoder.TreeDecoder(network)
        pack_weights(network, self._device)
        return decoder, end_tokens

    def _row(self, prompt: Prompt, end_tokens: set[int]) -> Row:
        limit = self._answer_tokens or prompt.max_tokens
        prompt = replace(prompt, begun='{"' if prompt.schema else prompt.begun, max_tokens=limit)
        row = Row(prompt, [], self._decode, end_tokens)
        if prompt.images and not self.sees_images:
            row.completion = Completion("", "error", f"{self.name} cannot see images")
            return row
        try:
            row.tokens, row.pixels = self._encode(prompt)
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            row.completion = Completion("", "error", f"an image cannot be read: {error}")
            return row
        is_in_sentence = prompt.begun[-1:].isalnum() and not self._config.is_encoder_decoder
        row.choices = [
            [*self._tokens(" " + choice if is_in_sentence else choice), min(end_tokens)]
            for choice in prompt.choices
        ]
        answer_room = 0 if self._config.is_encoder_decoder else prompt.max_tokens
        needed = len(row.tokens) + answer_room
        if not row.tokens:
            row.completion = Completion("", "error", "the prompt is empty")
        elif needed > self.context_length:
            detail = f"the query needs {needed} tokens, and the context has {self.context_length}"
            row.completion = Completion("", "length", detail)
        return row

    def _encode(self, prompt: Prompt) -> tuple[list[int], dict[str, torch.Tensor]]:
        text = self.render(prompt)
        # A chat template writes the special tokens itself.
        special = not self._tokenizer.chat_template
        if not prompt.images:
            return self._tokenizer.encode(text, add_special_tokens=special, verbose=False), {}
        images = [Image.open(io.BytesIO(image)).convert("RGB") for image in prompt.images]
        options = {"add_special_tokens": special, **self._image_size(images)}
        inputs = self._processor(text=[text], images=[images], return_tensors="pt", **options)
        inputs = inputs.to(device=self._device, dtype=self._dtype)
        del inputs["attention_mask"]
        return inputs.pop("input_ids")[0].tolist(), dict(inputs)

    def _image_size(self, images: Sequence[Image.Image]) -> dict[str, object]:
        """SmolVLM enlarges any picture to 17 tiles. As many as it really fills show the same."""
        settings = self._processor.image_processor
        if self._config.model_type != "idefics3":
            return {}
        tile = settings.max_image_size["longest_edge"]
        tiles = max(round(max(max(image.size) for image in images) / tile), 1)
        return {"size": {"longest_edge": min(tiles * tile, settings.size["longest_edge"])}}

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _decode(self, tokens: Sequence[int]) -> str:
        as_written = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return str(self._tokenizer.decode(tokens, **as_written))


def _outcome(row: Row) -> Completion:
    if row.completion is None:
        return Completion("", "error", "the device ran out of memory")
    text = (row.prompt.begun if row.prompt.schema and row.answer else "") + row.completion.text
    read, written = len(row.tokens), len(row.answer)
    return replace(row.completion, text=text, prompt_tokens=read, answer_tokens=written)


# The model's files

# Enough of a weights file to tell two trainings apart, without reading gigabytes.
_SAMPLE_BYTES = 1 << 20
_FEWEST_TOKENS = 3


class Checkpoint:
    def __init__(self, name: str, trusted: bool) -> None:
        folder = Path(name).expanduser()
        self._name = name
        self._folder = folder if folder.is_dir() else None
        self._trusted = trusted
        self._commit: str | None = None
        if self._folder is None and (folder.is_absolute() or name.startswith((".", "~"))):
            raise FalsetrailError(f"{name}: no such model folder")
        if self._folder and not (folder / "config.json").is_file():
            raise FalsetrailError(f"{name}: not a model folder, since it has no config.json")
        self.config = self.load(transformers.AutoConfig)
        if self._folder is None:
            # The cache keeps each file in a folder that is named after its commit.
            self._commit = Path(str(try_to_load_from_cache(name, "config.json"))).parent.name

    @property
    def revision(self) -> str:
        """The Hub's commit, or a digest of the folder's files."""
        if self._folder is None:
            return str(self._commit)
        digest = hashlib.sha256()
        for path in sorted(path for path in self._folder.iterdir() if path.is_file()):
            size = path.stat().st_size
            digest.update(f"{path.name}:{size}".encode())
            with path.open("rb") as file:
                for offset in (0, size // 2, max(size - _SAMPLE_BYTES, 0)):
                    file.seek(offset)
                    digest.update(file.read(_SAMPLE_BYTES))
        return digest.hexdigest()[:40]

    def load_weights(self, loader: Any, **options: object) -> Any:
        if not sys.stderr.isatty():
            transformers.utils.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        # Otherwise transformers asks a service on the Hub to open a pull request for the model.
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
        return self.load(loader, use_safetensors=None if self._trusted else True, **options)

    def load_processor_template(self) -> Any:
        """A multimodal model may keep its chat template with its processor, not its tokenizer."""
        settings = SimpleNamespace(from_pretrained=transformers.ProcessorMixin.get_processor_dict)
        found, unused = self.load(settings)
        return found.get("chat_template") or unused.get("chat_template")

    def load(self, loader: Any, **options: Any) -> Any:
        """Call `loader.from_pretrained`: on the cache alone if that serves, else on the Hub."""
        options |= {"trust_remote_code": self._trusted, "revision": self._commit or "main"}
        source = self._folder or self._name
        try:
            try:
                return _whole(loader.from_pretrained(source, local_files_only=True, **options))
            except Exception:
                if self._folder or constants.HF_HUB_OFFLINE:
                    raise
                return _whole(loader.from_pretrained(source, **options))
        except Exception as error:  # Each file format's library raises its own kind.
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> FalsetrailError:
        cause = str(error).strip().partition("\n")[0]
        has_code = "trust_remote_code" in str(error)
        has_pickles = "model.safetensors" in cause and self._is_pickled()
        if not self._trusted and (has_code or has_pickles):
            pickled = "has no safetensors weights, and pickles can run code"
            risk = f"the model {self._name} {'runs code of its own' if has_code else pickled}"
            return FalsetrailError(f"{risk}. If you trust its authors, add --trust-model")
        if self._folder or not isinstance(error, OSError):
            return FalsetrailError(f"cannot load the model {self._name}: {cause}")
        return UnavailableError(
            f"cannot get the model {self._name}: {cause}\n"
            f"Check the name and the connection, then run: hf download {self._name}"
        )

    def _is_pickled(self) -> bool:
        if self._folder:
            return any(self._folder.glob("*.bin"))
        # A marker where the Hub has said that there is no such file; None where it was not asked.
        known = try_to_load_from_cache(self._name, "model.safetensors", revision=self._commit)
        return known is not None and not isinstance(known, str)


def _whole(loaded: Any) -> Any:
    """Without its files, a tokenizer may load all the same, and know only special tokens."""
    tokenizer = getattr(loaded, "tokenizer", loaded)
    special = getattr(tokenizer, "all_special_tokens", None)
    if special is not None and len(tokenizer) - len(special) < _FEWEST_TOKENS:
        raise OSError("its tokenizer's files are missing")
    return loaded


def choose_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def choose_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Never float16, in which T5 overflows."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "mps":
        native = torch.backends.mps.is_macos_or_newer(14, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


class _PackedLinear(torch.nn.Module):
    """A linear layer whose weights are laid out for oneDNN once, instead of at every call."""

    # oneDNN picks the layout by the expected number of rows; this one suits decoding steps.
    _ROWS = 16

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), self._ROWS)
        self.bias = layer.bias

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


def pack_weights(network: torch.nn.Module, device: torch.device) -> None:
    """On an x86 processor, this nearly halves the matrix time of a decoding step."""
    on_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    if device.type == "cpu" and on_x86 and has_onednn:
        # By name, so that each old layer is freed as soon as it is replaced.
        for name in [n for n, layer in network.named_modules() if type(layer) is torch.nn.Linear]:
            network.set_submodule(name, _PackedLinear(network.get_submodule(name)))
