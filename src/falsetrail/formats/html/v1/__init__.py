"""Page format 1."""
