"""The results of audit, protect and verify: for a terminal, as JSON and as a web page."""
