"""A campaign's questions."""
