"""What a run keeps: each query and each record, in one SQLite file."""
