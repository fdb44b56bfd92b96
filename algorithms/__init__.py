"""Inference, assignment and selection on NumPy arrays: no Flask, SQL or global state."""
