"""Audit, protect and verify personal pages against scrapers."""
