"""Training workers with feedback, and deciding who goes on to work."""
