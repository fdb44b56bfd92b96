"""Work out which domains a task belongs to, from its text."""
