"""What every protection shares: its plan, its result, spans and the hidden prompt."""
