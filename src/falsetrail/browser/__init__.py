"""Find, start and sandbox the browser."""

from falsetrail.browser.session import Browser

__all__ = ["Browser"]
