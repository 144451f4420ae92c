"""The LLM attack: prompt styles, in-context examples and adaptive attacks."""

from falsetrail.extractors.llm.extractor import ADAPTIVE_ATTACKS, STYLES, LlmExtractor

__all__ = ["ADAPTIVE_ATTACKS", "STYLES", "LlmExtractor"]
