"""Bringing a file's tasks or answers into a campaign: all of them, or none."""
