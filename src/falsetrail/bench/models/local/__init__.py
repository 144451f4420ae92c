"""A causal, encoder-decoder or vision model, run by transformers."""

import io
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import jinja2
import torch
import transformers
from PIL import Image

from falsetrail.bench.models import Completion, ModelOptions, Prompt
from falsetrail.bench.models.local import checkpoint, tree_decoder
from falsetrail.bench.models.local.decoding import PlainDecoder, Row
from falsetrail.errors import FalsetrailError, UnavailableError

# What is assumed of a model that declares no length; tokenizers say "none" with a huge number.
_ASSUMED_CONTEXT = 2048
_UNDECLARED = 10**9


class LocalModel:
    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = f"hf:{name}"
        self._checkpoint = checkpoint.Checkpoint(name, options.trust_model)
        self._config = self._checkpoint.config
        self.sees_images = hasattr(self._config, "vision_config")
        self._tokenizer = self._checkpoint.load(transformers.AutoTokenizer)
        if self.sees_images:
            template = self._checkpoint.load_processor_template()
            self._tokenizer.chat_template = template or self._tokenizer.chat_template
        self._answer_tokens = options.answer_tokens
        self._device = checkpoint.choose_device()
        self._dtype = checkpoint.choose_dtype(self._device)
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
        checkpoint.pack_weights(network, self._device)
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
        options = {
            "add_special_tokens": special,
            "return_tensors": "pt",
            **self._image_size(images),
        }
        inputs = self._processor(text=[text], images=[images], **options)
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
