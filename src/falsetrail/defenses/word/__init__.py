"""Protect a Word file: thread each value through hidden runs, and clear it everywhere else."""

from falsetrail.defenses.word.protection import protect_word

__all__ = ["protect_word"]
