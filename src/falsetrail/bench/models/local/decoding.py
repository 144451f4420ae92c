"""One prompt on its way to a completion, and decoding by transformers' own `generate`."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import GenerationConfig

from falsetrail.bench.models import AT_LIMIT, Completion, Prompt

# Padded tokens in one batch of an encoder-decoder.
_BATCH_TOKENS = 4096


@dataclass
class Row:
    prompt: Prompt
    tokens: list[int]
    decode: Callable[[Sequence[int]], str]
    end_tokens: Collection[int]
    #: The network's inputs for the prompt's images.
    pixels: Mapping[str, torch.Tensor] = field(default_factory=dict)
    #: The tokens of each of the prompt's choices, with the end token.
    choices: Sequence[list[int]] = ()
    answer: list[int] = field(default_factory=list)
    completion: Completion | None = None

    def __post_init__(self) -> None:
        self._random = torch.Generator().manual_seed(self.prompt.seed)

    def choose(self, logits: torch.Tensor) -> int:
        if self.choices:
            given = len(self.answer)
            allowed = [tokens[given] for tokens in self.choices if tokens[:given] == self.answer]
            return allowed[int(logits[allowed].argmax())]
        if self.prompt.begun and not self.answer:
            # A begun answer has to go on; a small model may take it for the whole reply.
            logits = logits.clone()
            logits[list(self.end_tokens)] = -torch.inf
        if not self.prompt.temperature:
            return int(logits.argmax())
        odds = (logits.float().cpu() / self.prompt.temperature).softmax(-1)
        return int(torch.multinomial(odds, 1, generator=self._random))

    def add(self, token: int) -> None:
        """Extend the answer, and set `completion` if that ends it."""
        if token in self.end_tokens:
            self.completion = Completion(self.decode(self.answer))
            return
        self.answer.append(token)
        if self.choices:
            return
        if self.prompt.stop:
            text = self.decode(self.answer)
            if match := re.search(self.prompt.stop, text):
                self.completion = Completion(text[: match.start()])
                return
        if len(self.answer) >= self.prompt.max_tokens:
            detail = f"{AT_LIMIT} of {self.prompt.max_tokens} tokens"
            self.completion = Completion(self.decode(self.answer), "length", detail)


class PlainDecoder:
    def __init__(self, network: Any) -> None:
        self._network = network
        declared = network.generation_config
        # A model's own defaults, such as a repetition penalty, would spoil copying from the page.
        network.generation_config = GenerationConfig(  # type: ignore[no-untyped-call]
            decoder_start_token_id=declared.decoder_start_token_id,
            bos_token_id=declared.bos_token_id,
            pad_token_id=declared.pad_token_id or 0,
        )

    @torch.inference_mode()
    def __call__(self, rows: Sequence[Row]) -> None:
        waiting = sorted(rows, key=lambda row: -len(row.tokens))
        while waiting:
            # Not every causal architecture takes padding.
            is_padded = self._network.config.is_encoder_decoder
            size = max(_BATCH_TOKENS // len(waiting[0].tokens), 1) if is_padded else 1
            self._generate(waiting[:size])
            del waiting[:size]

    def _generate(self, rows: Sequence[Row]) -> None:
        device = self._network.device

        def choose(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            forced = torch.full_like(logits, -torch.inf)
            for index, row in enumerate(rows):
                token = 0
                if row.completion is None:
                    token = row.choose(logits[index])
                    row.add(token)
                forced[index, token] = 0
            return forced

        def finished(*_: object, **__: object) -> torch.Tensor:
            return torch.tensor([row.completion is not None for row in rows], device=device)

        def padded(sequences: list[list[int]]) -> torch.Tensor:
            tensors = [torch.tensor(sequence, device=device) for sequence in sequences]
            return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True)

        self._network.generate(
            input_ids=padded([row.tokens for row in rows]),
            attention_mask=padded([[1] * len(row.tokens) for row in rows]),
            max_new_tokens=max(row.prompt.max_tokens for row in rows),
            logits_processor=[choose],
            stopping_criteria=[finished],
            **rows[0].pixels,
        )
