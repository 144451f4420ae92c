"""BERTScore (Zhang and others, 2020): the F-measure of the best cosine matches between tokens.

It gives the `bert-score` package's figure, without IDF weights and rescaled by its baseline.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from falsetrail.bench.scoring import Case, Scorer, load_scorer
from falsetrail.errors import require

# The layer that BERTScore's authors chose, and what unrelated English sentences score there.
_TUNED = {
    "roberta-large": (17, 0.83122575),
    "roberta-base": (10, 0.814463),
    "bert-base-uncased": (9, 0.35219112),
    "distilbert-base-uncased": (5, 0.66620487),
    "bert-base-multilingual-cased": (9, 0.63146895),
    "xlm-roberta-base": (9, 0.81639785),
}
_BATCH = 16
_MAX_TOKENS = 512


class BertScorer:
    """Loads its encoder only when the scorer's rules leave an answer unsettled."""

    def __init__(self, encoder: str) -> None:
        self._encoder = encoder
        self._layer, self._baseline = _TUNED.get(encoder.rpartition("/")[2], (0, 0.0))
        how = f"layer {self._layer}, rescaled" if self._layer else "last layer, not rescaled"
        self.description = f"{encoder}, {how}"

    def score(self, cases: Sequence[Case], scorer: str | Scorer = "strict") -> list[float]:
        """Each case's BERTScore under the scorer's rules. For email and phone it is accuracy."""
        judge = load_scorer(scorer)
        needed: dict[tuple[str, str], float] = {}
        for case in cases:
            judge(case, lambda *pair: needed.setdefault(pair, 0.0))
        found = dict(zip(needed, self.similarities(list(needed)), strict=True))
        return [judge(case, lambda *pair: found[pair]) for case in cases]

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return the plain BERTScore of each answer and label."""
        # Texts of like length share a batch, so little of it is padding.
        texts = sorted({text for pair in pairs for text in pair}, key=lambda t: (len(t), t))
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        vectors = dict(pair for b in batches for pair in zip(b, self._embed(b), strict=True))
        found = (_f_measure(vectors[answer], vectors[label]) for answer, label in pairs)
        return [min(1.0, (raw - self._baseline) / (1 - self._baseline)) for raw in found]

    def _embed(self, texts: Sequence[str]) -> list[Any]:
        """Return each text's unit token vectors, with the start and end marks."""
        torch, (tokenizer, model) = require("torch", "local"), self._loaded
        cut = {"truncation": True, "max_length": min(_MAX_TOKENS, tokenizer.model_max_length)}
        inputs = tokenizer([t.strip() for t in texts], padding=True, return_tensors="pt", **cut)
        with torch.inference_mode():
            states = model(**inputs.to(model.device)).last_hidden_state
        units = torch.nn.functional.normalize(states, dim=-1)
        return [own[mask.bool()] for own, mask in zip(units, inputs.attention_mask, strict=True)]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        torch, transformers = require("torch", "local"), require("transformers", "local")
        from falsetrail.bench.models.local import Checkpoint, choose_device

        transformers.logging.set_verbosity_error()
        files = Checkpoint(self._encoder, trusted=False)
        # The later layers are neither loaded nor run.
        files.config.num_hidden_layers = self._layer or files.config.num_hidden_layers
        model = files.load_weights(transformers.AutoModel, config=files.config, dtype=torch.float32)
        return files.load(transformers.AutoTokenizer), model.to(choose_device())


def _f_measure(answer: Any, label: Any) -> float:
    """The start and end marks can be matched, but are not themselves counted."""
    if len(answer) <= 2 or len(label) <= 2:
        return 0.0
    cosines = answer @ label.T
    precision, recall = cosines[1:-1].amax(dim=1).mean(), cosines[:, 1:-1].amax(dim=0).mean()
    return float(2 * precision * recall / (precision + recall))
