"""Keeps an engine for each campaign in step with the database."""
