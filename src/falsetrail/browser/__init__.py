"""Find, start and sandbox the browser."""

from falsetrail.browser.session import Browser, LostPageError

__all__ = ["Browser", "LostPageError"]
