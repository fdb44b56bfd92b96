"""Keeps a `LiveLabelling` for each campaign in step with the database."""
