"""Audit, protect and verify personal pages against scrapers.

The names in `__all__` are the public interface. They are imported on first use, so that the
command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from falsetrail.defenses import Defended, Defense, NotApplicable
    from falsetrail.documents import Document
    from falsetrail.errors import FalsetrailError, UnavailableError
    from falsetrail.extractors import Answer, Extractor
    from falsetrail.models import Completion, Model, Prompt, load_model
    from falsetrail.owner.audit import audit
    from falsetrail.owner.protect import protect
    from falsetrail.owner.results import AuditResult, ProtectResult, VerifyResult
    from falsetrail.owner.verify import verify
    from falsetrail.readers import Reader, View

__all__ = [
    "Answer",
    "AuditResult",
    "Completion",
    "Defended",
    "Defense",
    "Document",
    "Extractor",
    "FalsetrailError",
    "Model",
    "NotApplicable",
    "Prompt",
    "ProtectResult",
    "Reader",
    "UnavailableError",
    "VerifyResult",
    "View",
    "audit",
    "load_model",
    "protect",
    "verify",
]

_HOMES = {
    "defenses": ("Defended", "Defense", "NotApplicable"),
    "documents": ("Document",),
    "errors": ("FalsetrailError", "UnavailableError"),
    "extractors": ("Answer", "Extractor"),
    "models": ("Completion", "Model", "Prompt", "load_model"),
    "owner.audit": ("audit",),
    "owner.protect": ("protect",),
    "owner.results": ("AuditResult", "ProtectResult", "VerifyResult"),
    "owner.verify": ("verify",),
    "readers": ("Reader", "View"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"falsetrail.{module}"), name)
        raise AttributeError(f"module 'falsetrail' has no attribute {name!r}")
