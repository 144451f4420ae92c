"""One package for each kind of file. `protocol` says what a format does."""
