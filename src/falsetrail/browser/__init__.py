"""A sandboxed browser."""


class Browser:
    pass
