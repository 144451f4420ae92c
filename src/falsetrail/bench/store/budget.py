"""A cap on the tokens of one run."""

import threading
from typing import Protocol

from falsetrail.errors import FalsetrailError


class BudgetSpentError(FalsetrailError):
    def __str__(self) -> str:
        return "The budget of tokens is spent: run again to go on from here."


class Budget(Protocol):
    def reserve(self, tokens: int) -> bool:
        """Whether a query that is expected to take this many may be sent."""
        ...

    def settle(self, reserved: int, spent: int) -> None: ...


class TokenBudget:
    def __init__(self, tokens: int | None = None) -> None:
        if tokens is not None and tokens < 1:
            raise FalsetrailError(f"the budget of tokens must be above 0, not {tokens}")
        self._left = tokens or float("inf")
        self._lock = threading.Lock()

    def reserve(self, tokens: int) -> bool:
        with self._lock:
            fits = tokens <= self._left
            self._left -= tokens * fits
            return fits

    def settle(self, reserved: int, spent: int) -> None:
        with self._lock:
            self._left += reserved - spent
