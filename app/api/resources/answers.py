"""Answers coming out."""
