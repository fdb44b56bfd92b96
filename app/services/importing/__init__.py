"""Bringing a file's tasks into a campaign: all of them, or none."""
