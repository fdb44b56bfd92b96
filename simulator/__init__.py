"""Synthetic and replayed crowds that drive the same engines as the live app."""
