"""Annotators and their links."""
