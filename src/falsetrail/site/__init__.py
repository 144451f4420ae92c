"""A folder of files, or one deployed page: walking it, its contacts, and saving it whole."""
