"""Carrying a grid out: defend, read and ask, here or on a cluster."""
