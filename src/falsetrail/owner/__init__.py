"""What an owner does: detect, audit, protect and verify."""
