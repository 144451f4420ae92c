"""A model's files, on the Hub or in a folder, and how to lay them out on this hardware."""

import hashlib
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
import transformers
from huggingface_hub import constants, try_to_load_from_cache

from falsetrail.errors import FalsetrailError, UnavailableError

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
