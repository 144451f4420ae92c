"""What to run: conditions, the grids that multiply them, and the presets."""
