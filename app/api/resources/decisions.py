"""Adjudications."""
