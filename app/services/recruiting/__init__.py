"""Participants from Prolific and other link-and-code platforms, and what people are paid."""
