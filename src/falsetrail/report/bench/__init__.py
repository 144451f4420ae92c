"""The benchmark's tables and plots, for the terminal, Markdown, CSV, LaTeX and HTML."""
