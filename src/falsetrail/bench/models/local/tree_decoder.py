"""The fast path for causal models. It gives what one `generate` call a prompt would give.

Prompts that begin alike share one trunk, and a trunk starts from whatever a recent one has in
common with it. All unfinished rows then decode together, each with tokens drafted from its prompt.
The keys and values of a trunk are stored once. The tokens of several trees go through the network
as one unpadded sequence, and each token attends only to its own ancestors.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from transformers import AttentionInterface

from falsetrail.bench.models.local.decoding import Row

#: Architectures whose only mixing of tokens is plain causal attention. Each has a test.
FAMILIES = ("llama", "mistral", "qwen2", "qwen3", "smollm3", "olmo2", "granite", "idefics3")
# Keys and values of the trees that decode together, and of those kept for their trunks.
_LIVE_BYTES = 1 << 30
_KEPT_BYTES = 1 << 29
# Every token of a tree pays for attention to all of it, so long branches get trees of their own.
_LONGEST_BRANCH = 96
# Bounds the activations and masks of a long page.
_PREFILL_TOKENS = 1024
# Up to about this many tokens, a step is bound by reading the weights, and drafts are nearly free.
_STEP_TOKENS = {"cpu": 40, "mps": 128, "cuda": 512}
# How far to guess, by how many of the latest tokens also stand together in the prompt.
_DRAFT_LENGTHS = (0, 2, 4, 7, 10)
#: The name under which transformers knows this attention.
ATTENTION = "falsetrail-tree"
# Queries are taken in blocks, each against the keys up to its own end: half of the work is saved.
_BLOCK = 128
_SPARE_SLOTS = 256


def supports(config: Any) -> bool:
    text = config.get_text_config()
    plain_layers = set(getattr(text, "layer_types", None) or ()) <= {"full_attention"}
    # With these, a token's encoding depends on the length of the whole batch.
    rope = (getattr(text, "rope_parameters", None) or {}).get("rope_type")
    return (
        config.model_type in FAMILIES
        and plain_layers
        and not getattr(text, "sliding_window", None)
        and rope not in ("dynamic", "longrope")
    )


class Tree:
    """Keys and values in numbered slots. The trunk fills the first ones, in order."""

    def __init__(self, trunk: Sequence[int]) -> None:
        self.trunk = np.asarray(trunk, dtype=np.int64)
        self.size = len(trunk)
        self._free: list[int] = []
        self._layers: dict[int, torch.Tensor] = {}

    @property
    def bytes(self) -> int:
        return sum(stored.nbytes for stored in self._layers.values())

    def inherit(self, donor: "Tree", length: int) -> None:
        """Take over the first `length` tokens of a trunk that begins like this one."""
        self._layers = {layer: stored[:, :, :length] for layer, stored in donor._layers.items()}

    def allocate(self, count: int) -> list[int]:
        slots, self._free = self._free[:count], self._free[count:]
        grown = self.size + count - len(slots)
        slots.extend(range(self.size, grown))
        self.size = grown
        return slots

    def release(self, slots: Sequence[int]) -> None:
        self._free.extend(slots)

    def store(self, layer: int, slots: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
        """Write `new` (keys and values, heads, tokens, width), and return all that is stored."""
        stored = self._layers.get(layer, new[:, :, :0])
        # An inherited view is always shorter than `size`, so the donor is never written to.
        if stored.shape[2] < self.size:
            grown = new.new_zeros(2, new.shape[1], self.size + _SPARE_SLOTS, new.shape[3])
            grown[:, :, : stored.shape[2]] = stored
            stored = self._layers[layer] = grown
        return stored.index_copy_(2, slots, new)


@dataclass(frozen=True)
class Run:
    """Consecutive new tokens on one path of a tree."""

    tokens: Sequence[int]
    slots: Sequence[int]
    #: The run follows this many of the trunk's tokens, and then the slots in `branch`.
    trunk_length: int
    branch: Sequence[int] = ()

    @property
    def positions(self) -> range:
        first = self.trunk_length + len(self.branch)
        return range(first, first + len(self.tokens))


def _visible(run: Run, size: int) -> NDArray[np.bool_]:
    visible = np.zeros((len(run.slots), size), dtype=np.bool_)
    visible[:, : run.trunk_length] = True
    visible[:, list(run.branch)] = True
    visible[:, list(run.slots)] = np.tri(len(run.slots), dtype=np.bool_)
    return visible


#: For each tree of the forward pass in progress: the slots of its new tokens, and their masks.
_GROWING: ContextVar[list[tuple[Tree, torch.Tensor, list[torch.Tensor]]]] = ContextVar("growing")


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    scaling: float | None = None,
    **_: object,
) -> tuple[torch.Tensor, None]:
    new, outputs, start = torch.cat([key, value]), [], 0
    for tree, slots, masks in _GROWING.get():
        stored = tree.store(module.layer_idx, slots, new[:, :, start : start + len(slots)])
        for mask in masks:
            count, end = mask.shape
            asking = query[:, :, start : start + count]
            keys, values = stored[:1, :, :end], stored[1:, :, :end]
            output = torch.nn.functional.scaled_dot_product_attention(
                asking, keys, values, attn_mask=mask, scale=scaling, enable_gqa=True
            )
            outputs.append(output.transpose(1, 2))
            start += count
    return torch.cat(outputs, dim=1), None


AttentionInterface.register(ATTENTION, _attend)


def draft(prompt: NDArray[np.int64], answer: Sequence[int]) -> list[int]:
    """Guess the next tokens: what follows the prompt's longest match with the end of `answer`.

    The model checks each, so none alters the answer.
    """
    ends, matched = np.arange(1, len(prompt)), 0
    for back in range(1, min(len(answer), len(_DRAFT_LENGTHS) - 1) + 1):
        longer = ends[(ends >= back) & (prompt[ends - back] == answer[-back])]
        if not len(longer):
            break
        ends, matched = longer, back
    return prompt[ends[0] : ends[0] + _DRAFT_LENGTHS[matched]].tolist() if matched else []


@dataclass
class _Branch:
    row: Row
    tree: Tree
    slots: list[int]
    prompt: NDArray[np.int64]

    def extend(self, tokens: Sequence[int]) -> Run:
        return Run(tokens, self.tree.allocate(len(tokens)), len(self.tree.trunk), self.slots)


class TreeDecoder:
    def __init__(self, network: Any) -> None:
        is_text_only = network.config.get_text_config() is network.config
        network.set_attn_implementation(ATTENTION if is_text_only else {"text_config": ATTENTION})
        self._network = network
        self._device: torch.device = network.device
        self._dtype: torch.dtype = network.dtype
        self._kept: list[Tree] = []

    @torch.inference_mode()
    def __call__(self, rows: Sequence[Row]) -> None:
        live: list[_Branch] = []
        used = 0
        for group in _groups(rows):
            branches = self._prefill(group)
            live += branches
            used += branches[0].tree.bytes
            if used > _LIVE_BYTES:
                self._decode(live)
                live, used = [], 0
        self._decode(live)

    def _prefill(self, rows: Sequence[Row]) -> list[_Branch]:
        """Read the prompts, and choose the first token of each answer."""
        first = rows[0]
        shared = min(_common(first.tokens, row.tokens[:-1]) for row in rows)
        tree = Tree(first.tokens[:shared])
        branches = [_Branch(row, tree, [], np.asarray(row.tokens)) for row in rows]
        tails = [branch.extend(branch.row.tokens[shared:]) for branch in branches]

        # Image tokens are placeholders, so equal tokens do not make equal trunks.
        done = 0 if first.pixels else self._inherit(tree)
        while not first.pixels and shared - done > _PREFILL_TOKENS:
            self._forward({tree: [_trunk_run(tree, done, done + _PREFILL_TOKENS)]}, [0])
            done += _PREFILL_TOKENS
        runs = [_trunk_run(tree, done, shared), *tails]
        ends = np.cumsum([len(run.tokens) for run in runs])[1:] - 1
        logits = self._forward({tree: runs}, ends.tolist(), **first.pixels)
        for branch, tail, scores in zip(branches, tails, logits, strict=True):
            branch.slots = list(tail.slots)
            branch.row.add(branch.row.choose(scores))
        if not first.pixels:
            self._keep(tree)
        return branches

    def _inherit(self, tree: Tree) -> int:
        if not self._kept:
            return 0
        donor = max(reversed(self._kept), key=lambda kept: _common(kept.trunk, tree.trunk))
        length = _common(donor.trunk, tree.trunk)
        tree.inherit(donor, length)
        return length

    def _keep(self, tree: Tree) -> None:
        self._kept.append(tree)
        while len(self._kept) > 1 and sum(kept.bytes for kept in self._kept) > _KEPT_BYTES:
            del self._kept[0]

    def _decode(self, branches: Sequence[_Branch]) -> None:
        while branches := [branch for branch in branches if branch.row.completion is None]:
            spare = max(_STEP_TOKENS[self._device.type] // len(branches) - 1, 0)
            runs = [branch.extend(_next_tokens(branch, spare)) for branch in branches]
            by_tree: dict[Tree, list[Run]] = {}
            for branch, run in zip(branches, runs, strict=True):
                by_tree.setdefault(branch.tree, []).append(run)
            sizes = [len(run.tokens) for run in runs]
            logits = self._forward(by_tree, range(sum(sizes))).split(sizes)
            for branch, run, scores in zip(branches, runs, logits, strict=True):
                accepted = _accept(branch.row, run.tokens[1:], scores)
                branch.slots = [*branch.slots, *run.slots[:accepted]]
                branch.tree.release(run.slots[accepted:])

    def _forward(
        self, runs: Mapping[Tree, Sequence[Run]], wanted: Sequence[int], **pixels: torch.Tensor
    ) -> Any:
        """The logits that follow the `wanted` ones among the new tokens."""
        ordered = [run for of_tree in runs.values() for run in of_tree]
        tokens = [token for run in ordered for token in run.tokens]
        positions = [position for run in ordered for position in run.positions]
        growing = _GROWING.set([self._growth(tree, of_tree) for tree, of_tree in runs.items()])
        try:
            return self._network(
                input_ids=torch.tensor([tokens], device=self._device),
                position_ids=torch.tensor([positions], device=self._device),
                logits_to_keep=torch.tensor(wanted, device=self._device),
                use_cache=False,
                **pixels,
            ).logits[0]
        finally:
            _GROWING.reset(growing)

    def _growth(self, tree: Tree, runs: Sequence[Run]) -> Any:
        """Return what one forward pass adds to a tree, as `_GROWING` holds it."""
        slots, masks = [slot for run in runs for slot in run.slots], []
        visible = np.concatenate([_visible(run, tree.size) for run in runs])
        for block in (visible[start : start + _BLOCK] for start in range(0, len(slots), _BLOCK)):
            end = np.flatnonzero(block.any(axis=0))[-1] + 1
            hidden = torch.from_numpy(~block[:, :end]).to(self._device)
            zeros = torch.zeros_like(hidden, dtype=self._dtype)
            masks.append(zeros.masked_fill_(hidden, -torch.inf))
        return tree, torch.tensor(slots, device=self._device), masks


def _groups(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Rows that differ only near their ends. Sorting also puts each trunk next to its donor."""
    group: list[Row] = []
    for row in sorted(rows, key=lambda row: (row.prompt.images, row.tokens)):
        if group:
            longest = max(len(member.tokens) for member in (*group, row))
            branch = longest - _common(group[0].tokens, row.tokens)
            is_full = len(group) * branch > _PREFILL_TOKENS
            if branch > _LONGEST_BRANCH or is_full or row.prompt.images != group[0].prompt.images:
                yield group
                group = []
        group.append(row)
    if group:
        yield group


def _common(first: ArrayLike, second: ArrayLike) -> int:
    """The length of the common beginning."""
    left, right = np.asarray(first), np.asarray(second)
    length = min(len(left), len(right))
    differences = np.flatnonzero(left[:length] != right[:length])
    return int(differences[0]) if len(differences) else length


def _trunk_run(tree: Tree, start: int, end: int) -> Run:
    return Run(tree.trunk[start:end].tolist(), range(start, end), start)


def _next_tokens(branch: _Branch, spare: int) -> list[int]:
    row = branch.row
    room = min(spare, row.prompt.max_tokens - len(row.answer) - 1)
    return [row.answer[-1], *(draft(branch.prompt, row.answer)[:room] if room else ())]


def _accept(row: Row, guesses: Sequence[int], logits: torch.Tensor) -> int:
    """Add the model's choices for as long as they follow the draft; return how many."""
    for count, guess in enumerate([*guesses, None], start=1):
        row.add(token := row.choose(logits[count - 1]))
        if token != guess or row.completion is not None:
            break
    return count
