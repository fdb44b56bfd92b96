"""Reads files of answers against a codebook."""
